#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace cagtp::trace::detail {

/// An SQLite file that is not trusted. Only its plain tables are read, and nothing is written to
/// it or beside it. Throws InputError, naming the file.
class Database {
 public:
  static constexpr int most_value_bytes = 256 << 20;
  /// A column's default is stored once, and read in every row.
  static constexpr std::uintmax_t most_text_per_file_byte = 4;

  /// Its cells are asked for by the names of their columns. One that is missing has no value.
  class Row {
   public:
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view column) const;
    [[nodiscard]] std::optional<double> real(std::string_view column) const;
    /// Valid until the next row.
    [[nodiscard]] std::string_view text(std::string_view column) const;

   private:
    friend Database;
    /// Negative unless the cell holds that type.
    [[nodiscard]] int place_of(std::string_view column, int type) const;

    sqlite3_stmt* statement_ = nullptr;
    std::unordered_map<std::string_view, int> columns_;
  };

  explicit Database(std::filesystem::path path);

  [[nodiscard]] const std::set<std::string, std::less<>>& tables() const { return tables_; }
  /// Does nothing if there is no such table.
  void each_row(std::string_view table, const std::function<void(const Row&)>& visit) const;

 private:
  void query(const std::string& sql, const std::function<void(const Row&)>& visit) const;
  [[noreturn]] void refuse() const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string, std::less<>> tables_;
};

}  // namespace cagtp::trace::detail
