cagtp_test(networks SOURCES networks_test.cpp LIBRARIES cagtp::experiments)
