target_sources(cagtp_kernels PRIVATE black_scholes.cpp cg.cpp spmv.cpp)
