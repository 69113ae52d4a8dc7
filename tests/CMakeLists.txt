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

add_subdirectory(base)
add_subdirectory(trace)
add_subdirectory(pool)
add_subdirectory(library)
if(CAGTP_PROGRAMS)
  find_package(nlohmann_json REQUIRED)
  find_package(ZLIB REQUIRED)
  foreach(folder profiler launches data harness algorithms service experiments projects fuzz app)
    add_subdirectory(${folder})
  endforeach()
  if(CAGTP_STUDIO)
    add_subdirectory(ui)
    if(CAGTP_INSTALL)
      add_subdirectory(package)
    endif()
  endif()
endif()
