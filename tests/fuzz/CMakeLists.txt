cagtp_test(faults SOURCES faults_test.cpp parsers.cpp LIBRARIES cagtp::data)

if(CAGTP_FUZZ)
  add_executable(fuzz fuzz_main.cpp parsers.cpp)
  target_link_libraries(fuzz PRIVATE cagtp::data -fsanitize=fuzzer)
endif()
