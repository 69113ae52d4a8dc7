cagtp_sources(sources)
cagtp_library(harness ${sources})
target_link_libraries(cagtp_harness PUBLIC cagtp::datasets cagtp::launches cagtp::pool
  PRIVATE fmt::fmt)
