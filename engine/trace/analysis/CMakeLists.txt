cagtp_library(trace_analysis
  answers.cpp
  critical_path.cpp
  difference.cpp
  distributions.cpp
  findings.cpp
  launch_gaps.cpp
  waits.cpp
  wording.cpp
  worker_time.cpp)
target_link_libraries(cagtp_trace_analysis PUBLIC cagtp::trace_index PRIVATE fmt::fmt)
target_compile_options(cagtp_trace_analysis PRIVATE -fwrapv)  # as in the index
