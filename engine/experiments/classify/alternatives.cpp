#include "engine/experiments/classify/alternatives.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/base/units.hpp"
#include "engine/datasets/separate_split.hpp"
#include "engine/experiments/classify/report.hpp"
#include "engine/harness/modes.hpp"

namespace cagtp::experiments::classification {
namespace {

constexpr std::size_t most_alternatives = 64;

/// The others decide the pixels or the pool, which must be the same for all.
constexpr std::array comparable{"scale", "components", "drop-bands", "model", "window", "seed",
                                "steps", "batch",      "rate",       "c",     "gamma"};

std::string usual_choices(const Parameters& parameters, std::size_t bands) {
  std::string list;
  for (const char* scale : {"none", "standard", "range"}) {
    list += scale == parameters.text("scale") ? "" : fmt::format("scale={};", scale);
  }
  for (const std::int64_t components : {0, 30, 10, 3}) {
    if (components != parameters.integer("components") && std::cmp_less(2 * components, bands)) {
      list += fmt::format("components={};", components);
    }
  }
  return list;
}

/// In "components=30 drop-bands=1-3, 7" a word without = continues the value before it.
Alternative parse(const std::string& choice, const Parameters& parameters) {
  std::map<std::string, std::string> values;
  std::string* value = nullptr;
  std::string name;
  std::istringstream words{choice};
  for (std::string word; words >> word; name += (name.empty() ? "" : " ") + word) {
    const std::size_t equals = word.find('=');
    const std::string key = plain_name(word.substr(0, equals));
    if (equals == std::string::npos && value != nullptr) {
      *value += ' ' + word;
    } else if (equals != std::string::npos && std::ranges::count(comparable, key) > 0) {
      value = &(values[key] = word.substr(equals + 1));
    } else {
      throw InputError{fmt::format(
          "compare cannot hold '{}'. Write preprocessing, or choices like 'scale=range; "
          "components=30 window=5' that set: {}.",
          word, fmt::join(comparable, ", "))};
    }
  }
  return {name, parameters.with(values)};
}

/// Divides the training pixels: on separate ground, unless the run's own split mixes the two sides.
learning::Split validation_split(const Setup& setup, const std::vector<Alternative>& alternatives,
                                 learning::Split split) {
  data::GroundTruth truth = learning::truth_of(*setup.dataset);
  if (const std::string method = learning::split_method(setup.parameters);
      setup.dataset->split.empty() && (method == "random" || method == "every-fifth")) {
    std::ranges::replace(split.uses, learning::testing, learning::unused);
    thin_out(split, truth, 0.75, learning::testing);
    split.description = "a quarter of each class, at random";
    return split;
  }
  std::size_t guard = 0;
  for (const Alternative& each : alternatives) {
    guard = std::max(guard, learning::guard_for(each.parameters, window_of(each.parameters)));
  }
  for (std::size_t p = 0; p < split.uses.size(); ++p) {
    truth.classes[p] = split.uses[p] == learning::training ? truth.classes[p] : 0;
  }
  split = learning::separate_split(truth, guard, 0);
  if (std::ranges::count(split.uses, learning::testing) == 0) {
    throw InputError{fmt::format(
        "compare needs a class whose training pixels lie more than {} pixels apart. Label more "
        "ground, or set train-share to compare on a random split.",
        guard)};
  }
  for (std::string& remark : split.remarks) {
    remark.insert(0, "In compare: ");
  }
  learning::send_remarks(split.remarks, setup.sink);
  return split;
}

}  // namespace

std::vector<Alternative> alternatives_of(const Parameters& parameters, std::size_t bands) {
  const std::string& asked = parameters.text("compare");
  std::istringstream list{plain_name(asked) == "preprocessing" ? usual_choices(parameters, bands)
                                                               : asked};
  std::vector<Alternative> alternatives;
  for (std::string choice; std::getline(list, choice, ';');) {
    if (alternatives.size() == most_alternatives) {
      throw InputError{fmt::format("compare takes up to {} choices.", most_alternatives)};
    }
    if (!plain_name(choice).empty()) {
      alternatives.push_back(parse(choice, parameters));
    }
  }
  if (!alternatives.empty()) {
    alternatives.insert(alternatives.begin(), {"as set", parameters});
  }
  return alternatives;
}

Metrics compare_alternatives(const Setup& setup, const std::vector<Alternative>& alternatives,
                             learning::Split split, const std::string& mode) {
  const Dataset& dataset = *setup.dataset;
  split = validation_split(setup, alternatives, std::move(split));
  const auto held_out = static_cast<std::uint64_t>(std::ranges::count(split.uses, 2));
  if (held_out == 0) {
    throw InputError{"compare needs a class with at least two training pixels."};
  }
  trace::Table table{
      .title = "Choices compared",
      .columns = {"Choice", "Features", "Validation accuracy", "Preprocess", "Train", "Map"},
      .note =
          fmt::format("Each is scored on {} training pixels that it did not train on ({}), never "
                      "on test pixels, and timed once in mode {}.",
                      units::count(held_out), split.description, mode)};
  Metrics metrics;
  for (const auto& [name, parameters] : alternatives) {
    setup.sink.send(trace::Progress{"Comparing " + name});
    const Setup own{setup.device, parameters,      &dataset,
                    setup.sink,   setup.interrupt, setup.experiment};
    trace::Time since = trace::now();
    const auto lap = [&] {
      const trace::Time began = std::exchange(since, trace::now());
      return static_cast<double>(since - began) * 1e-9;
    };
    learning::Split used = split;
    Learner learner{own, gather_training_set(dataset, parameters, used)};
    const Mapper mapper{own, learner.untrained().preprocessing};
    const double preprocessing = lap();

    const auto executor =
        open_mode(mode, setup.device, tasks_for(parameters.text("model")), parameters, {});
    const Interrupt::Watch watch{setup.interrupt, *executor};
    learner.reset(*executor, Purpose::time);
    executor->wake();
    lap();
    while (learner.advance(*executor)) {
    }
    const auto model = learner.model();
    const double training = lap();
    const Map map = mapper.map(*executor, *model);
    const double mapping = lap();
    executor->rest();

    const double accuracy = score(map, used, dataset).overall();
    table.rows.push_back({name, units::count(model->preprocessing.features()),
                          learning::percent(accuracy), units::duration(preprocessing),
                          units::duration(training), units::duration(mapping)});
    metrics[fmt::format("validation_accuracy[{}]", name)] = accuracy;
    metrics[fmt::format("seconds[{}]", name)] = preprocessing + training + mapping;
    setup.sink.send(table);
  }
  return metrics;
}

}  // namespace cagtp::experiments::classification
