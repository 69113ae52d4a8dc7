cagtp_test(app SOURCES command_line_test.cpp
           LIBRARIES cagtp::data cagtp::trace nlohmann_json::nlohmann_json)
target_compile_definitions(test_app PRIVATE CAGTP_PROGRAM="$<TARGET_FILE:cagtp>")
add_dependencies(test_app cagtp)
