cagtp_sources(sources)
cagtp_test(harness SOURCES ${sources}
           LIBRARIES cagtp::experiments cagtp::profiler nlohmann_json::nlohmann_json)
