#include "engine/data/detail/npy.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <vector>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/sparse.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 65536;

struct Header {
  std::string descr;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
};

/// Reads the Python literal {'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
 public:
  HeaderParser(const fs::path& path, std::string_view text) : path_(path), text_(text) {}

  Header parse() {
    std::optional<std::string> descr;
    std::optional<bool> fortran_order;
    std::optional<std::vector<std::size_t>> shape;
    expect("{");
    while (!accept("}")) {
      const std::string key = quoted();
      expect(":");
      if (key == "descr") {
        if (accept("[")) {
          refuse(path_, "holds a structured array. Save one of its numeric fields.");
        }
        descr = quoted();
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = tuple();
      } else {
        malformed();
      }
      accept(",");
    }
    if (!descr || !fortran_order || !shape) {
      malformed();
    }
    return {*descr, *fortran_order, *shape};
  }

 private:
  [[noreturn]] void malformed() const {
    refuse(path_, "has a damaged .npy header. Save it again with numpy.save.");
  }

  bool accept(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    const bool found = text_.starts_with(token);
    text_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      malformed();
    }
  }

  std::string quoted() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") {
      expect(quote);
    }
    std::string content(text_.substr(0, text_.find(quote)));
    text_.remove_prefix(content.size());
    expect(quote);
    return content;
  }

  bool boolean() {
    if (accept("True")) {
      return true;
    }
    expect("False");
    return false;
  }

  std::vector<std::size_t> tuple() {
    std::vector<std::size_t> numbers;
    expect("(");
    while (!accept(")")) {
      const auto [end, error] =
          std::from_chars(text_.data(), text_.data() + text_.size(), numbers.emplace_back());
      if (error != std::errc{}) {
        malformed();
      }
      text_.remove_prefix(static_cast<std::size_t>(end - text_.data()));
      accept("L");  // Python 2's long integers
      accept(",");
    }
    return numbers;
  }

  const fs::path& path_;
  std::string_view text_;
};

struct Type {
  Element element;
  std::size_t size;
  std::string_view name;
};

Type find_type(const fs::path& path, std::string_view descr, bool takes_complex) {
  static const std::map<std::string_view, Type> types{
      {"b1", {Element::u8, 1, "bool"}},
      {"u1", {Element::u8, 1, "uint8"}},
      {"i1", {Element::i8, 1, "int8"}},
      {"u2", {Element::u16, 2, "uint16"}},
      {"i2", {Element::i16, 2, "int16"}},
      {"u4", {Element::u32, 4, "uint32"}},
      {"i4", {Element::i32, 4, "int32"}},
      {"u8", {Element::u64, 8, "uint64"}},
      {"i8", {Element::i64, 8, "int64"}},
      {"f2", {Element::f16, 2, "float16"}},
      {"f4", {Element::f32, 4, "float32"}},
      {"f8", {Element::f64, 8, "float64"}},
      {"f16", {Element::extended, sizeof(long double), "longdouble"}}};
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto found = types.find(code);
  if (found != types.end()) {
    return found->second;
  }
  if (takes_complex && (code == "c8" || code == "c16")) {
    return code == "c8" ? Type{Element::f32, 8, "complex64"} : Type{Element::f64, 16, "complex128"};
  }
  if (code.starts_with('c')) {
    refuse(path, "holds complex numbers. Save their real part or magnitude.");
  }
  refuse(path, fmt::format("holds values of type '{}', which are not numbers. Convert them with "
                           "astype('float32').",
                           descr));
}

void check_matrix_shape(const fs::path& path, std::span<const std::size_t> shape) {
  if (shape.size() != 2) {
    refuse(path,
           fmt::format("holds a {}-dimensional array ({}). Save the matrix as rows × columns.",
                       shape.size(), describe_shape(shape)));
  }
  check_matrix_size(path, shape[0], shape[1], product(shape));
}

}  // namespace

NpyFile::NpyFile(const fs::path& path, bool takes_complex) : path_(path), file_(path) {
  if (!magic.starts_with(file_.read(0, magic.size()))) {
    refuse(path, "is not a .npy file: it lacks NumPy's signature. Save it with numpy.save.");
  }
  const std::uint64_t version = to_integer(file_.read(magic.size(), 1));
  if (version > 3) {
    refuse(path, fmt::format("has .npy version {}, and 1 to 3 are read. Save it as one of those.",
                             version));
  }
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::uint64_t header_size = to_integer(file_.read(8, length_bytes));
  offset_ = 8 + length_bytes + header_size;
  if (header_size > max_header_bytes) {
    refuse(path, fmt::format("has a header of {}, and the limit is {}. Save it with numpy.save.",
                             units::bytes(header_size), units::bytes(max_header_bytes)));
  }
  if (offset_ > file_.size) {
    refuse(path, "is cut: it ends inside its header. The copy may be incomplete.");
  }

  const Header header = HeaderParser(path, file_.read(8 + length_bytes, header_size)).parse();
  const Type type = find_type(path, header.descr, takes_complex);
  shape = header.shape;
  element_size_ = type.size;
  if (const std::uint64_t size = product(shape, type.size); file_.size - offset_ < size) {
    refuse(path, fmt::format("holds {} bytes of values, but its header describes {} ({} {}). "
                             "The copy may be incomplete.",
                             units::count(file_.size - offset_), units::count(size),
                             describe_shape(shape), type.name));
  }
  const auto side = [&](std::size_t index) { return index < shape.size() ? shape[index] : 1; };
  using Sides = std::array<std::size_t, 3>;
  array = {.element = type.element,
           .big_endian = header.descr.starts_with('>'),
           .shape = {side(0), side(1), side(2)},
           .strides = header.fortran_order ? Sides{1, side(0), side(0) * side(1)}
                                           : Sides{side(1) * side(2), side(2), 1}};
}

std::string NpyFile::read(std::uint64_t first, std::size_t count) {
  std::string bytes = file_.read(offset_ + first * element_size_, count * element_size_);
  if (bytes.size() != count * element_size_) {
    refuse(path_, "cannot be read to its end. It may have changed since it was opened.");
  }
  return bytes;
}

Matrix read_npy_matrix(const fs::path& path) {
  NpyFile npy(path);
  check_matrix_shape(path, npy.shape);
  const std::string values = npy.read(0, product(npy.shape));
  npy.array.values = values.data();
  return from_dense(npy.shape[0], npy.shape[1], to_doubles(npy.array));
}

std::string npy_header(std::string_view type, std::string_view shape) {
  // The values begin at a multiple of 64 bytes.
  constexpr std::size_t header_size = 128 - 10;
  return std::string{magic} + std::string{1, 0, header_size, 0} +
         fmt::format(
             "{:{}}\n",
             fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape),
             header_size - 1);
}

std::string to_npy(const GroundTruth& map) {
  std::string bytes = npy_header("<u2", fmt::format("({}, {})", map.rows, map.columns));
  for (const std::uint16_t word : map.classes) {
    bytes += {static_cast<char>(word), static_cast<char>(word >> 8)};
  }
  return bytes;
}

}  // namespace cagtp::data::detail
