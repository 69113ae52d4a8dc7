cagtp_sources(sources EXCEPT ^no_gpu NEED_CUDA ^cuda/)
cagtp_library(runtime ${sources})
target_link_libraries(cagtp_runtime
  PUBLIC cagtp::trace cagtp::cupti Threads::Threads
  PRIVATE fmt::fmt)

if(CAGTP_HAS_CUDA)
  # The static runtime lets a program start where there is no driver.
  target_link_libraries(cagtp_runtime PUBLIC CUDA::cudart_static)
else()
  target_sources(cagtp_runtime PRIVATE no_gpu.cpp)
endif()
