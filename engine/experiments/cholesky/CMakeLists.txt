target_sources(cagtp_experiments PRIVATE cholesky.cpp factor_check.cpp schedule.cpp symmetric.cpp tasks.cu)
if(NOT CAGTP_HAS_CUDA)
  set_source_files_properties(tasks.cu TARGET_DIRECTORY cagtp_experiments PROPERTIES LANGUAGE CXX)
endif()
