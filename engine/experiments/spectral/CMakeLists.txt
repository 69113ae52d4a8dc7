target_sources(cagtp_experiments PRIVATE
  eigensolver.cpp input.cpp laplacian.cpp reference.cpp ritz.cpp search.cpp spectral.cpp
  tasks.cu views.cpp)
if(NOT CAGTP_HAS_CUDA)
  set_source_files_properties(tasks.cu TARGET_DIRECTORY cagtp_experiments PROPERTIES LANGUAGE CXX)
endif()
