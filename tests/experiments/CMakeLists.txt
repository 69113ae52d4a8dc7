cagtp_sources(sources)
get_target_property(has_gdal cagtp_data HAS_GDAL)
if(NOT has_gdal)
  list(REMOVE_ITEM sources classify/ground_test.cpp)
endif()
cagtp_test(experiments SOURCES ${sources}
           LIBRARIES cagtp::experiments cagtp::profiler fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(test_experiments PRIVATE
  CAGTP_HERE="${CMAKE_CURRENT_SOURCE_DIR}/classify")
