target_sources(cagtp_experiments PRIVATE
  agreement.cpp kmeans.cpp lloyd.cpp points.cpp reference.cpp report.cpp seeding.cpp starts.cpp
  tasks.cu)
if(NOT CAGTP_HAS_CUDA)
  set_source_files_properties(tasks.cu TARGET_DIRECTORY cagtp_experiments PROPERTIES LANGUAGE CXX)
endif()
