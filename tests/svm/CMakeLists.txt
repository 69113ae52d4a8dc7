find_package(nlohmann_json REQUIRED)

cagtp_test(svm SOURCES experiment_test.cpp solver_test.cpp
  LIBRARIES cagtp::experiments nlohmann_json::nlohmann_json)
