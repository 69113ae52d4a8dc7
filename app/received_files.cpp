#include "app/received_files.hpp"

#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"
#include "engine/trace/link.hpp"

namespace cagtp::app {
namespace {

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view{"/\0", 2}) == std::string_view::npos;
}

[[noreturn]] void throw_errno() { throw std::system_error{errno, std::generic_category()}; }

}  // namespace

void ReceivedFiles::append(std::uint64_t folder, const std::string& name, std::string_view bytes) {
  const std::lock_guard lock{mutex_};
  const std::string number = std::to_string(folder);
  std::string& problem = problems_[number];
  if (removed_ || !problem.empty()) {
    return;
  }
  if (!is_plain_name(name)) {
    problem = fmt::format("'{}' is not the name of a file.", name);
    return;
  }
  try {
    if (root_.empty()) {
      std::string pattern = std::filesystem::temp_directory_path() / "cagtp-sent-XXXXXX";
      if (mkdtemp(pattern.data()) == nullptr) {
        throw_errno();
      }
      root_ = pattern;
    }
    std::filesystem::create_directory(root_ / number);
    std::ofstream file{root_ / number / name, std::ios::binary | std::ios::app};
    if (!(file << bytes << std::flush)) {
      throw_errno();
    }
  } catch (const std::system_error& error) {
    problem = fmt::format(
        "{} could not be stored on the host: {}. Set TMPDIR there to a folder with room, or open a "
        "copy that is on the host.",
        name, error.code().message());
    if (std::error_code ignored; !root_.empty()) {
      std::filesystem::remove_all(root_ / number, ignored);
    }
  }
}

void ReceivedFiles::resolve(std::string& path) const {
  if (problems_.empty() || !path.starts_with(trace::link::sent)) {
    return;
  }
  const std::string rest = path.substr(trace::link::sent.size());
  const std::size_t slash = rest.find('/');
  const auto folder = problems_.find(rest.substr(0, slash));
  if (folder == problems_.end() || !is_plain_name(rest.substr(slash + 1))) {
    throw InputError{fmt::format("No file {} has been sent.", rest)};
  }
  if (!folder->second.empty()) {
    throw InputError{folder->second};
  }
  path = root_ / rest;
}

void ReceivedFiles::resolve(trace::Settings& settings) {
  const std::lock_guard lock{mutex_};
  for (std::string* path : {&settings.input, &settings.labels, &settings.test, &settings.split}) {
    resolve(*path);
  }
  for (auto& [name, value] : settings.parameters) {
    resolve(value);
  }
}

void ReceivedFiles::remove_all() {
  const std::lock_guard lock{mutex_};
  removed_ = true;
  if (std::error_code ignored; !root_.empty()) {
    std::filesystem::remove_all(root_, ignored);
  }
}

}  // namespace cagtp::app
