cagtp_sources(sources)
cagtp_test(harness SOURCES ${sources}
           LIBRARIES cagtp::experiments nlohmann_json::nlohmann_json)
