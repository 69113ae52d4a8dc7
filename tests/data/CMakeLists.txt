find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)

cagtp_test(data SOURCES matrix_test.cpp scene_test.cpp table_test.cpp
  LIBRARIES cagtp::data nlohmann_json::nlohmann_json PkgConfig::matio ZLIB::ZLIB)
