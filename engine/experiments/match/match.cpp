#include "kernels/text/match.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/experiments/match/automaton.hpp"
#include "engine/experiments/match/report.hpp"
#include "engine/harness/interface/trial.hpp"
#include "engine/harness/memory_budget.hpp"
#include "kernels/random.hpp"

namespace cagtp::experiments {

TaskSet match_tasks();

namespace matching {
namespace {

using kernels::match::Chunk;
using kernels::match::Match;
using kernels::match::Search;

/// Each text has a plan of its own, which each mode prepares.
constexpr std::size_t most_plans = 20'000;
constexpr std::size_t most_chunks = std::size_t{1} << 24U;

char letter_of(std::uint64_t bits) { return static_cast<char>('a' + (bits & 0xffU) * 26 / 256); }

/// Random letters. The lengths are spread evenly on a logarithmic scale, from 100 B to 100 KB.
data::Texts generate_texts(std::size_t count) {
  data::Texts texts;
  std::size_t size = 0;
  for (std::size_t text = 0; text < count; ++text) {
    const double share = static_cast<double>(kernels::split_mix(0, text) >> 11U) * 0x1p-53;
    texts.ends.push_back(size += static_cast<std::size_t>(100 * std::pow(1000, share)));
    texts.names.push_back(std::to_string(text + 1));
  }
  texts.bytes.resize(size);
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < size; ++at) {
    bits = at % 8 == 0 ? kernels::split_mix(1, at) : bits >> 8U;
    texts.bytes[at] = letter_of(bits);
  }
  return texts;
}

/// Stretches of 4 to 12 bytes of the texts, so that most of them occur.
data::Patterns generate_patterns(std::size_t count, const data::Texts& texts) {
  data::Patterns list;
  std::set<std::string> seen;
  for (std::size_t line = 1; line <= count && texts.bytes.size() > 12; ++line) {
    const std::uint64_t bits = kernels::split_mix(2, line);
    std::string pattern =
        texts.bytes.substr((bits >> 8U) % (texts.bytes.size() - 12), 4 + bits % 9);
    if (seen.insert(pattern).second) {
      list.patterns.push_back(std::move(pattern));
      list.lines.push_back(line);
    }
  }
  return list;
}

/// The texts on the device, in chunks, and a plan for each arrival.
class ChunkedTexts {
 public:
  /// Each chunk gets room for the matches that the reference has there. It counts any others.
  ChunkedTexts(const Device& device, const data::Texts& texts, const data::Patterns& list,
               const std::vector<Found>& expected, std::size_t chunk_bytes)
      : list_{list},
        automaton_{device, list.patterns},
        bytes_{device, texts.bytes.size()},
        matches_{device, expected.size()} {
    bytes_.write(
        std::span{reinterpret_cast<const std::uint8_t*>(texts.bytes.data()), bytes_.size()});
    std::vector<std::size_t> first_chunks;  // by text, and then their number
    for (std::size_t text = 0; text < texts.ends.size(); ++text) {
      first_chunks.push_back(layout_.size());
      for (std::size_t at = texts.begin(text); at < texts.ends[text]; at += chunk_bytes) {
        layout_.push_back(
            {.bytes = bytes_.data() + at,
             .before = static_cast<std::uint32_t>(at - texts.begin(text)),
             .size = static_cast<std::uint32_t>(std::min(chunk_bytes, texts.ends[text] - at))});
      }
    }
    first_chunks.push_back(layout_.size());
    for (const auto& [first, pattern] : expected) {
      const std::uint8_t* last = bytes_.data() + first + list.patterns[pattern].size() - 1;
      ++std::prev(std::ranges::upper_bound(layout_, last, {}, &Chunk::bytes))->room;
    }
    Match* room = matches_.data();
    for (Chunk& chunk : layout_) {
      chunk.matches = std::exchange(room, room + chunk.room);
    }
    chunks_ = {device, layout_};

    const std::size_t count = texts.ends.size();
    const std::size_t together = count / (most_plans + 1) + 1;
    for (std::size_t text = 0; text < count; text += together) {
      const std::size_t first = first_chunks[text];
      if (const std::size_t end = first_chunks[std::min(text + together, count)]; end > first) {
        plans.emplace_back().add(end - first, Search{automaton_.get(), chunks_.data() + first});
      }
    }
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t found = 0;
    for (const Chunk& chunk : chunks_.read()) {
      found += chunk.found;
    }
    return found;
  }

  /// In order.
  [[nodiscard]] std::vector<Found> read() const {
    const std::vector<Match> matches = matches_.read();
    std::vector<Found> found;
    found.reserve(matches.size());
    for (const Chunk& chunk : chunks_.read()) {
      for (const auto& [last, pattern] : std::span{matches}.subspan(
               chunk.matches - matches_.data(), std::min(chunk.found, chunk.room))) {
        const std::size_t end = chunk.bytes - bytes_.data() + last + 1;
        found.push_back(
            {static_cast<std::uint32_t>(end - list_.patterns.at(pattern).size()), pattern});
      }
    }
    std::ranges::sort(found);
    return found;
  }

  std::vector<Plan> plans;

