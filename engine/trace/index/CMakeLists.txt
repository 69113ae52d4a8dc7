cagtp_library(trace_index
  forgetting.cpp
  history.cpp
  load.cpp
  occupancy.cpp
  placing.cpp
  replay.cpp
  run_index.cpp
  search.cpp
  steps.cpp
  store.cpp
  summary.cpp
  tile_index.cpp)
target_link_libraries(cagtp_trace_index PUBLIC cagtp::trace PRIVATE Threads::Threads)
# A file may hold any times. Sums of absurd ones wrap, and are not undefined.
target_compile_options(cagtp_trace_index PRIVATE -fwrapv)

# Every task of a trace passes through these loops.
set_source_files_properties(load.cpp run_index.cpp summary.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
