cagtp_sources(sources NEED_CUDA ^cuda/)
cagtp_library(launches ${sources})
target_link_libraries(cagtp_launches PUBLIC cagtp::runtime PRIVATE fmt::fmt)
