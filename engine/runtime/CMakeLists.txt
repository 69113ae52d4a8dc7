cagtp_library(runtime
  bell.cpp clock.cpp cupti_merge.cpp dependencies.cpp device.cpp errors.cpp graph.cpp memory.cpp plan.cpp
  recorder.cpp task_set.cpp)
target_link_libraries(cagtp_runtime
  PUBLIC cagtp::task cagtp::trace cagtp::cupti Threads::Threads
  PRIVATE fmt::fmt)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_runtime PRIVATE cuda/api.cpp cuda/clock.cu cuda/memory.cpp cuda/survey.cpp)
  # The static runtime lets a program start where there is no driver.
  target_link_libraries(cagtp_runtime PUBLIC CUDA::cudart_static)
else()
  target_sources(cagtp_runtime PRIVATE no_gpu.cpp)
endif()
