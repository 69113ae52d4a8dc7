target_sources(cagtp_experiments PRIVATE matrices.cpp)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE cuda_libraries.cpp)
endif()
