#include "app/cagtp/source/program_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "app/cagtp/source/toolchain.hpp"
#include "engine/base/child_process.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/temporaries.hpp"
#include "engine/base/temporary_folder.hpp"

namespace cagtp::app {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days kept_unused{30};

std::string text_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

std::string digest(const std::string& text) {
  return fmt::format("{:016x}", std::hash<std::string>{}(text));
}

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const fs::path folder =
      (cache != nullptr && *cache == '/' ? fs::path{cache}
                                         : fs::path{home != nullptr ? home : "/"} / ".cache") /
      "cagtp" / "experiments";
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw InputError{fmt::format("{} cannot be made: {}. Set XDG_CACHE_HOME to a folder of yours.",
                                 folder.string(), error.message())};
  }
  // A program holds its source's secrets, and is run without question.
  fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

/// The prerequisites of the rule that a compiler has written for Make.
Words inputs_in(const std::string& rule) {
  Words paths(1);
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const char next = at + 1 < rule.size() ? rule[at + 1] : '\0';
    if ((rule[at] == '\\' && (next == ' ' || next == '#')) || (rule[at] == '$' && next == '$')) {
      paths.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || (rule[at] == '\\' && next == '\n')) {
      paths.emplace_back();
    } else {
      paths.back() += rule[at];
    }
  }
  std::erase(paths, "");
  return paths;
}

/// The paths that `build` has listed, each ended by a zero.
Words listed_inputs(const fs::path& entry) {
  Words paths;
  std::ifstream list{entry / "inputs", std::ios::binary};
  for (std::string path; std::getline(list, path, '\0');) {
    paths.push_back(path);
  }
  return paths;
}

/// A program is named for all that went into it, so a stale one is never found.
std::string name_for(const Toolchain& tools, const fs::path& source, const Words& inputs) {
  std::string all = tools.identity + digest(text_of(source));
  for (const std::string& path : inputs) {
    all += digest(text_of(path));
  }
  return fmt::format("{}-{}", source.stem().string(), digest(all));
}

void run_step(Words command, const fs::path& source, const char* verb, const char* hint) {
  // Standard input and output belong to the experiment.
  command.insert(command.begin(), {"sh", "-c", R"(exec "$@" >&2)", "sh"});
  if (ChildProcess{command, {.input = "/dev/null"}}.wait() != 0) {
    throw InputError{fmt::format("{} did not {}.{}", source.string(), verb, hint)};
  }
}

void remove_older(const fs::path& folder, fs::file_time_type than) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder, ignored}) {
    if (entry.last_write_time(ignored) < than) {
      fs::remove_all(entry, ignored);
    }
  }
}

fs::path build(const Toolchain& tools, const fs::path& source, Folder folder,
               const fs::path& entry) {
  say(fmt::format("Building {}. That takes some seconds, and is done again only after a change.",
                  source.string()));
  const TemporaryFolder scratch{"build"};
  const fs::path object = scratch.path() / "experiment.o";
  const fs::path rule = scratch.path() / "inputs";
  const std::string text = text_of(source);
  const fs::file_time_type began = fs::last_write_time(scratch.path());

  Words compile = tools.compile;
  const fs::path named = source.string().starts_with('-') ? "." / source : source;
  compile.insert(compile.end(), {"-MMD", "-MF", rule, "-MT", "program", "-c", named, "-o", object});
  run_step(compile, source, "compile",
           tools.cpu_only.empty() ? "" : " Without nvcc, it must be plain C++.");
  const Words inputs = inputs_in(text_of(rule));
  // What was saved while the compiler ran may not be in the program, which then serves only once.
  const bool edited = text != text_of(source) || std::ranges::any_of(inputs, [&](const auto& path) {
                        std::error_code gone;
                        const fs::file_time_type saved = fs::last_write_time(path, gone);
                        return saved > began && saved <= fs::file_time_type::clock::now();
                      });
  fs::path program = entry / (name_for(tools, source, inputs) + (edited ? "-once" : ""));

  fs::create_directories(entry);
  const fs::path linked = temporaries::add([&] { return entry / scratch.path().filename(); });
  Words link{tools.linker, object, "-o", linked};
  std::ranges::copy(tools.libraries, std::back_inserter(link));
  try {
    run_step(link, source, "link",
             " An experiment ends with CAGTP_MAIN; other libraries go into CAGTP_LINK_FLAGS.");
  } catch (const Error&) {
    temporaries::remove(linked);
    throw;
  }
  if (const int error = temporaries::keep_as(linked, program); error != 0) {
    throw Error{fmt::format("{} cannot be written: {}.", program.string(),
                            std::generic_category().message(error))};
  }
  OutputFile list{entry / "inputs"};
  for (const std::string& path : inputs) {
    list.write((folder == Folder::lasting ? fs::absolute(path).string() : path) + '\0');
  }
  list.commit();
  // Another process may be about to start a program that it has just built.
  remove_older(entry, began - std::chrono::minutes{1});
  remove_older(entry.parent_path(), began - kept_unused);
  return program;
}

}  // namespace

fs::path program_of(const fs::path& source, Folder folder) {
  if (std::error_code missing; !fs::is_regular_file(source, missing) || !std::ifstream{source}) {
    throw InputError{fmt::format("{} is not a file that can be read.", source.string())};
  }
  const Toolchain tools{source};
  if (!tools.cpu_only.empty()) {
    say(fmt::format("{} is built for the CPU alone: {}", source.string(), tools.cpu_only));
  }
  // A link to the file is another place, since its headers are looked for beside the link.
  const fs::path place = folder == Folder::lasting
                             ? fs::canonical(fs::absolute(source).parent_path()) / source.filename()
                             : source;
  // The same file may be built for several machines that share a home.
  const fs::path entry = cache_folder() / digest(place.string() + '\n' + tools.identity);
  fs::path cached = entry / name_for(tools, source, listed_inputs(entry));
  if (!fs::exists(cached)) {
    return build(tools, source, folder, entry);
  }
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  return cached;
}

}  // namespace cagtp::app
