#include "engine/profiler/import/oddities.hpp"

#include "engine/base/units.hpp"

namespace cagtp::trace::detail {
namespace {

struct Wording {
  const char* name;
  const char* text;
};

/// In the order of `Oddity`.
constexpr std::array wordings{
    Wording{"no_closing_bracket", "The file has no closing bracket"},
    Wording{"unreadable", "Events that are not valid JSON in UTF-8 or have no phase, left out"},
    Wording{"without_time", "Without a usable time, left out"},
    Wording{"unknown_time", "CUDA records at time 0, left out"},
    Wording{"without_duration", "Without a duration, drawn as instants"},
    Wording{"end_without_begin", "Ends with no begin, left out"},
    Wording{"begin_without_end", "Begins with no end, drawn to the end of the trace"},
    Wording{"too_many_devices", "On GPUs after the 256th, shown with that one"},
    Wording{"too_many_processes", "Processes after the 65,536th, shown with that one"},
    Wording{"out_of_order", "Out of order"},
    Wording{"bad_value", "With a value that is missing or is a bare word"},
    Wording{"inferred_process", "Kernels and copies whose process is inferred from their times"},
    Wording{"string_ids", "With text for a process or thread id"},
    Wording{"not_shown", "Instants and other events that are not shown"}};
static_assert(wordings.size() == static_cast<std::size_t>(Oddity::not_shown) + 1);

}  // namespace

std::map<std::string, std::uint64_t> Oddities::by_name() const {
  std::map<std::string, std::uint64_t> named;
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] != 0) {
      named[wordings[index].name] = counts_[index];
    }
  }
  return named;
}

Notice Oddities::notice(std::uint64_t slices, const std::string& file) const {
  Notice notice{.text = "Imported " + units::count(slices) + (slices == 1 ? " slice" : " slices") +
                        " from " + file + "."};
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] == 0) {
      continue;
    }
    const auto oddity = static_cast<Oddity>(index);
    notice.text += std::string(" ") + wordings[index].text;
    notice.text +=
        oddity == Oddity::no_closing_bracket ? "." : ": " + units::count(counts_[index]) + ".";
    if (oddity < Oddity::out_of_order) {
      notice.level = Notice::Level::warning;
    }
  }
  return notice;
}

}  // namespace cagtp::trace::detail
