#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/service/commands.hpp"

namespace CLI {
class App;
}

namespace cagtp::service {

/// The `main` of a program that has experiments: `devices`, `list`, `run`, `bench` and `serve`.
class CommandLine {
 public:
  /// Returns the exit status, or throws Error.
  using Action = std::function<int()>;

  CommandLine(const Registry& registry, const std::string& program, const std::string& about);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  /// A subcommand of the program's own, to which the caller adds options.
  CLI::App* add(const std::string& verb, const std::string& help, Action action);
  /// The same, with the flag that `json` tells of.
  CLI::App* add_json(const std::string& verb, const std::string& help, Action action);
  [[nodiscard]] bool json() const { return selection_.json; }

  /// `take` gets an experiment's source file that is given in place of its name, and returns the
  /// name. `serve` may have one too, or - for one that arrives on standard input.
  void on_source(std::function<std::string(const std::string& path)> take) {
    take_source_ = std::move(take);
  }

  /// Parses, runs the subcommand, prints any failure, and returns the exit status.
  int main(int argc, char** argv);

 private:
  void add_run();
  void add_selection(CLI::App& command, const std::string& default_modes);
  [[nodiscard]] std::string experiment_named(const std::string& word) const;
  int dispatch(int argc, char** argv);

  const Registry& registry_;
  std::unique_ptr<CLI::App> app_;
  Action action_;
  std::function<std::string(const std::string&)> take_source_;
  Selection selection_;
  RunArguments run_;
  std::string listed_;
  std::string served_;
  std::vector<std::string> cases_;
};

/// The values of `--set`, by name. Of two for one name, the later counts. Throws InputError.
std::map<std::string, std::string> parse_settings(const std::vector<std::string>& pairs);

}  // namespace cagtp::service
