#include "engine/data/detail/whole_file.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/array.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/// Walks the header of CDF-1, CDF-2 or CDF-5. The library does not tell where a variable lies.
class NetcdfHeader {
 public:
  NetcdfHeader(const fs::path& path, InputFile& file, char version)
      : path_(path), file_(file), count_bytes_(version == 5 ? 8 : 4), version_(version) {}

  /// Where the last value ends.
  std::uint64_t end_of_data() {
    const std::uint64_t records = next(count_bytes_);
    std::vector<std::size_t> lengths;
    for (std::uint64_t left = list_length(); left > 0; --left) {
      skip(next(count_bytes_));
      lengths.push_back(next(count_bytes_));
    }
    skip_attributes();
    std::uint64_t end = 0;
    std::uint64_t first_record_end = 0;
    std::vector<std::uint64_t> in_a_record;
    for (std::uint64_t left = list_length(); left > 0; --left) {
      skip(next(count_bytes_));
      std::vector<std::size_t> shape;
      for (std::uint64_t sides = next(count_bytes_); sides > 0; --sides) {
        const std::uint64_t id = next(count_bytes_);
        shape.push_back(id < lengths.size() ? lengths[id] : 1);
      }
      skip_attributes();
      const bool by_record = !shape.empty() && shape[0] == 0;
      const std::uint64_t bytes = product(std::span{shape}.subspan(by_record ? 1 : 0), type_size());
      next(count_bytes_);
      std::uint64_t& furthest = by_record ? first_record_end : end;
      furthest = std::max(furthest, saturated_sum(next(version_ == 1 ? 4 : 8), bytes));
      if (by_record) {
        in_a_record.push_back(bytes);
      }
    }
    const bool streaming = records == UINT64_MAX >> (64 - 8 * count_bytes_);
    if (records == 0 || streaming) {
      return end;
    }
    std::uint64_t record = 0;
    for (const std::uint64_t bytes : in_a_record) {
      record = saturated_sum(record, in_a_record.size() == 1 ? bytes : padded(bytes));
    }
    return std::max(end, saturated_sum(first_record_end, product(std::array{records - 1}, record)));
  }

 private:
  static std::uint64_t padded(std::uint64_t bytes) { return saturated_sum(bytes, 3) / 4 * 4; }

  void skip(std::uint64_t bytes) {
    at_ = saturated_sum(at_, padded(bytes));
    check_reaches(path_, file_, at_);
  }

  std::uint64_t next(std::size_t bytes) {
    skip(bytes);
    return to_integer(file_.read(at_ - bytes, bytes), true);
  }

  std::uint64_t list_length() {
    next(4);
    const std::uint64_t length = next(count_bytes_);
    check_reaches(path_, file_, saturated_sum(at_, length));
    return length;
  }

  std::uint64_t type_size() {
    constexpr std::array<std::uint64_t, 12> sizes{1, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = next(4);
    return type < sizes.size() ? sizes[type] : 1;
  }

  void skip_attributes() {
    for (std::uint64_t left = list_length(); left > 0; --left) {
      skip(next(count_bytes_));
      const std::uint64_t size = type_size();
      skip(product(std::array{next(count_bytes_)}, size));
    }
  }

  const fs::path& path_;
  InputFile& file_;
  std::size_t count_bytes_;
  char version_;
  std::uint64_t at_ = 4;
};

}  // namespace

void check_reaches(const fs::path& path, const InputFile& file, std::uint64_t end) {
  if (end > file.size) {
    refuse(path, fmt::format("is cut: it holds {} bytes, but describes at least {}. The copy may "
                             "be incomplete.",
                             units::count(file.size), units::count(end)));
  }
}

void check_hdf5_whole(const fs::path& path, InputFile& file) {
  // The superblock, which states where the file ends, may follow a block of the user's.
  for (std::uint64_t at = 0; at < file.size; at = std::max<std::uint64_t>(2 * at, 512)) {
    if (file.read(at, 8) == "\x89HDF\r\n\x1a\n") {
      check_reaches(path, file, at + 56);
      const std::uint64_t version = to_integer(file.read(at + 8, 1));
      const std::uint64_t size =
          std::min<std::uint64_t>(to_integer(file.read(at + (version < 2 ? 13 : 9), 1)), 8);
      const std::uint64_t addresses = version == 0 ? 24 : version == 1 ? 28 : 12;
      check_reaches(path, file, to_integer(file.read(at + addresses + 2 * size, size)));
      return;
    }
  }
}

void check_netcdf_whole(const fs::path& path, InputFile& file) {
  if (const std::string magic = file.read(0, 4);
      magic == "CDF\1" || magic == "CDF\2" || magic == "CDF\5") {
    check_reaches(path, file, NetcdfHeader(path, file, magic[3]).end_of_data());
  }
}

void check_could_hold(const fs::path& path, std::span<const std::size_t> shape,
                      std::size_t value_bytes) {
  constexpr std::uint64_t best_ratio = 2000;
  const std::uint64_t size = InputFile(path).size;
  if (const std::uint64_t values = product(shape, value_bytes);
      values > std::max<std::uint64_t>(size * best_ratio, 64U << 20U)) {
    refuse(path, fmt::format("holds {}, but describes {} ({}). It may be cut; if it is sparse, "
                             "save it in full.",
                             units::bytes(size), units::bytes(values), describe_shape(shape)));
  }
}

}  // namespace cagtp::data::detail
