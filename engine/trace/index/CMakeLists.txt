cagtp_library(trace_index
  forgetting.cpp
  history.cpp
  load.cpp
  occupancy.cpp
  replay.cpp
  run_index.cpp
  search.cpp
  steps.cpp
  summary.cpp
  tile_index.cpp)
target_link_libraries(cagtp_trace_index PUBLIC cagtp::trace)
