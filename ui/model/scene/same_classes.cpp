#include "ui/model/scene/same_classes.hpp"

#include "engine/data/class_map.hpp"

namespace cagtp::ui {
namespace {

void rename(trace::Results& results, const std::map<std::string, std::string>& names) {
  const auto follow = [&](std::string& name) {
    if (const auto found = names.find(name); found != names.end()) {
      name = found->second;
    }
  };
  for (auto& shared : results.tables) {
    if (!shared->columns.empty() && shared->columns.front() == "Class") {
      trace::Table table = *shared;
      for (std::vector<std::string>& row : table.rows) {
        if (!row.empty()) {
          follow(row.front());
        }
      }
      shared = std::make_shared<const trace::Table>(std::move(table));
    }
  }
  for (auto& shared : results.heat_maps) {
    if (shared->role == trace::HeatMap::Role::confusion) {
      trace::HeatMap matrix = *shared;
      std::ranges::for_each(matrix.rows, follow);
      std::ranges::for_each(matrix.columns, follow);
      shared = std::make_shared<const trace::HeatMap>(std::move(matrix));
    }
  }
}

}  // namespace

std::set<std::uint16_t> sameClasses(const data::GroundTruth& then, const data::GroundTruth& now) {
  std::vector<std::size_t> had(UINT16_MAX + 1);
  std::vector<std::size_t> kept(UINT16_MAX + 1);
  std::map<std::pair<std::uint16_t, std::uint16_t>, std::size_t> moved;
  for (std::size_t p = 0; p < then.classes.size(); ++p) {
    const std::uint16_t from = then.classes[p];
    const std::uint16_t to = now.classes[p];
    ++had[from];
    if (from == to) {
      ++kept[from];
    } else if (from != 0 && to != 0) {
      ++moved[{from, to}];
    }
  }
  for (const auto& [ids, pixels] : moved) {
    if (2 * pixels > had[ids.first]) {
      kept[ids.second] = 0;
    }
  }
  std::set<std::uint16_t> same;
  for (const auto& [id, name] : then.names) {
    if (now.names.contains(id) && (now.names.at(id) == name || 2 * kept[id] > had[id])) {
      same.insert(id);
    }
  }
  return same;
}

bool haveSameClasses(const data::GroundTruth& one, const data::GroundTruth& other) {
  const std::set<std::uint16_t> ids = ids_in(one);
  std::set<std::uint16_t> same = sameClasses(one, other);
  same.merge(sameClasses(other, one));
  return ids == ids_in(other) && std::ranges::includes(same, ids);
}

void followClasses(StoredRun& run, const data::GroundTruth& now) {
  // The numbers of clusters, and of another scene's model, are not those of these labels.
  if (!run.map || !run.labels || run.record.model.empty() || run.record.applied) {
    return;
  }
  data::GroundTruth& map = run.map->map;
  data::GroundTruth& labels = run.labels->map;
  std::map<std::string, std::string> names;
  for (const std::uint16_t id : sameClasses(labels, now)) {
    names[labels.names.at(id)] = now.names.at(id);
    for (data::GroundTruth* legend : {&map, &labels}) {
      if (legend->names.contains(id)) {
        legend->names[id] = now.names.at(id);
        if (now.colors.contains(id)) {
          legend->colors[id] = now.colors.at(id);
        }
      }
    }
  }
  rename(run.results, names);
}

}  // namespace cagtp::ui
