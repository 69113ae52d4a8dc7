find_package(zstd CONFIG REQUIRED)
cagtp_test(trace SOURCES stream_test.cpp LIBRARIES cagtp::trace zstd::libzstd_shared)
