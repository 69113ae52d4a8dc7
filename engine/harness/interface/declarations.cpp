#include "engine/harness/interface/declarations.hpp"

#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/harness/interface/function_instance.hpp"
#include "engine/harness/modes.hpp"

namespace cagtp {
namespace {

/// "task-size" becomes "Task size".
std::string label_for(const std::string& name) {
  std::string label = plain_name(name);
  std::ranges::replace(label, '-', ' ');
  if (!label.empty()) {
    label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
  }
  return label;
}

/// The trial of the first call.
class Survey final : public detail::DeclaringTrial {
 public:
  void describe(Description given) override { description = std::move(given); }
  const Matrix& matrix() override {
    takes_matrix = true;
    throw detail::LeaveFunction{};
  }
  const Device& device() override { throw detail::LeaveFunction{}; }
  void run(const Plan& /*plan*/, RunHooks /*hooks*/) override { throw detail::LeaveFunction{}; }
  void run(std::function<void(Executor&)> /*work*/, RunHooks /*hooks*/) override {
    throw detail::LeaveFunction{};
  }
  void metric(const std::string& /*name*/, double /*value*/) override {}
  void show(Plot /*plot*/) override {}
  void show(Table /*table*/) override {}
  void note(const std::string& /*text*/) override {}

  Description description;
  std::vector<ParameterInfo> parameters;
  bool takes_matrix = false;

 private:
  std::string value_of(ParameterInfo info) override {
    return parameters.emplace_back(std::move(info)).default_value;
  }
};

void check_declarations(const std::vector<ParameterInfo>& own) {
  const std::vector<ParameterInfo> pools = pool_parameters();
  for (const ParameterInfo& info : own) {
    if (info.name.empty() || info.name.find_first_of("= ") != std::string::npos) {
      throw InputError{fmt::format(
          "'{}' cannot name a parameter. Use a word without = or spaces, as in task-size.",
          info.name)};
    }
    if (std::ranges::count(pools, info.name, &ParameterInfo::name) > 0) {
      throw InputError{fmt::format(
          "Every experiment has the pool's parameter '{}'. Give yours another name.", info.name)};
    }
    if (std::ranges::count(own, info.name, &ParameterInfo::name) > 1) {
      throw InputError{fmt::format("The parameter '{}' is declared twice.", info.name)};
    }
    const Parameters default_is_allowed{own, {{info.name, info.default_value}}};
  }
}

}  // namespace

double Trial::widened(float value) {
  return parse<double>(fmt::format("{}", value)).value_or(value);
}

bool near(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

namespace detail {

double DeclaringTrial::number(const std::string& name, double preset, const std::string& help,
                              Range range, bool whole) {
  ParameterInfo info = real_parameter(plain_name(name), label_for(name), preset, range, "", help);
  info.type = whole ? ParameterInfo::Type::integer : info.type;
  return parse<double>(value_of(std::move(info))).value_or(preset);
}

std::string DeclaringTrial::parameter(const std::string& name, const std::string& preset,
                                      const std::string& help) {
  ParameterInfo info = text_parameter(plain_name(name), label_for(name), help);
  info.default_value = preset;
  return value_of(std::move(info));
}

/// A choice is given in its plain form, and comes back as the function wrote it.
std::string DeclaringTrial::choice(const std::string& name, std::vector<std::string> choices,
                                   const std::string& help) {
  if (choices.empty()) {
    throw InputError{fmt::format("The parameter '{}' has no choices.", name)};
  }
  std::vector<std::string> plain(choices.size());
  std::ranges::transform(choices, plain.begin(), plain_name);
  const std::string chosen =
      value_of(choice_parameter(plain_name(name), label_for(name), plain, help));
  return choices.at(static_cast<std::size_t>(std::ranges::find(plain, chosen) - plain.begin()));
}

std::string DeclaringTrial::file(const std::string& name, const std::string& help) {
  return value_of(
      file_parameter(plain_name(name), label_for(name), {.label = label_for(name)}, help));
}

}  // namespace detail

Experiment experiment_of(const Definition& definition) {
  Survey survey;
  try {
    definition.function(survey);
  } catch (const detail::LeaveFunction&) {  // NOLINT(bugprone-empty-catch): the usual end
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a run will report its own
  }
  check_declarations(survey.parameters);

  Description& own = survey.description;
  const Parameters are_allowed{survey.parameters, own.defaults_without_gpu};
  const std::string name = plain_name(definition.name);
  if (own.metrics.empty()) {
    own.metrics.push_back({"*", "*"});
  }
  Experiment experiment{
      .info = {.name = name,
               .title = own.title.empty() ? label_for(name) : own.title,
               .group = own.group,
               .summary = own.summary,
               .look_for = own.look_for,
               .input = survey.takes_matrix ? "none" : "",
               .parameters = survey.parameters,
               .input_kind = survey.takes_matrix ? DatasetKind::matrix : DatasetKind::none,
               .library = own.library,
               .outputs = own.outputs,
               .metrics = own.metrics},
      .tasks = [tasks = definition.tasks](const Parameters&) { return tasks(); },
      .make = [definition](const Setup& setup) { return detail::call_function(definition, setup); },
      .cpu_library = own.cpu_library.empty() ? own.library : own.cpu_library,
      .advises = true,
      .defaults_without_gpu = own.defaults_without_gpu};
  experiment.shape = [workers = std::max(own.workers_per_sm, 0)](const Parameters&, int) {
    return PoolShape{.workers_per_sm = workers};
  };
  return experiment;
}

}  // namespace cagtp
