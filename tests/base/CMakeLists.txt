cagtp_test(base SOURCES child_process_test.cpp launcher_test.cpp LIBRARIES cagtp::base)
