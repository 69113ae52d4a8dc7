find_package(simdjson REQUIRED)
find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CAGTP_PROTOZERO_INCLUDE protozero/pbf_writer.hpp REQUIRED)
find_library(CAGTP_CSV_LIBRARY csv REQUIRED)

# The library that `cagtp record` injects needs no more of this folder.
cagtp_library(argument_lists argument_lists.cpp)

cagtp_sources(sources EXCEPT ^record/ ^argument_lists)
cagtp_library(profiler ${sources})
target_compile_definitions(cagtp_profiler PRIVATE ZLIB_CONST)
target_include_directories(cagtp_profiler SYSTEM PRIVATE ${CAGTP_PROTOZERO_INCLUDE})
target_link_libraries(cagtp_profiler
  PUBLIC cagtp::trace cagtp::argument_lists
  PRIVATE fmt::fmt simdjson::simdjson Threads::Threads ZLIB::ZLIB ${CAGTP_CSV_LIBRARY}
          LibArchive::LibArchive SQLite::SQLite3)
# A file may hold any times. Sums of absurd ones wrap, and are not undefined.
target_compile_options(cagtp_profiler PRIVATE -fwrapv)

# Every task of a trace passes through these loops.
set_source_files_properties(index/load.cpp index/run_index.cpp index/summary.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_subdirectory(record)
