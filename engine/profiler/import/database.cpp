#include "engine/profiler/import/database.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>
#include <sqlite3.h>

#include "engine/base/printable.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {
namespace {

/// As immutable, a file needs no lock and no journal, so it opens in a folder that is read-only.
std::string uri_of(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const char letter : std::filesystem::absolute(path).string()) {
    uri += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri + "?immutable=1";
}

}  // namespace

int Database::Row::place_of(std::string_view column, int type) const {
  const auto found = columns_.find(column);
  return found != columns_.end() && sqlite3_column_type(statement_, found->second) == type
             ? found->second
             : -1;
}

std::optional<std::int64_t> Database::Row::integer(std::string_view column) const {
  const int place = place_of(column, SQLITE_INTEGER);
  return place < 0 ? std::nullopt
                   : std::optional<std::int64_t>{sqlite3_column_int64(statement_, place)};
}

std::optional<double> Database::Row::real(std::string_view column) const {
  const int place = place_of(column, SQLITE_FLOAT);
  return place < 0 ? std::nullopt : std::optional{sqlite3_column_double(statement_, place)};
}

std::string_view Database::Row::text(std::string_view column) const {
  const int place = place_of(column, SQLITE_TEXT);
  const unsigned char* letters = place < 0 ? nullptr : sqlite3_column_text(statement_, place);
  return letters == nullptr
             ? std::string_view{}
             : std::string_view{reinterpret_cast<const char*>(letters),
                                static_cast<std::size_t>(sqlite3_column_bytes(statement_, place))};
}

Database::Database(std::filesystem::path path)
    : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(uri_of(path_).c_str(), &opened,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) {
    refuse();
  }
  // A view or a virtual table is a program of the file's, and might never end.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_drop_modules(opened, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, most_value_bytes);
  query("PRAGMA cell_size_check = ON", {});
  query("SELECT name FROM sqlite_master WHERE type = 'table'",
        [&](const Row& row) { tables_.emplace(row.text("name")); });
}

void Database::each_row(std::string_view table,
                        const std::function<void(const Row&)>& visit) const {
  if (tables_.contains(table)) {
    query(fmt::format("PRAGMA table_xinfo({})", table), [&](const Row& column) {
      if (column.integer("hidden") != 0) {
        throw unreadable(path_, fmt::format("Its table {} has a computed column, which is not run. "
                                            "Export the report again.",
                                            table));
      }
    });
    query(fmt::format("SELECT * FROM {}", table), visit);
  }
}

void Database::query(const std::string& sql, const std::function<void(const Row&)>& visit) const {
  Row row;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &row.statement_, nullptr) !=
      SQLITE_OK) {
    refuse();
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner{row.statement_,
                                                                    sqlite3_finalize};
  std::deque<std::string> names;
  for (int place = 0; place < sqlite3_column_count(row.statement_); ++place) {
    row.columns_.emplace(names.emplace_back(sqlite3_column_name(row.statement_, place)), place);
  }
  int status = SQLITE_OK;
  std::uintmax_t text = 0;
  std::error_code ignored;
  const std::uintmax_t size = std::filesystem::file_size(path_, ignored);
  while ((status = sqlite3_step(row.statement_)) == SQLITE_ROW) {
    for (int place = 0; place < std::ssize(names); ++place) {
      const int type = sqlite3_column_type(row.statement_, place);
      text += type == SQLITE_TEXT || type == SQLITE_BLOB
                  ? sqlite3_column_bytes(row.statement_, place)
                  : 0;
    }
    if (text / most_text_per_file_byte > size) {
      throw unreadable(path_, fmt::format("One of its tables gives more text than the limit, which "
                                          "is {} times the file's size. Export the report again.",
                                          most_text_per_file_byte));
    }
    visit(row);
  }
  if (status != SQLITE_DONE) {
    refuse();
  }
}

void Database::refuse() const {
  throw unreadable(path_, fmt::format("SQLite says: {}. The copy may be incomplete.",
                                      printable(sqlite3_errmsg(connection_.get()))));
}

}  // namespace cagtp::trace::detail
