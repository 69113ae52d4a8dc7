cagtp_sources(sources)
cagtp_test(experiments SOURCES ${sources}
           LIBRARIES cagtp::experiments cagtp::profiler fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(test_experiments PRIVATE
  CAGTP_HERE="${CMAKE_CURRENT_SOURCE_DIR}/classify")
