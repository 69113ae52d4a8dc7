cagtp_test(modes SOURCES executor_test.cpp LIBRARIES test_tasks cagtp::launches cagtp::trace_tools)
