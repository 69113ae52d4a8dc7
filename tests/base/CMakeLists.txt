cagtp_test(base SOURCES child_process_test.cpp LIBRARIES cagtp::base)
