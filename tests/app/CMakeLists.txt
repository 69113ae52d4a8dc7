cagtp_test(app SOURCES command_line_test.cpp outputs_test.cpp ranks_test.cpp sharing_test.cpp source_test.cpp
                       stats_test.cpp
           LIBRARIES cagtp::data cagtp::trace nlohmann_json::nlohmann_json)
target_compile_definitions(test_app PRIVATE CAGTP_DOCS="${PROJECT_SOURCE_DIR}/docs")
add_dependencies(test_app cagtp)

get_target_property(has_gdal cagtp_data HAS_GDAL)
if(has_gdal)
  target_sources(test_app PRIVATE map_outputs_test.cpp)
endif()
