#include "ui/profile/timeline/bands.hpp"

#include <algorithm>
#include <map>

#include "engine/profiler/index/block_cells.hpp"
#include "ui/common/run_text.hpp"

namespace cagtp::ui {
namespace {

using Category = trace::Span::Category;
using Type = LaneKey::Type;

constexpr std::size_t mostOpenTracks = 32;  // a graph may use a stream a launch
constexpr std::size_t deepTrack = 5;
constexpr double closedTrackLines = 2;
constexpr double kernelLines = 1.5;  // of a stream, where the GPUs come first
constexpr double counterLines = 1.6;
constexpr std::size_t longestCounterTitle = 160;

/// From the top down. Spans on an SM's lane are not among them, since they lie in its band.
std::vector<Category> categoryOrder() {
  std::vector<Category> order;
  for (std::size_t index = 0; index < trace::categories.size(); ++index) {
    if (const auto category = static_cast<Category>(index); !trace::on_sm(category)) {
      order.push_back(category);
    }
  }
  std::ranges::sort(order, {}, [](Category each) { return trace::info_of(each).timeline_rank; });
  return order;
}

std::optional<bool> choice(const Viewport& viewport, const LaneKey& key) {
  const auto found = viewport.opened.find(key);
  return found == viewport.opened.end() ? std::nullopt : std::optional{found->second};
}

void addRows(Band& band, const trace::Track& track) {
  for (const trace::Lane<trace::Span>& row : track) {
    band.rows.push_back({.spans = &row});
  }
}

Band trackBand(const trace::RunIndex& run, const trace::TrackKey& key, bool open) {
  Band band{.key = {Type::track, key}, .label = trackText(run, key)};
  addRows(band, run.tracks().at(key));
  const auto rows = static_cast<double>(band.rows.size());
  band.lines = open ? rows : std::min(closedTrackLines, std::ceil(rows / deepTrack));
  band.open = rows > 1 ? std::optional{open} : std::nullopt;
  return band;
}

std::vector<CounterLine> countersOf(const trace::RunPtr& run) {
  std::vector<CounterLine> lines;
  const auto add = [&](const QString& name, const auto& owner, const trace::Steps& steps) {
    lines.push_back({name, {owner, &steps}, static_cast<int>(lines.size())});
  };
  const auto addLoad = [&](const char* busy, const auto& owner, const trace::Load& load) {
    add(busy, owner, load.busy);
    add("Queue depth", owner, load.queued);
  };
  if (const trace::Load* load = run->load()) {
    addLoad(run->device(0).gpu ? "Busy SMs" : "Busy workers", run, *load);
  } else if (run->task_count() > 0) {
    const auto estimate = std::make_shared<const trace::Load>(trace::estimate_load(*run));
    addLoad("Busy workers", estimate, *estimate);
  }
  for (const auto& [key, steps] : run->counters()) {
    const std::string title = trace::counter_title(key, run->begin(), run->processes());
    add(text(trace::short_name(title, longestCounterTitle)), run, steps);
  }
  return lines;
}

Band counterBand(const CounterLine& line) {
  return {.key = {.type = Type::counter, .counter = line.name.toStdString()},
          .label = line.name,
          .counters = {line},
          .lines = counterLines,
          .insists = true};
}

}  // namespace

std::vector<Band> unitBands(const trace::RunIndex& run) {
  std::vector<Band> bands;
  std::map<LaneKey, std::size_t> places;
  if (run.begin().pool || !run.lanes().empty() || !run.gaps().empty() || trace::has_blocks(run)) {
    std::uint8_t device = 0;
    const std::set<std::uint8_t> used = trace::devices_with_blocks(run);
    for (const trace::Unit& unit : run.units()) {
      // A recording has all of the machine's GPUs, and a program may use one.
      if (!used.empty() && !used.contains(unit.device)) {
        continue;
      }
      Band band{.key = {Type::unit}, .label = "unused"};
      band.beginsDevice = std::exchange(device, unit.device) != unit.device && !bands.empty();
      if (unit.sm) {
        band.key = unitKey(unit.device, *unit.sm);
        band.unit = {unit.device, *unit.sm};
        band.label = unitText(run, unit.device, *unit.sm);
        places[band.key] = bands.size();
      }
      for (const trace::WorkerLane* lane : unit.lanes) {
        band.rows.push_back({.worker = lane});
      }
      bands.push_back(std::move(band));
    }
  }
  for (const auto& [key, track] : run.tracks()) {
    if (trace::on_sm(key.category)) {
      const UnitPick unit{key.device, static_cast<std::uint16_t>(key.lane)};
      const auto [place, added] = places.try_emplace(unitKey(unit.device, unit.sm), bands.size());
      if (added) {
        bands.push_back({.key = place->first, .label = trackText(run, key), .unit = unit});
      }
      addRows(bands[place->second], track);
      bands[place->second].ofBlocks |= key.category == Category::block;
    }
  }
  // A few SMs at work would otherwise be thin lines in an empty field.
  const auto unused = [](const Band& band) { return band.rows.empty(); };
  if (const auto idle = std::ranges::count_if(bands, unused);
      run.end() && run.gaps().empty() && run.begin().devices.size() == 1 &&
      idle < std::ssize(bands) && idle >= 15 * (std::ssize(bands) - idle)) {
    std::erase_if(bands, unused);
    bands.push_back({.key = {Type::unit}, .label = QString{"%1 unused"}.arg(idle)});
  }
  for (Band& band : bands) {
    band.rows.resize(std::max<std::size_t>(band.rows.size(), 1));
    band.lines = static_cast<double>(band.rows.size());
  }
  return bands;
}

std::vector<Band> spanBands(const trace::RunIndex& run, const Viewport& viewport, bool alone,
                            double lines) {
  std::map<Category, std::vector<trace::TrackKey>> categories;
  std::size_t rows = 0;
  for (const auto& [key, track] : run.tracks()) {
    categories[key.category].push_back(key);
    rows += track.size();
  }
  for (const auto& [category, keys] : categories) {
    rows += keys.size() > 1 ? 1 : 0;
  }
  const bool hasGpu = categories.contains(Category::kernel) || categories.contains(Category::copy);
  const bool crowded = hasGpu && static_cast<double>(rows) > lines;
  // A library's run lies beneath a pool's, and keeps its order.
  const bool gpusFirst = alone && hasGpu && run.begin().mode != libraryMode;
  const auto feeds = [&](const trace::TrackKey& key) {
    return !trace::on_device(key.category) &&
           run.tracks().contains({Category::api, key.device, key.lane, key.process});
  };

  std::vector<Category> order = categoryOrder();
  if (gpusFirst) {
    std::ranges::reverse(order);
    for (auto& [category, keys] : categories) {
      std::ranges::stable_partition(keys, feeds);
    }
  }

  std::vector<Band> bands;
  for (const Category category : order) {
    const std::vector<trace::TrackKey>& keys = categories[category];
    const QString title = trace::category_title(category);
    const bool staged = category == Category::stage;
    const auto addTrack = [&](const trace::TrackKey& key) -> Band& {
      const std::optional<bool> chosen = choice(viewport, {Type::track, key});
      const bool deep =
          crowded && !viewport.allOpen && !feeds(key) && run.tracks().at(key).size() > deepTrack;
      Band& band = bands.emplace_back(trackBand(run, key, chosen.value_or(!alone || !deep)));
      band.lines *= gpusFirst && category == Category::kernel ? kernelLines : 1;
      // An imported lane's name may begin with its category.
      if (band.label.startsWith(title + " · ")) {
        band.label.remove(0, title.size() + 3);
      }
      band.insists = keys.size() > 1 || staged || chosen.value_or(false);
      band.open = band.open && !alone && !band.insists ? std::optional{false} : band.open;
      return band;
    };
    if (keys.size() == 1) {
      Band& band = addTrack(keys.front());
      // A library's run shares the narrow labels of the pool's.
      const bool named = alone && run.begin().mode != libraryMode;
      band.label = staged ? band.label : named ? title + " · " + band.label : title;
    } else if (!keys.empty()) {
      const LaneKey key{Type::category, {category}};
      const std::optional<bool> chosen = choice(viewport, key);
      const bool open =
          chosen.value_or(staged || (alone && (viewport.allOpen || keys.size() <= mostOpenTracks)));
      bands.push_back({.key = key, .label = title, .open = open, .insists = open});
      for (const trace::TrackKey& track : keys) {
        if (open) {
          addTrack(track).indented = true;
        } else {
          addRows(bands.back(), run.tracks().at(track));
          bands.back().lines = alone || chosen ? 1 : static_cast<double>(bands.back().rows.size());
        }
      }
    }
  }
  return bands;
}

void foldBySide(std::vector<Band>& spans) {
  std::vector<Band> folded;
  for (const bool device : {false, true}) {
    Band side{.key = {Type::side, {device ? Category::kernel : Category::host}},
              .label = device ? "Device" : "Host"};
    for (const Band& band : spans) {
      if (!band.insists && trace::on_stream(band.key.track.category) == device) {
        side.rows.insert(side.rows.end(), band.rows.begin(), band.rows.end());
      }
    }
    if (!side.rows.empty()) {
      folded.push_back(std::move(side));
    }
  }
  std::ranges::copy_if(spans, std::back_inserter(folded), &Band::insists);
  spans = std::move(folded);
}

std::vector<Band> topBands(const trace::RunPtr& run, const Viewport& viewport,
                           const std::vector<Band>& units, double lines) {
  const std::vector<CounterLine> counters = countersOf(run);
  std::vector<Band> bands;
  for (const LaneKey& key : viewport.pinned) {
    const auto unit = std::ranges::find(units, key, &Band::key);
    const auto counter = std::ranges::find(counters, text(key.counter), &CounterLine::name);
    if (unit != units.end()) {
      bands.push_back(*unit);
    } else if (key.type == Type::track && run->tracks().contains(key.track)) {
      bands.push_back(trackBand(*run, key.track, choice(viewport, key).value_or(true)));
    } else if (key.type == Type::counter && counter != counters.end()) {
      bands.push_back(counterBand(*counter));
    } else {
      continue;
    }
    bands.back().pinned = bands.back().insists = true;
    bands.back().beginsDevice = false;
  }

  if (!counters.empty()) {
    const LaneKey key{Type::counters};
    const bool room = static_cast<double>(counters.size()) * counterLines + 1 <= lines / 5;
    const bool open = choice(viewport, key).value_or(room);
    bands.push_back({.key = key, .label = "Counters", .open = open, .insists = open});
    for (const CounterLine& counter : counters) {
      if (open) {
        bands.emplace_back(counterBand(counter)).indented = true;
      } else {
        bands.back().counters.push_back(counter);
      }
    }
  }
  return bands;
}

}  // namespace cagtp::ui
