find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_library(CAGTP_CSV_LIBRARY csv REQUIRED)

cagtp_sources(sources EXCEPT gdal.cpp raster_)
cagtp_library(data ${sources})
target_link_libraries(cagtp_data
  PUBLIC cagtp::trace
  PRIVATE cagtp::resources fmt::fmt PkgConfig::matio ZLIB::ZLIB zstd::libzstd_shared
          PkgConfig::cairo PkgConfig::utf8proc ${CAGTP_CSV_LIBRARY}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(CAGTP_GDAL)
  find_path(CAGTP_GDAL_INCLUDE gdal.h PATH_SUFFIXES gdal)
  find_library(CAGTP_GDAL_LIBRARY gdal)
endif()
if(CAGTP_GDAL AND CAGTP_GDAL_INCLUDE AND CAGTP_GDAL_LIBRARY)
  # GDAL brings over a hundred libraries, so it is not linked, but loaded on first use.
  file(REAL_PATH ${CAGTP_GDAL_LIBRARY} gdal_file)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" gdal_file ${gdal_file})
  file(GLOB through_gdal CONFIGURE_DEPENDS detail/raster_*.cpp)
  target_sources(cagtp_data PRIVATE detail/gdal.cpp ${through_gdal})
  target_include_directories(cagtp_data SYSTEM PRIVATE ${CAGTP_GDAL_INCLUDE})
  target_compile_definitions(cagtp_data PRIVATE CAGTP_GDAL_LIBRARY="${gdal_file}")
  pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)
  target_link_libraries(cagtp_data PRIVATE PkgConfig::hdf5 ${CMAKE_DL_LIBS})
  set_target_properties(cagtp_data PROPERTIES HAS_GDAL ON GDAL_FILE ${gdal_file})
else()
  message(STATUS "Without GDAL: no ENVI, GeoTIFF or other rasters")
  target_sources(cagtp_data PRIVATE detail/no_gdal.cpp)
endif()
