#pragma once

#include <filesystem>
#include <utility>
#include <vector>

namespace cagtp {

/// Every file that one command will write or remove, gathered before it does any work. Each is held
/// against the command's inputs and its other outputs, under any of their names and links.
///
/// All but the constructor throw InputError, and change nothing on disk.
class OutputPlan {
 public:
  explicit OutputPlan(std::vector<std::filesystem::path> inputs = {})
      : inputs_(std::move(inputs)) {}

  /// A file that the user named, and so may replace. It must be writable, and not be growing under
  /// another writer.
  void add(const std::filesystem::path& named);

  /// The same for a trace, whose name must end in .cagtp: `--trace train.py` is a slip.
  void add_trace(const std::filesystem::path& named);

  /// A file that is written or removed along with `named`. If one exists, it must be `ours`: part
  /// of what is being replaced.
  void add_companion(const std::filesystem::path& companion, const std::filesystem::path& named,
                     bool ours);

  void check_not_an_input(const std::filesystem::path& path) const;

 private:
  void claim(const std::filesystem::path& path);

  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> outputs_;
};

}  // namespace cagtp
