find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
cagtp_sources(sources EXCEPT ^mock_program ^record_test ^cupti_ ^named_stream)
cagtp_test(profiler SOURCES ${sources}
           LIBRARIES cagtp::profiler nlohmann_json::nlohmann_json ZLIB::ZLIB
                     LibArchive::LibArchive SQLite::SQLite3)

add_executable(mock_program mock_program.cpp)
cagtp_configure(mock_program)
target_link_libraries(mock_program PRIVATE cagtp::record_link ${CMAKE_DL_LIBS})
cagtp_test(record SOURCES record_test.cpp
  LIBRARIES cagtp::marks cagtp::recorder cagtp::profiler)
add_dependencies(test_record mock_program)
if(TARGET cagtp_record)
  add_executable(named_stream named_stream.cu)
  cagtp_configure(named_stream)
  target_link_libraries(named_stream PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test_record cagtp_record example_marks named_stream)
  target_sources(test_record PRIVATE cupti_search_test.cpp)
  target_link_libraries(test_record PRIVATE cagtp::cupti fmt::fmt)
  target_link_libraries(mock_program PRIVATE cagtp_cupti_headers)
  target_compile_definitions(mock_program PRIVATE CAGTP_HAS_NVTX)
  target_compile_definitions(test_record PRIVATE CAGTP_HAS_NVTX)

  add_executable(marks_cost EXCLUDE_FROM_ALL ../peers/marks_cost.cu)
  cagtp_configure(marks_cost)
  target_link_libraries(marks_cost PRIVATE cagtp::marks)
endif()
