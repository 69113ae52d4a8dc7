find_package(PkgConfig REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_library(CAGTP_CSV_LIBRARY csv REQUIRED)

cagtp_library(data
  class_map.cpp
  detail/array.cpp
  detail/layout.cpp
  detail/libsvm.cpp
  detail/lines.cpp
  detail/mat.cpp
  detail/mat_file.cpp
  detail/matrix_market.cpp
  detail/npy.cpp
  detail/records.cpp
  detail/separated.cpp
  detail/sparse.cpp
  detail/table_builder.cpp
  detail/words.cpp
  file_kind.cpp
  matrix.cpp
  sample.cpp
  scene.cpp
  table.cpp)
target_link_libraries(cagtp_data
  PUBLIC cagtp::trace
  PRIVATE cagtp::resources fmt::fmt PkgConfig::matio ZLIB::ZLIB zstd::libzstd_shared
          ${CAGTP_CSV_LIBRARY})
