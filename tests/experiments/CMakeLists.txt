find_package(nlohmann_json REQUIRED)
cagtp_test(experiments SOURCES kmeans_test.cpp session_test.cpp trial_test.cpp
           LIBRARIES cagtp::experiments cagtp::trace_tools nlohmann_json::nlohmann_json)
