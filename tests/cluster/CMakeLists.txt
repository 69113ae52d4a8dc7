find_package(nlohmann_json REQUIRED)
cagtp_test(cluster SOURCES neighbours_test.cpp clustering_test.cpp
  LIBRARIES cagtp::experiments nlohmann_json::nlohmann_json)
