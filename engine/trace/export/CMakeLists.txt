find_path(CAGTP_PROTOZERO_INCLUDE protozero/pbf_writer.hpp REQUIRED)
find_library(CAGTP_CSV_LIBRARY csv REQUIRED)

target_sources(cagtp_trace_tools PRIVATE chrome.cpp csv.cpp derived.cpp layout.cpp perfetto.cpp)
target_include_directories(cagtp_trace_tools SYSTEM PRIVATE ${CAGTP_PROTOZERO_INCLUDE})
target_link_libraries(cagtp_trace_tools PRIVATE ${CAGTP_CSV_LIBRARY})
