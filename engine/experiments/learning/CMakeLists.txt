target_sources(cagtp_experiments PRIVATE
  labels.cpp options.cpp pca.cpp samples.cpp scaling.cpp scatter.cpp scores.cpp split.cpp)
target_link_libraries(cagtp_experiments PRIVATE ${CAGTP_CSV_LIBRARY})
