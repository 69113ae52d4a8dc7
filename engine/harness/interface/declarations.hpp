#pragma once

#include "engine/harness/experiment.hpp"
#include "engine/harness/interface/trial.hpp"

namespace cagtp {

/// Calls the function to learn what it declares. Throws InputError if that cannot be.
Experiment experiment_of(const Definition& definition);

namespace detail {

/// Leaves an experiment's function. It is no std::exception, so that the function lets it pass.
struct LeaveFunction {};

/// Turns each kind of parameter into its declaration.
class DeclaringTrial : public Trial {
 public:
  std::string parameter(const std::string& name, const std::string& preset,
                        const std::string& help) final;
  std::string choice(const std::string& name, std::vector<std::string> choices,
                     const std::string& help) final;
  std::string file(const std::string& name, const std::string& help) final;

 protected:
  ~DeclaringTrial() = default;

 private:
  double number(const std::string& name, double preset, const std::string& help, Range range,
                bool whole) final;
  virtual std::string value_of(ParameterInfo info) = 0;
};

}  // namespace detail
}  // namespace cagtp
