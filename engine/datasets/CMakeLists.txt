find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)

cagtp_sources(sources)
cagtp_library(datasets ${sources})
target_link_libraries(cagtp_datasets PUBLIC cagtp::data
  PRIVATE fmt::fmt ${CAGTP_CSV_LIBRARY}
          $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
