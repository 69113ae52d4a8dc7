#include "engine/data/detail/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"

namespace cagtp::data::detail {

void refuse(const std::filesystem::path& path, std::string_view rest) {
  throw InputError(fmt::format("{} {}", path.string(), rest));
}

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  size = std::filesystem::file_size(path, error);
  if (!error) {
    stream.open(path, std::ios::binary);
    error.assign(stream ? 0 : errno, std::generic_category());
  }
  if (error) {
    refuse(path, fmt::format("cannot be read: {}. Check the path.", error.message()));
  }
  if (size == 0) {
    refuse(path, "is empty. The copy may be incomplete.");
  }
}

std::string InputFile::read(std::uint64_t offset, std::size_t count) {
  std::string bytes(std::min<std::uint64_t>(count, size - std::min(offset, size)), '\0');
  stream.seekg(static_cast<std::streamoff>(offset));
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

std::optional<std::filesystem::path> first_file(const std::filesystem::path& base,
                                                std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    std::string upper{ending};
    std::ranges::transform(upper, upper.begin(), [](char c) { return c >= 'a' ? c - 32 : c; });
    for (const std::filesystem::path& each :
         {std::filesystem::path{base} += ending, std::filesystem::path{base} += upper}) {
      if (std::error_code missing; std::filesystem::is_regular_file(each, missing)) {
        return each;
      }
    }
  }
  return std::nullopt;
}

std::string lowercase_extension(const std::filesystem::path& path) {
  return lowercase(path.extension().native());
}

}  // namespace cagtp::data::detail
