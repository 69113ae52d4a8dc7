target_sources(cagtp_experiments PRIVATE
  arrivals.cpp latency.cpp library_cpu.cpp mixed.cpp reference.cpp split.cpp sweeps.cpp tasks.cu
  workload.cpp)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE library_gpu.cu spmm.cpp)
  set_source_files_properties(mixed.cpp TARGET_DIRECTORY cagtp_experiments
    PROPERTIES COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()
