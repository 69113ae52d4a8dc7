find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)

cagtp_sources(sources EXCEPT ^labels/ ^raster_)
cagtp_test(data SOURCES ${sources}
  LIBRARIES cagtp::data nlohmann_json::nlohmann_json PkgConfig::matio ZLIB::ZLIB)

get_target_property(has_gdal cagtp_data HAS_GDAL)
target_compile_definitions(test_data PRIVATE CAGTP_HAS_GDAL=$<BOOL:${has_gdal}>)
if(has_gdal)
  pkg_check_modules(containers REQUIRED IMPORTED_TARGET hdf5 netcdf)
  file(GLOB through_gdal CONFIGURE_DEPENDS raster_*.cpp)
  target_sources(test_data PRIVATE ${through_gdal} labels/placed_labels_test.cpp)
  target_include_directories(test_data SYSTEM PRIVATE ${CAGTP_GDAL_INCLUDE})
  find_library(CAGTP_HDF5_HL hdf5_hl HINTS ${containers_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(test_data PRIVATE fmt::fmt PkgConfig::containers ${CAGTP_HDF5_HL})
endif()

# A locale with a decimal comma, made here so that the system needs none.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
target_compile_definitions(test_data PRIVATE CAGTP_LOCALES="${locales}")
if(NOT EXISTS ${locales}/de_DE/LC_NUMERIC)
  file(MAKE_DIRECTORY ${locales})
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE OUTPUT_QUIET ERROR_QUIET)
endif()
