target_sources(cagtp_experiments PRIVATE
  cg.cpp library_cpu.cpp passes.cpp reference.cpp system.cpp tasks.cu)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE library_gpu.cu)
  set_source_files_properties(cg.cpp TARGET_DIRECTORY cagtp_experiments
    PROPERTIES COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()
