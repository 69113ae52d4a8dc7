#include "engine/data/detail/envi_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <sstream>

#include <fmt/format.h>
#include <zlib.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// The data from its start, unpacked if it is gzipped.
class EnviBytes {
 public:
  EnviBytes(const std::filesystem::path& path, bool packed)
      : path_(path),
        plain_(path),
        packed_(packed ? gzopen(path.c_str(), "rb") : nullptr, gzclose) {}

  /// Shorter than `count` where the data ends.
  std::string next(unsigned count) {
    if (!packed_) {
      std::string bytes = plain_.read(at_, count);
      at_ += bytes.size();
      return bytes;
    }
    std::string bytes(count, '\0');
    bytes.resize(static_cast<std::size_t>(std::max(gzread(packed_.get(), bytes.data(), count), 0)));
    int error = Z_OK;
    gzerror(packed_.get(), &error);
    if (error != Z_OK) {
      refuse(path_, error == Z_BUF_ERROR
                        ? "is cut: its gzip data ends early. The copy may be incomplete."
                        : "holds damaged gzip data. Copy it again.");
    }
    return bytes;
  }

  /// Returns how many there were.
  std::uint64_t skip(std::uint64_t count) {
    std::uint64_t done = 0;
    if (!packed_) {
      done = std::min(count, plain_.size - at_);
      at_ += done;
      return done;
    }
    for (std::size_t step = 1; step != 0; done += step) {
      step = next(static_cast<unsigned>(std::min<std::uint64_t>(count - done, 1U << 20U))).size();
    }
    return done;
  }

 private:
  const std::filesystem::path& path_;
  InputFile plain_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> packed_;
  std::uint64_t at_ = 0;
};

/// The bits that it takes to say how far two stored values lie apart.
double bits_apart(std::uint64_t a, std::uint64_t b, Element element) {
  const std::size_t width = 8 * size_of(element);
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  if (element == Element::f32 || element == Element::f64) {
    // Round numbers read backwards are all tiny, and so would seem close.
    const auto plausible = [&](std::uint64_t bits) {
      const double size =
          std::abs(element == Element::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                           : std::bit_cast<double>(bits));
      return size == 0 || (size > 1e-30 && size < 1e30);
    };
    if (!plausible(a) || !plausible(b)) {
      return static_cast<double>(width) + 8;
    }
    a &= sign - 1;
    b &= sign - 1;
  } else if (element == Element::i16 || element == Element::i32 || element == Element::i64) {
    a ^= sign;
    b ^= sign;
  }
  return std::log2(1 + static_cast<double>(std::max(a, b) - std::min(a, b)));
}

/// Whether neighbouring pixels are clearly closer as big-endian, or as little-endian values.
std::optional<bool> smoother_as_big_endian(EnviBytes bytes, std::uint64_t offset,
                                           const EnviScene& scene, std::size_t to_next_pixel) {
  constexpr double enough_pairs = 50'000;
  const std::size_t size = size_of(scene.element);
  const std::size_t reach = to_next_pixel * size;
  double pairs = 0;
  double advantage = 0;  // of big-endian, in bits
  bool order_matters = false;
  bytes.skip(offset);
  for (std::uint64_t left = product(scene.shape, size); left > 0 && pairs < enough_pairs;) {
    const std::string block =
        bytes.next(static_cast<unsigned>(std::min<std::uint64_t>(left, 1U << 20U)));
    left = block.empty() ? 0 : left - block.size();
    for (std::size_t at = 0; at + size <= block.size(); at += size) {
      const std::string_view a{&block[at], size};
      order_matters = order_matters || to_integer(a, true) != to_integer(a);
      if (at >= reach && block.compare(at - reach, size, a) != 0) {
        const std::string_view b{&block[at - reach], size};
        advantage += bits_apart(to_integer(a), to_integer(b), scene.element) -
                     bits_apart(to_integer(a, true), to_integer(b, true), scene.element);
        ++pairs;
      }
    }
  }
  if (!order_matters) {
    return false;
  }
  // Steps half as large, and by more than noise could make them.
  if (std::abs(advantage) > pairs + 5 * std::sqrt(pairs)) {
    return advantage > 0;
  }
  return std::nullopt;
}

