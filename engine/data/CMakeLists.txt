find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)
pkg_check_modules(drawing REQUIRED IMPORTED_TARGET fontconfig freetype2 libpng)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_library(CAGTP_CSV_LIBRARY csv REQUIRED)

cagtp_library(data
  class_map.cpp
  detail/array.cpp
  detail/envi.cpp
  detail/font.cpp
  detail/input_file.cpp
  detail/layout.cpp
  detail/libsvm.cpp
  detail/lines.cpp
  detail/mat.cpp
  detail/mat_file.cpp
  detail/matrix_market.cpp
  detail/npy.cpp
  detail/npy_source.cpp
  detail/png_writer.cpp
  detail/records.cpp
  detail/separated.cpp
  detail/sparse.cpp
  detail/table_builder.cpp
  detail/words.cpp
  file_kind.cpp
  matrix.cpp
  sample.cpp
  scene.cpp
  strips.cpp
  table.cpp)
target_link_libraries(cagtp_data
  PUBLIC cagtp::trace
  PRIVATE cagtp::resources fmt::fmt PkgConfig::matio ZLIB::ZLIB zstd::libzstd_shared
          PkgConfig::drawing ${CAGTP_CSV_LIBRARY})

if(CAGTP_GDAL)
  find_path(CAGTP_GDAL_INCLUDE gdal.h PATH_SUFFIXES gdal)
  find_library(CAGTP_GDAL_LIBRARY gdal)
endif()
if(CAGTP_GDAL AND CAGTP_GDAL_INCLUDE AND CAGTP_GDAL_LIBRARY)
  # GDAL brings over a hundred libraries, so it is not linked, but loaded on first use.
  file(REAL_PATH ${CAGTP_GDAL_LIBRARY} gdal_file)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" gdal_file ${gdal_file})
  set(gdal_sources detail/gdal.cpp detail/raster_reader.cpp detail/raster_writer.cpp)
  target_sources(cagtp_data PRIVATE ${gdal_sources})
  set_source_files_properties(${gdal_sources} PROPERTIES
    COMPILE_OPTIONS "-isystem;${CAGTP_GDAL_INCLUDE}"
    COMPILE_DEFINITIONS CAGTP_GDAL_LIBRARY="${gdal_file}")
  target_link_libraries(cagtp_data PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(cagtp_data PROPERTIES HAS_GDAL ON GDAL_FILE ${gdal_file})
else()
  message(STATUS "Without GDAL: no ENVI, GeoTIFF or other rasters")
  target_sources(cagtp_data PRIVATE detail/no_gdal.cpp)
endif()
