#include "engine/service/received_files.hpp"

#include <fstream>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/trace/protocol/link.hpp"

namespace cagtp::service {

using trace::link::is_plain_name;

void ReceivedFiles::append(std::uint64_t folder, const std::string& name, std::string_view bytes) {
  const std::string number = std::to_string(folder);
  std::string& problem = problems_[number];
  if (!problem.empty()) {
    return;
  }
  if (!is_plain_name(name)) {
    problem = fmt::format("'{}' is not the name of a file.", name);
    return;
  }
  try {
    if (!root_) {
      root_.emplace("sent");
    }
  } catch (const Error& error) {
    problem = fmt::format("{} could not be stored on the host. {}", name, error.what());
    return;
  }
  const std::filesystem::path place = root_->path() / number;
  std::error_code error;
  std::filesystem::create_directory(place, error);
  if (std::ofstream file{place / name, std::ios::binary | std::ios::app};
      !error && !(file << bytes << std::flush)) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    problem = fmt::format(
        "{} could not be stored on the host: {}. Set TMPDIR there to a folder with room, or open a "
        "copy that is on the host.",
        name, error.message());
    std::filesystem::remove_all(place, error);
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
  if (!folder->second.empty() || !root_) {
    throw InputError{folder->second};
  }
  path = root_->path() / rest;
}

void ReceivedFiles::resolve(trace::Settings& settings) const {
  for (std::string* path : {&settings.input, &settings.labels, &settings.test, &settings.split}) {
    resolve(*path);
  }
  for (auto& [name, value] : settings.parameters) {
    resolve(value);
  }
}

}  // namespace cagtp::service
