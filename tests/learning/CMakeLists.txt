cagtp_test(learning SOURCES learning_test.cpp LIBRARIES cagtp::experiments)
