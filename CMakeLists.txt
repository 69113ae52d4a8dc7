cmake_minimum_required(VERSION 3.25)
project(cagtp VERSION 0.3.0 DESCRIPTION "A CPU-assisted GPU thread pool and its profiler"
        LANGUAGES C CXX)

# As another project's dependency, only the pool library is built.
option(CAGTP_PROGRAMS "Build cagtp, its experiments and the data readers" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_EXPERIMENT "Build cagtp::experiment, which the programs always have" OFF)
option(CAGTP_STUDIO "Build cagtp-studio (needs Qt 6)" ${CAGTP_PROGRAMS})
option(CAGTP_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_CUDA "Use the CUDA toolkit where there is one" ON)
option(CAGTP_EVERY_GPU "Compile for every generation of GPUs, not only this machine's" OFF)
option(CAGTP_GDAL "Read and write ENVI, GeoTIFF and other rasters where GDAL is found" ON)
option(CAGTP_UNITY "Compile the C++ files of a folder as one unit, which is faster from cold" ON)
option(CAGTP_FUZZ "Build the fuzzer, and everything with sanitizers (needs Clang)" OFF)
option(CAGTP_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)
include(cmake/PublicHeaders.cmake)

if(CAGTP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(cagtp_layers ALL COMMENT "Checking the layers" VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
add_subdirectory(engine/base)
add_subdirectory(engine/trace)
add_subdirectory(engine/runtime)
add_subdirectory(engine/pool)
add_subdirectory(engine/launches)

# <cagtp/marks.hpp> stands alone: a user's kernel needs none of our libraries for it.
add_library(cagtp_marks INTERFACE)
add_library(cagtp::marks ALIAS cagtp_marks)
set_target_properties(cagtp_marks PROPERTIES EXPORT_NAME marks)
cagtp_public_headers(cagtp_marks engine/profiler/record/marks.hpp)
target_link_libraries(cagtp_marks INTERFACE ${CMAKE_DL_LIBS})

if(CAGTP_EXPERIMENT OR CAGTP_PROGRAMS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME experiment)
  add_subdirectory(resources)
  add_subdirectory(engine/data)
  add_subdirectory(engine/datasets)
  add_subdirectory(engine/harness)
  add_subdirectory(engine/service)
  set(CAGTP_EXPERIMENT_TARGETS
      cagtp_service cagtp_harness cagtp_datasets cagtp_data cagtp_resources)
endif()
set(CAGTP_LIBRARY_TARGETS cagtp_launches cagtp_pool cagtp_runtime cagtp_trace cagtp_cupti cagtp_base)

if(CAGTP_PROGRAMS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
  add_subdirectory(engine/profiler)
  add_subdirectory(kernels)
  add_subdirectory(engine/algorithms)
  add_subdirectory(engine/experiments)
  add_subdirectory(app/cagtp)
  if(CAGTP_STUDIO)
    add_subdirectory(ui)
    add_subdirectory(app/studio)
  endif()
endif()

if(CAGTP_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL AND CAGTP_PROGRAMS)
    include(cmake/Package.cmake)
  endif()
endif()

if(CAGTP_TESTS)
  enable_testing()
  add_subdirectory(docs/examples)
  add_subdirectory(tests)
endif()
