#pragma once

#include <string>

/// The subcommands of `cagtp`. Each returns its exit status, or throws cagtp::Error.
namespace cagtp::app {

int inspect_command(const std::string& file, const std::string& variable, bool json);
int stats_command(const std::string& file, bool json);
int export_command(const std::string& file, const std::string& output);

}  // namespace cagtp::app
