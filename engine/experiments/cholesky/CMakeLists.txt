target_sources(cagtp_experiments PRIVATE cholesky.cpp factor_check.cpp schedule.cpp tasks.cu)
