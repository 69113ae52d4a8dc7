set(parsers data_parsers.cpp parsers.cpp trace_parsers.cpp)
set(libraries cagtp::data cagtp::profiler fmt::fmt)
cagtp_test(faults SOURCES faults_test.cpp ${parsers} LIBRARIES cagtp::experiments ${libraries})

if(CAGTP_FUZZ)
  # The readers of models, without the minutes that all the experiments take to build.
  find_package(nlohmann_json REQUIRED)
  set(models classify/model.cpp classify/model_file.cpp networks/architecture.cpp parameters.cpp
             svm/model_text.cpp svm/text_rows.cpp)
  list(TRANSFORM models PREPEND ${PROJECT_SOURCE_DIR}/engine/experiments/)
  add_executable(fuzz fuzz_main.cpp ${parsers} ${models})
  target_compile_options(fuzz PRIVATE -fwrapv -ffunction-sections)
  target_link_libraries(fuzz PRIVATE
    ${libraries} nlohmann_json::nlohmann_json -fsanitize=fuzzer -Wl,--gc-sections,-z,start-stop-gc)
endif()
