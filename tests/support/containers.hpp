#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <sqlite3.h>

/// The bytes of files that other programs make.
namespace cagtp::test {

enum class Packing { zip, zstd };

/// Each file is a name and its bytes.
inline std::string packed(Packing packing,
                          const std::vector<std::pair<std::string, std::string>>& files) {
  std::string bytes(std::size_t{1} << 22, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  if (packing == Packing::zip) {
    archive_write_set_format_zip(writer);
  } else {
    archive_write_set_format_raw(writer);
    archive_write_add_filter_zstd(writer);
  }
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

inline std::string database_of(const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  const int status =
      sqlite3_exec(database, ("PRAGMA page_size = 512;" + sql).c_str(), nullptr, nullptr, nullptr);
  sqlite3_int64 size = 0;
  unsigned char* image = sqlite3_serialize(database, "main", &size, 0);
  std::string bytes{image, image + size};
  sqlite3_free(image);
  sqlite3_close(database);
  if (status != SQLITE_OK) {
    throw std::logic_error("SQLite refuses " + sql);
  }
  return bytes;
}

}  // namespace cagtp::test
