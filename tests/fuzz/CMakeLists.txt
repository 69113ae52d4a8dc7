find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)

# With the readers of models alone, a build under a sanitizer need not compile all the experiments.
set(models experiments/classify/model.cpp experiments/classify/model_file.cpp harness/parameters.cpp
           datasets/trained_on_json.cpp
           algorithms/networks/architecture.cpp algorithms/svm/model_text.cpp
           algorithms/svm/text_rows.cpp)
list(TRANSFORM models PREPEND ${PROJECT_SOURCE_DIR}/engine/)
add_library(test_parsers OBJECT data_parsers.cpp parsers.cpp trace_parsers.cpp ${models})
cagtp_configure(test_parsers)
target_compile_options(test_parsers PRIVATE -fwrapv -ffunction-sections
                       $<$<NOT:$<BOOL:${CAGTP_FUZZ}>>:-O0>)
target_link_libraries(test_parsers PUBLIC cagtp::data cagtp::profiler fmt::fmt
                      PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive SQLite::SQLite3)
target_link_options(test_parsers INTERFACE -Wl,--gc-sections,-z,start-stop-gc)

cagtp_test(faults SOURCES faults_test.cpp LIBRARIES test_parsers)

if(CAGTP_FUZZ)
  add_executable(fuzz fuzz_main.cpp)
  cagtp_configure(fuzz)
  target_link_libraries(fuzz PRIVATE test_parsers -fsanitize=fuzzer)
endif()