void check_envi_size(const EnviScene& scene, const Attributes& keys, std::uint64_t offset,
                     bool packed) {
  constexpr std::uint64_t ignored_surplus = 512;
  const auto sum = [](std::uint64_t a, std::uint64_t b) { return std::max({a, b, a + b}); };
  std::uint64_t described = sum(product(scene.shape, size_of(scene.element)), offset);
  for (const std::string& around_a_line : words_of_list(keys.text({"major frame offsets"}))) {
    described = sum(described, scene.shape[0] * parse<std::uint32_t>(around_a_line).value_or(0));
  }
  // Twice what is described tells enough, however far the rest would unpack.
  const std::uint64_t most = packed ? sum(sum(described, described), 1U << 20U) : UINT64_MAX;
  const std::uint64_t size = EnviBytes(scene.data, packed).skip(most);
  if (size < described || size - described >= ignored_surplus) {
    constexpr std::array types{"byte",   "int8",  "uint16",  "int16",   "uint32",  "int32",
                               "uint64", "int64", "float16", "float32", "float64", "extended"};
    refuse(scene.data,
           fmt::format("{} {}{} bytes, but {} describes {} ({} {}, offset {}). {}",
                       packed ? "unpacks to" : "holds", size == most ? "at least " : "",
                       units::count(size), scene.header.filename().string(),
                       units::count(described), describe_shape(scene.shape),
                       types.at(static_cast<std::size_t>(scene.element)), offset,
                       size < described ? "It is cut: the copy may be incomplete."
                                        : "Correct `samples`, `lines`, `bands`, `data type` or "
                                          "`header offset`."));
  }
}

}  // namespace

Attributes envi_keys(const std::filesystem::path& header) {
  constexpr std::array layout{"samples",    "lines",     "bands",       "datatype",
                              "interleave", "byteorder", "headeroffset"};
  Attributes keys;
  std::istringstream lines{tidied(header)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) {
      continue;
    }
    const std::string_view name = trim(std::string_view{line}.substr(0, equals));
    std::string value{trim(std::string_view{line}.substr(equals + 1))};
    bool within_list = value.find('{') != std::string::npos && value.find('}') == std::string::npos;
    for (std::string more; within_list && std::getline(lines, more);) {
      within_list = more.find('}') == std::string::npos;
      value.append(" ").append(more);
    }
    if (const std::string earlier = keys.text({name});
        !earlier.empty() && lowercase(earlier) != lowercase(value) &&
        std::ranges::count(layout, key_of(name)) != 0) {
      refuse(header, fmt::format("gives {} as both {} and {}. Remove the wrong line.",
                                 excerpt(name), excerpt(earlier), excerpt(value)));
    }
    keys.add(name, value);
  }
  return keys;
}

std::string settle_layout(const EnviScene& scene, const Attributes& keys) {
  const auto one_of = [&](const char* key, std::initializer_list<std::string_view> allowed) {
    std::string value = lowercase(keys.text({key}));
    if (!value.empty() && std::ranges::count(allowed, value) == 0) {
      refuse(scene.header, fmt::format("gives `{}` as {}. Use one of: {}.", key,
                                       excerpt(keys.text({key})), fmt::join(allowed, ", ")));
    }
    return value;
  };
  std::string interleave = one_of("interleave", {"bsq", "bil", "bip"});
  std::string order = one_of("byte order", {"0", "1"});
  const bool packed = one_of("file compression", {"0", "1"}) == "1";
  if (keys.find({"data type"}) == nullptr) {
    refuse(scene.header,
           "has no `data type`. Add it: 1 for bytes, 2 for int16, 4 for float32, 12 for uint16.");
  }
  const std::string offset_text = keys.text({"header offset"});
  const double offset = offset_text.empty() ? 0 : keys.number({"header offset"}).value_or(-1);
  if (offset < 0 || offset > INT32_MAX || offset != std::floor(offset)) {
    refuse(scene.header, fmt::format("gives `header offset` as {}. Use a whole number of bytes.",
                                     excerpt(offset_text)));
  }
  const auto start = static_cast<std::uint64_t>(offset);
  check_envi_size(scene, keys, start, packed);

  if (interleave.empty()) {
    const std::string ending = lowercase_extension(scene.data);
    const bool named = ending == ".bsq" || ending == ".bil" || ending == ".bip";
    if (!named && scene.shape[2] > 1) {
      refuse(scene.header,
             "has no `interleave`. Add it: bsq if the data goes band by band, bil if line by line, "
             "bip if pixel by pixel.");
    }
    interleave = named ? ending.substr(1) : "bsq";
  }
  if (order.empty() && size_of(scene.element) > 1) {
    const auto big_endian = smoother_as_big_endian({scene.data, packed}, start, scene,
                                                   interleave == "bip" ? scene.shape[2] : 1);
    if (!big_endian) {
      refuse(scene.header,
             "has no `byte order`, and its values are not clearly smoother in either. Add it: 0 "
             "for little-endian, 1 for big-endian.");
    }
    order = *big_endian ? "1" : "0";
  }
  // GDAL's own assumptions need no line.
  const bool add_interleave = keys.find({"interleave"}) == nullptr && interleave != "bsq";
  const bool add_order = keys.find({"byte order"}) == nullptr && order == "1";
  return (add_interleave ? "interleave = " + interleave + '\n' : "") +
         (add_order ? "byte order = 1\n" : "");
}

}  // namespace cagtp::data::detail
