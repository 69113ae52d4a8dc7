#include "engine/service/repeat.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/datasets/project/project.hpp"

namespace cagtp::service {

void fill_in_from_project(RunArguments& arguments, Selection& selection) {
  const std::filesystem::path folder = arguments.experiment;
  if (project::is_project(folder)) {
    throw InputError{fmt::format("{} is a project. Name one of its runs, such as {}.",
                                 folder.string(), (folder / "runs" / "1").string())};
  }
  if (!project::is_run(folder)) {
    return;
  }
  const trace::Settings run = project::repeat_of(folder);
  arguments.experiment = run.experiment;
  for (const auto& [given, kept] : {std::pair{&arguments.input, run.input},
                                    {&arguments.labels, run.labels},
                                    {&arguments.test, run.test},
                                    {&arguments.split, run.split}}) {
    *given = given->empty() ? kept : *given;
  }
  for (const auto& [name, value] : run.parameters) {
    if (std::ranges::none_of(selection.parameters, [&](const auto& given) {
          return plain_name(given.first) == plain_name(name);
        })) {
      selection.parameters[name] = value;
    }
  }
}

}  // namespace cagtp::service
