cagtp_library(launches cpu_launcher.cpp launcher.cpp)
target_link_libraries(cagtp_launches PUBLIC cagtp::runtime PRIVATE fmt::fmt)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_launches PRIVATE
    cuda/block_log.cpp cuda/gpu_launcher.cpp cuda/graph.cpp cuda/loop.cu cuda/streams.cpp)
  set_source_files_properties(launcher.cpp PROPERTIES COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()
