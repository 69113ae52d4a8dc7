#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "engine/base/time_left.hpp"
#include "engine/harness/registry.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::service {

using Json = nlohmann::ordered_json;

/// Prints one object. Bytes that are not UTF-8, as in a file's name, are replaced.
void print_json(const Json& object, int indent = 2);
inline constexpr int one_line = -1;

using Rows = std::vector<std::vector<std::string>>;

/// Prints rows with their columns aligned. In a terminal, the last cell of a row wraps.
void print_table(Rows rows, const char* indent = "");

/// The named device, or the best one; says on stderr why that is not a GPU.
Device chosen_device(const Registry& registry, const std::string& id);

/// Shows notices on stderr, and progress too if that is a terminal. Keeps the latest results.
class TerminalSink final : public trace::Sink {
 public:
  /// Also passes events on to `file`, from now on.
  void copy_to(trace::Sink* file) { file_ = file; }

  void send(trace::Event event) override;
  void clear_progress();
  [[nodiscard]] const std::vector<trace::Plot>& plots() const { return plots_; }
  [[nodiscard]] const std::vector<trace::Table>& tables() const { return tables_; }
  [[nodiscard]] const std::vector<trace::HeatMap>& heat_maps() const { return heat_maps_; }

 private:
  std::mutex mutex_;
  trace::Sink* file_ = nullptr;
  TimeLeft time_left_;
  std::vector<trace::Plot> plots_;
  std::vector<trace::Table> tables_;
  std::vector<trace::HeatMap> heat_maps_;
};

}  // namespace cagtp::service
