target_sources(cagtp_experiments PRIVATE
  architecture.cpp layers.cpp predictor.cpp reference.cpp tasks.cu trainer.cpp)
if(NOT CAGTP_HAS_CUDA)
  set_source_files_properties(tasks.cu TARGET_DIRECTORY cagtp_experiments PROPERTIES LANGUAGE CXX)
endif()
