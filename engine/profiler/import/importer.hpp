#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/profiler/import/chrome_events.hpp"
#include "engine/profiler/import/object.hpp"
#include "engine/profiler/import/oddities.hpp"
#include "engine/profiler/import/open.hpp"
#include "engine/profiler/import/splitter.hpp"

namespace cagtp::trace::detail {

/// Turns the events of Chrome JSON into runs: those of our own export as they were, and one more
/// for everything else.
class Importer {
 public:
  explicit Importer(std::string file_name) : file_name_(std::move(file_name)) {}

  void add(Splitter::Part part, std::string_view object);
  [[nodiscard]] bool has_events() const { return events_ > oddities_[Oddity::unreadable]; }
  void count(Oddity oddity) { ++oddities_[oddity]; }

  /// A sentence if there were events and none of them could be used.
  [[nodiscard]] std::string why_useless();

  ImportReport finish(const std::function<void(Event)>& consume,
                      const std::function<void(double)>& progress);

 private:
  struct OwnTrack {
    std::uint8_t device = 0;
    std::uint32_t lane = 0;
    std::uint16_t process = 0;
  };
  struct OwnRun : ImportedRun {
    std::map<std::string, OwnTrack, std::less<>> tracks;
    std::map<std::string, CounterKey, std::less<>> counters_by_title;
  };

  void add_event();
  void add_metadata(OwnRun* own);
  void add_slice(OwnRun* own, Time started);
  void add_own_slice(OwnRun& run, const OwnTrack& track, Time started, Time ended);
  [[nodiscard]] Arguments own_arguments(Span::Category category) const;
  void add_samples(OwnRun* own, Time time);
  void add_instant(OwnRun* own, Time time);

  template <class Number>
  [[nodiscard]] Number argument(std::string_view key, Number otherwise = 0) const {
    return parse<Number>(event_.args.text(key)).value_or(otherwise);
  }

  std::string file_name_;
  ObjectParser event_;
  std::uint64_t events_ = 0;
  std::array<std::uint64_t, 128> phases_{};
  Oddities oddities_;
  ChromeEvents foreign_{oddities_};
  std::deque<OwnRun> own_runs_;
  std::map<std::string, OwnRun*, std::less<>> own_by_process_;
};

}  // namespace cagtp::trace::detail
