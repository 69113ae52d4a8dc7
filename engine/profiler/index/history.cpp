#include "engine/profiler/index/history.hpp"

#include <algorithm>
#include <type_traits>

namespace cagtp::trace {
namespace {

constexpr std::size_t most_maps = 512;

template <class T, class... Types>
constexpr bool is_one_of = (std::is_same_v<T, Types> || ...);

std::uint64_t records_of(const Pass& pass) {
  std::uint64_t records = 0;
  for (const RunPtr& run : pass.runs) {
    records += run->records();
  }
  for (const ImagePtr& map : pass.maps) {
    records += map->pixels.size() / sizeof(TaskRecord);
  }
  return records;
}

ImagePtr& place_of(Image::Role role, Results& results) {
  switch (role) {
    case Image::Role::truth:
      return results.truth;
    case Image::Role::sparsity:
      return results.sparsity;
    case Image::Role::confidence:
      return results.confidence;
    case Image::Role::split:
      return results.split;
    default:
      return results.scene;
  }
}

}  // namespace

template <class T>
void History::add_titled(std::vector<std::shared_ptr<const T>>& list, const T& value) {
  const auto same =
      std::ranges::find_if(list, [&](const auto& other) { return other->title == value.title; });
  (same == list.end() ? list.emplace_back() : *same) = std::make_shared<const T>(value);
  if (open_runs_.empty()) {
    titles_ahead_.insert(value.title);
  }
}

bool History::add(const Event& event) {
  const auto handle = [this]<class T>(const T& value) {
    if constexpr (is_one_of<T, Tasks, Spans, Occupancy, Gap, Tiles, Lanes, Dependencies, Counter,
                            RunEnd>) {
      const auto run = open_runs_.find(value.run);
      if (run == open_runs_.end()) {
        return false;
      }
      run->second->add(value);
      if constexpr (std::is_same_v<T, RunEnd>) {
        open_runs_.erase(run);
        trim();
      } else if (run->second->records() > bound_.run_records) {
        run->second->forget_older_half();
      }
    } else if constexpr (std::is_same_v<T, RunBegin>) {
      begin_run(value);
    } else if constexpr (std::is_same_v<T, Image>) {
      add_image(value);
    } else if constexpr (std::is_same_v<T, Plot>) {
      add_titled(results_.plots, value);
    } else if constexpr (std::is_same_v<T, Table>) {
      add_titled(results_.tables, value);
    } else if constexpr (std::is_same_v<T, HeatMap>) {
      add_titled(results_.heat_maps, value);
    } else if constexpr (std::is_same_v<T, Scatter>) {
      results_.scatter = std::make_shared<const Scatter>(value);
    } else if constexpr (std::is_same_v<T, Dataset>) {
      if (!results_.dataset || *results_.dataset != value) {
        results_ = {.dataset = std::make_shared<const Dataset>(value)};
      }
      results_.truth = nullptr;
      results_.split = nullptr;
      pass_takes_results_ = pass_takes_results_ && !open_runs_.empty();
    } else if constexpr (std::is_same_v<T, Comparison>) {
      results_.comparison = std::make_shared<const Comparison>(value);
      titles_ahead_.clear();
    } else {
      return false;
    }
    return true;
  };
  const bool changed = std::visit(handle, event);
  if (changed && pass_takes_results_) {
    passes_.back()->results = results_;
    pass_takes_results_ = !std::holds_alternative<Comparison>(event);
  }
  return changed;
}

void History::end_stream() {
  for (const auto& [number, run] : open_runs_) {
    run->place_waiting();
  }
  open_runs_.clear();
  pass_joinable_ = false;
  pass_takes_results_ = false;
}

void History::clear_results() {
  if (results_.dataset && results_.dataset->kind == DatasetKind::none) {
    results_.dataset = nullptr;
  }
  titles_ahead_.clear();
  forget_findings();
  pass_takes_results_ = false;
}

void History::forget_findings() {
  const auto behind = [this](const auto& found) { return !titles_ahead_.contains(found->title); };
  std::erase_if(results_.plots, behind);
  std::erase_if(results_.heat_maps, behind);
  std::erase_if(results_.tables,
                [&](const auto& table) { return !table->of_dataset && behind(table); });
  results_.comparison = nullptr;
  results_.confidence = nullptr;
  if (results_.split && results_.split->run != 0) {
    results_.split = nullptr;
  }
  if (results_.scatter && !results_.scatter->groups.empty()) {
    const Scatter& old = *results_.scatter;
    results_.scatter = std::make_shared<const Scatter>(Scatter{.x_label = old.x_label,
                                                               .y_label = old.y_label,
                                                               .x = old.x,
                                                               .y = old.y,
                                                               .truth = old.truth,
                                                               .truth_names = old.truth_names});
  }
}

bool History::is_open(const RunIndex& run) const {
  const auto found = open_runs_.find(run.begin().run);
  return found != open_runs_.end() && found->second.get() == &run;
}

void History::begin_run(const RunBegin& begin) {
  const RunBegin* before = passes_.empty() ? nullptr : &passes_.back()->runs.front()->begin();
  const bool new_pass = before == nullptr || !pass_joinable_ || before->pass != begin.pass;
  // Another model may not send all that the last one did, which would then pass for its own.
  if (before != nullptr && (before->experiment != begin.experiment ||
                            (new_pass && before->parameters != begin.parameters))) {
    const auto comparison = results_.comparison;
    forget_findings();
    if (comparison && comparison->experiment != before->experiment) {
      results_.comparison = comparison->experiment == begin.experiment ? comparison : nullptr;
    }
  }
  titles_ahead_.clear();

  if (new_pass) {
    const std::uint32_t number = passes_.empty() ? 1 : passes_.back()->number + 1;
    passes_.push_back(std::make_shared<Pass>(Pass{.number = number}));
  }
  auto run = std::make_shared<RunIndex>(begin);
  std::vector<RunPtr>& runs = passes_.back()->runs;
  const auto is_pool = [](const RunPtr& other) { return other->begin().pool; };
  runs.insert(begin.pool ? std::ranges::partition_point(runs, is_pool) : runs.end(), run);
  open_runs_[begin.run] = std::move(run);
  pass_joinable_ = true;
  pass_takes_results_ = true;
  trim();
}

void History::add_image(const Image& image) {
  auto copy = std::make_shared<const Image>(image);
  if (image.role != Image::Role::map) {
    place_of(image.role, results_) = std::move(copy);
    return;
  }
  if (passes_.empty()) {
    return;
  }
  std::vector<ImagePtr>& maps = passes_.back()->maps;
  if (!maps.empty() && image.run != map_run_) {
    return;
  }
  map_run_ = image.run;
  if (maps.size() == most_maps) {
    for (std::size_t index = 1; index < most_maps / 2; ++index) {
      maps[index] = maps[2 * index];
    }
    maps.resize(most_maps / 2);
  }
  maps.push_back(std::move(copy));
}

void History::trim() {
  if (bound_.passes == Bound{}.passes && bound_.records == Bound{}.records) {
    return;
  }
  std::uint64_t records = 0;
  for (const auto& pass : passes_) {
    records += records_of(*pass);
  }
  while (passes_.size() > 2 && (passes_.size() > bound_.passes || records > bound_.records)) {
    records -= records_of(*passes_.front());
    for (const RunPtr& run : passes_.front()->runs) {
      if (is_open(*run)) {
        open_runs_.erase(run->begin().run);
      }
    }
    passes_.pop_front();
  }
}

void replay(std::span<const Pass> passes, const std::function<void(const Event&)>& consume) {
  const auto send = [&](const auto& pointer) {
    if (pointer) {
      consume(*pointer);
    }
  };
  const Results* before = nullptr;
  std::uint32_t run_number = 0;
  for (const Pass& pass : passes) {
    const Results& results = pass.results;
    if (before == nullptr || before->dataset != results.dataset || before->truth != results.truth) {
      send(results.dataset);
      send(results.scene);
      send(results.truth);
      send(results.sparsity);
    }
    before = &results;

    for (const RunPtr& run : pass.runs) {
      ++run_number;
      run->replay(run_number, pass.number, consume, [&] {
        if (run != pass.runs.front()) {
          return;
        }
        for (const ImagePtr& map : pass.maps) {
          Image numbered = *map;
          numbered.run = run_number;
          consume(numbered);
        }
        std::ranges::for_each(results.plots, send);
        std::ranges::for_each(results.tables, send);
        std::ranges::for_each(results.heat_maps, send);
        send(results.scatter);
        send(results.confidence);
        send(results.split);
      });
    }
    send(results.comparison);
  }
}

}  // namespace cagtp::trace
