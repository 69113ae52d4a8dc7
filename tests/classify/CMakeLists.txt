find_package(nlohmann_json REQUIRED)
cagtp_test(classify SOURCES classify_test.cpp parts_test.cpp
           LIBRARIES cagtp::experiments nlohmann_json::nlohmann_json)
target_compile_definitions(test_classify PRIVATE CAGTP_HERE="${CMAKE_CURRENT_SOURCE_DIR}")
