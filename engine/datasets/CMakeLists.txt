find_package(Eigen3 3.4 REQUIRED NO_MODULE)

cagtp_sources(sources)
cagtp_library(datasets ${sources})
target_link_libraries(cagtp_datasets PUBLIC cagtp::data
  PRIVATE Eigen3::Eigen fmt::fmt ${CAGTP_CSV_LIBRARY})
