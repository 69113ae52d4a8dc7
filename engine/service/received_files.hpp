#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/temporary_folder.hpp"
#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::service {

/// The files that a client has sent to `cagtp serve`, in a private temporary folder.
class ReceivedFiles {
 public:
  /// A failure, such as a full disk, is told to whichever request names the folder.
  void append(std::uint64_t folder, const std::string& name, std::string_view bytes);

  /// Replaces each sent: path with the file's. Throws InputError.
  void resolve(trace::Settings& settings) const;

 private:
  void resolve(std::string& path) const;

  std::optional<TemporaryFolder> root_;
  std::map<std::string, std::string> problems_;  // by folder; empty for none
};

}  // namespace cagtp::service
