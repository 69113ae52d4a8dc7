find_package(zstd CONFIG REQUIRED)
cagtp_test(trace SOURCES stream_test.cpp LIBRARIES cagtp::trace zstd::libzstd_shared)

if(CAGTP_PROGRAMS)
  find_package(nlohmann_json REQUIRED)
  find_package(ZLIB REQUIRED)
  cagtp_test(trace_tools SOURCES import_test.cpp tools_test.cpp
    LIBRARIES cagtp::trace_tools nlohmann_json::nlohmann_json ZLIB::ZLIB)
endif()
