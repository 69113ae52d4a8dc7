target_sources(cagtp_experiments PRIVATE batched_gemm.cpp tasks.cu)
