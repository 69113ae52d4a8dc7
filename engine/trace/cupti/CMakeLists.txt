if(CAGTP_HAS_CUDA)
  set(roots ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
  find_path(CAGTP_CUPTI_INCLUDE cupti_activity.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} ${roots} PATH_SUFFIXES include)
  find_library(CAGTP_CUPTI_LIBRARY cupti
               HINTS ${CUDAToolkit_LIBRARY_DIR} ${roots} PATH_SUFFIXES lib64 lib)
endif()

if(CAGTP_HAS_CUDA AND CAGTP_CUPTI_INCLUDE AND CAGTP_CUPTI_LIBRARY)
  set(counters no_counters.cpp)
  if(EXISTS ${CAGTP_CUPTI_INCLUDE}/cupti_pmsampling.h)
    set(counters counter_sampler.cpp)
  endif()
  cagtp_library(cupti capture.cpp collector.cpp launch_shape.cpp library.cpp ${counters})
  add_library(cagtp_cupti_headers INTERFACE)
  target_include_directories(cagtp_cupti_headers SYSTEM INTERFACE
    ${CAGTP_CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
  cmake_path(GET CAGTP_CUPTI_LIBRARY PARENT_PATH folder)
  target_compile_definitions(cagtp_cupti PRIVATE CAGTP_CUPTI_FOLDER="${folder}")
  target_link_libraries(cagtp_cupti PRIVATE
    cagtp::trace fmt::fmt ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:cagtp_cupti_headers>)
else()
  cagtp_library(cupti no_counters.cpp no_cupti.cpp)
endif()
