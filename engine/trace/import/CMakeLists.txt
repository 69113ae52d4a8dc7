target_sources(cagtp_trace_tools PRIVATE
  foreign_run.cpp imported_run.cpp importer.cpp object.cpp oddities.cpp splitter.cpp)
target_link_libraries(cagtp_trace_tools PRIVATE simdjson::simdjson)
