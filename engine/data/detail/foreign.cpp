#include "engine/data/detail/foreign.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "engine/base/text.hpp"

namespace cagtp::data::detail {
namespace {

/// Its third line begins with a type such as RSA, and its fourth with a Fortran format.
bool is_harwell_boeing(std::string_view text) {
  std::array<std::string, 4> lines;
  for (std::string& line : lines) {
    line = lowercase(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  const std::string& type = lines[2];
  return type.find_first_of("rcpiq") == 0 && type.find_first_of("suhzr", 1) == 1 &&
         type.find_first_of("ae", 2) == 2 && type.find(' ') == 3 && lines[3].starts_with('(');
}

}  // namespace

std::string_view foreign_format(std::string_view first_bytes) {
  using Format = std::pair<std::string_view, std::string_view>;
  for (const auto& [magic, text] :
       {Format{"\xFD"
               "7zXZ",
               "is packed with xz. Unpack it with `unxz -k`, or pack it with gzip."},
        {"\x28\xB5\x2F\xFD", "is packed with zstd. Unpack it with `unzstd`, or pack it with gzip."},
        {"PK\x03\x04",
         "is a ZIP archive, as .zip, .npz, .xlsx and .ods files are. Unpack it, or save the sheet "
         "as CSV."},
        {"\xD0\xCF\x11\xE0", "is an Office file, such as .xls. Save the sheet as CSV."},
        {"PAR1\x15", "is a Parquet file. Save the table as CSV or .npy."}}) {
    if (first_bytes.starts_with(magic)) {
      return text;
    }
  }
  if (first_bytes.starts_with("BZh") && first_bytes.substr(0, 10).ends_with("1AY&SY")) {
    return "is packed with bzip2. Unpack it with `bunzip2 -k`, or pack it with gzip.";
  }
  return is_harwell_boeing(first_bytes) ? "is a Harwell-Boeing or Rutherford-Boeing matrix. Use "
                                          "its Matrix Market form (.mtx), "
                                          "which the SuiteSparse collection has for every matrix."
                                        : "";
}

}  // namespace cagtp::data::detail