 private:
  const data::Patterns& list_;
  DeviceAutomaton automaton_;
  Buffer<std::uint8_t> bytes_;
  Buffer<Match> matches_;
  std::vector<Chunk> layout_;
  Buffer<Chunk> chunks_;
};

void tell_assumptions(Trial& trial, const data::Texts& texts, const data::Patterns& list) {
  for (const std::string& note : texts.notes) {
    trial.note(note);
  }
  if (list.repeated > 0) {
    trial.note(fmt::format("Lines that repeat an earlier pattern were passed over: {}.",
                           units::count(list.repeated)));
  }
  if (texts.ends.size() > most_plans) {
    trial.note(fmt::format("There are more than {} texts, so several arrive at a time.",
                           units::count(most_plans)));
  }
  if (list.patterns.empty() || texts.bytes.empty()) {
    trial.note(list.patterns.empty() ? "There are no patterns." : "There is no text to search.");
  }
  const auto spaced = std::ranges::find_if(list.patterns, [](const std::string& pattern) {
    return pattern.ends_with(' ') || pattern.ends_with('\t');
  });
  if (spaced != list.patterns.end()) {
    trial.note(fmt::format("The pattern of line {} ends in white space, which must match too.",
                           list.lines[spaced - list.patterns.begin()]));
  }
}

void search(Trial& trial) {
  trial.describe(
      {.title = "Matching many patterns",
       .summary = "Finds every match of a list of patterns in texts that arrive one by one, with "
                  "Aho and Corasick's automaton.",
       .look_for = "Most texts are one short task. Launches leave nearly all SMs idle, while a "
                   "pool works on as many texts as have arrived.",
       .group = "Irregular work",
       .outputs = {{".csv", "Every match"}},
       .metrics = {{"matches", "Matches"}, {"texts", "Texts"}, {"bytes", "Bytes searched"}},
       .workers_per_sm = 4,
       .defaults_without_gpu = {{"texts", "200"}}});
  const std::string input = trial.file("input", "A text, a FASTA file, or a folder of them.");
  const std::string patterns = trial.file("patterns", "A file with one pattern per line.");
  const std::string format = trial.choice("format", {"auto", "text", "fasta"},
                                          "Auto knows FASTA by its name's ending or its lines.");
  const std::size_t chunk_bytes = trial.parameter(
      "chunk", 16'384, "The most bytes of a text that one task owns.", {1, 1 << 24});
  const std::size_t text_count =
      trial.parameter("texts", 10'000, "Texts to generate, with no input.", {0, 100'000});
  const std::size_t pattern_count = trial.parameter(
      "pattern-count", 1000, "Patterns to draw from the generated texts, with no file.", {0, 1e6});

  const Device& device = trial.device();
  if (!input.empty() && patterns.empty()) {
    throw InputError{"There is a text, but nothing to search it for. Add --set patterns=FILE."};
  }
  data::Patterns list = patterns.empty() ? data::Patterns{} : data::read_patterns(patterns);
  const data::Texts texts =
      input.empty() ? generate_texts(text_count)
                    : data::read_texts(input, format == "auto"   ? data::TextFormat::automatic
                                              : format == "text" ? data::TextFormat::plain
                                                                 : data::TextFormat::fasta);
  if (patterns.empty()) {
    list = generate_patterns(pattern_count, texts);
  } else if (input.empty()) {
    trial.note("No input was given, so the patterns are sought in generated texts.");
  }
  tell_assumptions(trial, texts, list);
  if (texts.bytes.size() / chunk_bytes > most_chunks) {
    throw InputError{fmt::format("A chunk of {} bytes gives over {} tasks. Choose a larger one.",
                                 chunk_bytes, units::count(most_chunks))};
  }
  const auto size = static_cast<double>(texts.bytes.size());
  require_memory(device, {"Searching " + units::bytes(texts.bytes.size()), 0, size, 2 * size});

  const std::vector<Found> expected = plain_search(texts, list.patterns);
  const ChunkedTexts chunked{device, texts, list, expected, chunk_bytes};
  const auto check = [&]() -> Check {
    if (chunked.count() != expected.size()) {
      return fmt::format("It found {} matches, and a plain search finds {}.", chunked.count(),
                         expected.size());
    }
    return chunked.read() == expected ? "" : "It found other matches than a plain search does.";
  };
  const auto report = [&] {
    const std::vector<Found> found = chunked.read();
    trial.metric("matches", static_cast<double>(chunked.count()));
    trial.metric("texts", static_cast<double>(texts.ends.size()));
    trial.metric("bytes", size);
    trial.show(commonest_patterns(list, found));
    trial.show(first_matches(texts, list, found));
  };
  trial.run(
      [&](Executor& executor) {
        for (const Plan& plan : chunked.plans) {
          executor.start(plan);
        }
      },
      {.reset = [] {},  // each task sets its own count
       .check = check,
       .report = report,
       .save = [&](const std::string& path) { save_matches(path, texts, list, chunked.read()); },
       .prepare =
           [&](Executor& executor) {
             for (const Plan& plan : chunked.plans) {
               executor.prepare(plan);
             }
           }});
}

}  // namespace
}  // namespace matching

Definition match() { return {"match", matching::search, match_tasks}; }

}  // namespace cagtp::experiments
