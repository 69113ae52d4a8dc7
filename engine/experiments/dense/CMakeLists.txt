target_sources(cagtp_experiments PRIVATE
  cpu_library.cpp input.cpp library.cpp product_check.cpp shared_memory.cpp sweep.cpp)

# Eigen chooses its instructions when it is compiled, so there is a copy for each kind of CPU.
# Each has its own namespace, which keeps the linker from mixing them.
function(cagtp_eigen_copy name)
  add_library(cagtp_eigen_${name} OBJECT eigen.cpp)
  cagtp_configure(cagtp_eigen_${name})
  target_compile_definitions(cagtp_eigen_${name} PRIVATE CAGTP_EIGEN_COPY=${name} Eigen=Eigen_${name})
  target_compile_options(cagtp_eigen_${name} PRIVATE ${ARGN})
  target_link_libraries(cagtp_eigen_${name} PRIVATE Eigen3::Eigen)
  target_sources(cagtp_experiments PRIVATE $<TARGET_OBJECTS:cagtp_eigen_${name}>)
endfunction()
cagtp_eigen_copy(plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  cagtp_eigen_copy(avx2 -mavx2 -mfma)
endif()

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE gpu_library.cpp)
  set_source_files_properties(library.cpp shared_memory.cpp TARGET_DIRECTORY cagtp_experiments PROPERTIES
    COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()
