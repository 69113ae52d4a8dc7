target_sources(cagtp_experiments PRIVATE gemm.cpp tasks.cu)
