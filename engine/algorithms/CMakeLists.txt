find_package(Eigen3 3.4 REQUIRED NO_MODULE)

cagtp_sources(sources EXCEPT dense/eigen.cpp circuit.cpp NEED_CUDA cuda_librar gpu_library)
cagtp_library(algorithms ${sources})
target_link_libraries(cagtp_algorithms PUBLIC cagtp::harness cagtp::kernels
  PRIVATE Eigen3::Eigen fmt::fmt ${CAGTP_CSV_LIBRARY} ${CMAKE_DL_LIBS})
if(CAGTP_HAS_CUDA)
  target_compile_definitions(cagtp_algorithms PRIVATE
    CAGTP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()

# Eigen chooses its instructions when it is compiled, so there is a copy for each kind of CPU.
# Each has its own namespace, which keeps the linker from mixing them.
function(cagtp_eigen_copy name)
  add_library(cagtp_eigen_${name} OBJECT dense/eigen.cpp)
  cagtp_configure(cagtp_eigen_${name})
  target_compile_definitions(cagtp_eigen_${name} PRIVATE CAGTP_EIGEN_COPY=${name} Eigen=Eigen_${name})
  target_compile_options(cagtp_eigen_${name} PRIVATE ${ARGN})
  target_link_libraries(cagtp_eigen_${name} PRIVATE Eigen3::Eigen)
  target_sources(cagtp_algorithms PRIVATE $<TARGET_OBJECTS:cagtp_eigen_${name}>)
endfunction()
cagtp_eigen_copy(plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  cagtp_eigen_copy(avx2 -mavx2 -mfma)
endif()

add_subdirectory(fpga)
