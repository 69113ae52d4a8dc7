target_sources(cagtp_experiments PRIVATE
  eigensolver.cpp input.cpp laplacian.cpp reference.cpp ritz.cpp search.cpp spectral.cpp
  tasks.cu views.cpp)
