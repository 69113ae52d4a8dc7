cagtp_sources(sources)
cagtp_test(service SOURCES ${sources}
           LIBRARIES cagtp::experiments cagtp::service nlohmann_json::nlohmann_json)
