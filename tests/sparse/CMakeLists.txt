find_package(nlohmann_json REQUIRED)

cagtp_test(sparse SOURCES cg_test.cpp mixed_test.cpp
  LIBRARIES cagtp::experiments nlohmann_json::nlohmann_json)
