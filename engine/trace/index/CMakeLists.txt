cagtp_library(trace_index history.cpp occupancy.cpp run_index.cpp tile_index.cpp)
target_link_libraries(cagtp_trace_index PUBLIC cagtp::trace)
