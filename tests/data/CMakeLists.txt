find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)

cagtp_test(data SOURCES matrix_test.cpp scene_test.cpp table_test.cpp
  LIBRARIES cagtp::data nlohmann_json::nlohmann_json PkgConfig::matio ZLIB::ZLIB)

get_target_property(has_gdal cagtp_data HAS_GDAL)
target_compile_definitions(test_data PRIVATE CAGTP_HAS_GDAL=$<BOOL:${has_gdal}>)
if(has_gdal)
  target_sources(test_data PRIVATE raster_test.cpp)
endif()
