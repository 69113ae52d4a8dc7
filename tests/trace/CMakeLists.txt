find_package(zstd CONFIG REQUIRED)
cagtp_test(trace SOURCES stream_test.cpp LIBRARIES cagtp::trace zstd::libzstd_shared)

if(CAGTP_PROGRAMS)
  find_package(nlohmann_json REQUIRED)
  find_package(ZLIB REQUIRED)
  cagtp_test(trace_tools SOURCES import_test.cpp tools_test.cpp
    LIBRARIES cagtp::trace_tools nlohmann_json::nlohmann_json ZLIB::ZLIB)

  add_executable(mock_program mock_program.cpp)
  cagtp_configure(mock_program)
  target_link_libraries(mock_program PRIVATE cagtp::trace_link ${CMAKE_DL_LIBS})
  cagtp_test(record SOURCES record_test.cpp
    LIBRARIES cagtp::marks cagtp::trace_record cagtp::trace_tools)
  add_dependencies(test_record mock_program)
  if(TARGET cagtp_record)
    add_dependencies(test_record cagtp_record example_marks)
    target_link_libraries(mock_program PRIVATE cagtp_cupti_headers)
    target_compile_definitions(mock_program PRIVATE CAGTP_HAS_NVTX)
    target_compile_definitions(test_record PRIVATE CAGTP_HAS_NVTX)

    add_executable(marks_cost EXCLUDE_FROM_ALL ../peers/marks_cost.cu)
    cagtp_configure(marks_cost)
    target_link_libraries(marks_cost PRIVATE cagtp::marks)
  endif()
endif()
