cagtp_test(analysis SOURCES analysis_test.cpp LIBRARIES cagtp::trace_analysis)
