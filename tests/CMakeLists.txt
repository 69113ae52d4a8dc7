find_package(GTest REQUIRED)
include(GoogleTest)

# cagtp_test(NAME SOURCES file... LIBRARIES target...) makes one GoogleTest program, test_NAME.
# CTest runs each of its tests as NAME.SUITE.TEST, so that a skipped one is reported as skipped.
function(cagtp_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  cagtp_configure(test_${name})
  # The work is done in the libraries, and optimising test macros doubles the time of a build.
  target_compile_options(test_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(test_${name}
    TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(trace)
add_subdirectory(pool)
add_subdirectory(library)
if(CAGTP_PROGRAMS)
  add_subdirectory(analysis)
  add_subdirectory(data)
  add_subdirectory(fuzz)
  add_subdirectory(dense)
  add_subdirectory(sparse)
  add_subdirectory(networks)
  add_subdirectory(svm)
  add_subdirectory(cluster)
  add_subdirectory(launches)
  add_subdirectory(experiments)
  add_subdirectory(learning)
  add_subdirectory(classify)
  add_subdirectory(app)
  if(CAGTP_STUDIO)
    add_subdirectory(ui)
  endif()
endif()
