cagtp_test(launches SOURCES executor_test.cpp LIBRARIES test_tasks cagtp::launches cagtp::profiler)
