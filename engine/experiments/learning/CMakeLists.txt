find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_sources(cagtp_experiments PRIVATE
  labels.cpp options.cpp pca.cpp samples.cpp scaling.cpp scatter.cpp scores.cpp split.cpp)
target_link_libraries(cagtp_experiments PRIVATE Eigen3::Eigen ${CAGTP_CSV_LIBRARY})
