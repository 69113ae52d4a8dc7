#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/base/output_file.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::ui {

/// Writes on this machine what a `cagtp serve` on another was asked to save. Earlier files stay
/// as they are until all of a save has arrived.
class Downloads {
 public:
  /// Makes a `save` ask for its files, unless its path is marked as on the host. Throws
  /// InputError if a save on this machine would be refused.
  void expect(trace::Request& request, const trace::ExperimentInfo& experiment);

  void add(const trace::FilePiece& piece);

  /// Puts the files in place, or turns `done` into the reason why not.
  void finish(trace::Done& done);

 private:
  struct Download {
    std::filesystem::path path;
    std::vector<std::filesystem::path> planned;  // all that the save may write or remove
    std::map<std::filesystem::path, OutputFile> files;
    std::string problem;
  };

  std::map<std::uint64_t, Download> downloads_;  // by request
};

}  // namespace cagtp::ui
