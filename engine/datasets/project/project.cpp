#include "engine/datasets/project/project.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"
#include "engine/datasets/labels.hpp"

namespace cagtp::project {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr auto state_file = "project.json";
constexpr auto run_file = "run.json";
constexpr auto runs_folder = "runs";
constexpr std::uintmax_t most_json_bytes = 16 << 20;

constexpr std::array path_fields{
    std::pair{"input", &trace::Settings::input}, std::pair{"labels", &trace::Settings::labels},
    std::pair{"test", &trace::Settings::test}, std::pair{"split", &trace::Settings::split}};

bool is_there(const fs::path& path) {
  std::error_code missing;
  return fs::exists(path, missing);
}

/// Turns the file system's own failures into ours.
auto at_folder(const fs::path& folder, const auto& work) {
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    throw Error{
        fmt::format("The project {} cannot be used: {}.", folder.string(), error.code().message())};
  }
}

/// `folder` is the project's. A name that is no file here, such as one on a host, stays as it is.
Json json_of(const trace::Settings& settings, const fs::path& folder) {
  Json json{{"experiment", settings.experiment}, {"parameters", settings.parameters}};
  for (const auto& [name, field] : path_fields) {
    if (const fs::path path = settings.*field; is_there(path)) {
      // The name itself may be a link, beside which its header lies.
      const fs::path whole = fs::canonical(fs::absolute(path).parent_path()) / path.filename();
      json[name] = {{"path", whole.string()},
                    {"relative", whole.lexically_relative(folder).string()}};
    } else if (!path.empty()) {
      json[name] = {{"path", path.string()}};
    }
  }
  return json;
}

trace::Settings settings_in(const Json& json, const fs::path& folder) {
  trace::Settings settings{.experiment = json.at("experiment"),
                           .parameters = json.at("parameters")};
  for (const auto& [name, field] : path_fields) {
    if (json.contains(name)) {
      const std::string relative = json.at(name).value("relative", "");
      const fs::path near = (folder / relative).lexically_normal();
      settings.*field = !relative.empty() && is_there(near)
                            ? near.string()
                            : json.at(name).at("path").get<std::string>();
    }
  }
  return settings;
}

void write_json(const fs::path& path, const char* format, Json json) {
  json["format"] = format;
  json["version"] = format_version;
  learning::write_text(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

auto read_json(const fs::path& path, const char* format, const auto& take) {
  std::error_code missing;
  if (const auto bytes = fs::file_size(path, missing); missing || bytes > most_json_bytes) {
    throw InputError{fmt::format("{} cannot be read: {}.", path.string(),
                                 missing ? missing.message() : "it is over 16 MiB")};
  }
  try {
    const Json json = Json::parse(std::ifstream{path});
    if (json.at("format") != format || json.at("version") != format_version) {
      throw InputError{
          fmt::format("{} is of a later version of CAGTP, or of another program. Upgrade CAGTP.",
                      path.string())};
    }
    return take(json);
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw InputError{fmt::format("{} is damaged: {}. Mend it, or copy it again.", path.string(),
                                 why.substr(why.find(']') + 2))};
  }
}

void write_state(const fs::path& folder, const fs::path& home, const State& state) {
  Json json = json_of(state.settings, home);
  json["edited"] = state.edited;
  write_json(folder / state_file, "cagtp-project", std::move(json));
}

void write_run(const fs::path& run_folder, const fs::path& home, Run run) {
  run.settings.input.clear();
  std::erase_if(run.metrics, [](const auto& metric) { return !std::isfinite(metric.second); });
  Json json = json_of(run.settings, home);
  json.update({{"name", run.name},
               {"finished", run.finished},
               {"device", run.settings.device},
               {"mode", run.settings.mode},
               {"model", run.model},
               {"model_parameter", run.model_parameter},
               {"applied", run.applied},
               {"split_in_words", run.split},
               {"metrics", run.metrics}});
  write_json(run_folder / run_file, "cagtp-run", std::move(json));
}

/// Makes the folder under another name, so that it is never seen half made.
void make_whole(const fs::path& folder, const auto& fill) {
  if (is_there(folder)) {
    throw InputError{fmt::format("{} exists already. Choose another name.", folder.string())};
  }
  const fs::path part = folder.parent_path() / fmt::format(".cagtp-{}.part", ::getpid());
  try {
    fs::create_directories(part);
    fill(part);
    fs::rename(part, folder);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(part, ignored);
    throw;
  }
}

fs::path whole_name(const fs::path& folder) {
  return at_folder(folder, [&] { return fs::weakly_canonical(fs::absolute(folder)); });
}

}  // namespace

bool is_project(const fs::path& folder) { return !folder.empty() && is_there(folder / state_file); }

bool is_run(const fs::path& folder) { return !folder.empty() && is_there(folder / run_file); }

State read_state(const fs::path& folder) {
  return read_json(folder / state_file, "cagtp-project", [&](const Json& json) {
    return State{settings_in(json, whole_name(folder)), json.at("edited")};
  });
}

Run read_run(const fs::path& run_folder) {
  const fs::path whole = whole_name(run_folder);
  return read_json(run_folder / run_file, "cagtp-run", [&](const Json& json) {
    Run run{parse<int>(whole.filename().string()).value_or(0),
            json.at("name"),
            json.at("finished"),
            settings_in(json, whole.parent_path().parent_path()),
            fs::path{json.at("model").get<std::string>()}.filename(),
            json.at("model_parameter"),
            json.at("applied"),
            json.at("split_in_words"),
            json.at("metrics")};
    run.settings.device = json.at("device");
    run.settings.mode = json.at("mode");
    return run;
  });
}

trace::Settings repeat_of(const fs::path& run_folder) {
  const Run run = read_run(run_folder);
  const fs::path whole = whole_name(run_folder);
  trace::Settings settings = run.settings;
  settings.input = read_state(whole.parent_path().parent_path()).settings.input;
  if (is_there(whole / labels_file)) {
    settings.labels = whole / labels_file;
    settings.test = settings.split = "";
  }
  if (run.applied) {
    settings.parameters[run.model_parameter] = whole / run.model;
  }
  return settings;
}

Project::Project(const fs::path& folder) : folder_{whole_name(folder)}, state_{read_state(folder)} {
  lock();
  // A project that may only be read keeps its leftovers.
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder_, ignored}) {
    if (const std::string name = entry.path().filename();
        name.starts_with(".cagtp-") && name.ends_with(".part")) {
      fs::remove(entry.path(), ignored);
    }
  }
  for (const auto& entry : fs::directory_iterator{folder_ / runs_folder, ignored}) {
    const int number = parse<int>(entry.path().filename().string()).value_or(0);
    if (number <= 0 || number == INT32_MAX || !entry.is_directory(ignored)) {
      continue;
    }
    if (!is_run(entry.path())) {
      fs::remove_all(entry.path(), ignored);
      continue;
    }
    last_run_ = std::max(last_run_, number);
    try {
      runs_.push_back(read_run(entry.path()));
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }
  std::ranges::sort(runs_, {}, &Run::number);
}

Project::Project(const fs::path& folder, const State& state)
    : folder_{whole_name(folder)}, state_{state} {
  at_folder(folder_, [&] {
    make_whole(folder_, [&](const fs::path& part) { write_state(part, folder_, state); });
  });
  lock();
}

void Project::lock() {
  lock_ = Descriptor{::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  // A file system that has no locks gives another error, and is used all the same.
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError{
        fmt::format("The project {} is open in another window. Close it there.", folder_.string())};
  }
}

fs::path Project::folder_of(int run) const { return folder_ / runs_folder / std::to_string(run); }

void Project::set_state(const State& state) {
  if (state != state_) {
    at_folder(folder_, [&] { write_state(folder_, folder_, state); });
    state_ = state;
  }
}

int Project::begin_run() {
  at_folder(folder_, [&] { fs::create_directories(folder_of(last_run_ + 1)); });
  return ++last_run_;
}

void Project::finish_run(const Run& run) {
  at_folder(folder_, [&] { write_run(folder_of(run.number), folder_, run); });
  runs_.push_back(run);
}

void Project::remove_run(int number) {
  at_folder(folder_, [&] {
    const bool finished = fs::remove(folder_of(number) / run_file);
    std::erase_if(runs_, [&](const Run& run) { return run.number == number; });
    fs::remove_all(folder_of(number));
    last_run_ -= !finished && number == last_run_ ? 1 : 0;
  });
}

void Project::copy_to(const fs::path& folder) const {
  const fs::path home = whole_name(folder);
  if (*home.lexically_relative(folder_).begin() != "..") {
    throw InputError{
        fmt::format("{} is within this project. Choose another place.", home.string())};
  }
  at_folder(home, [&] {
    make_whole(home, [&](const fs::path& part) {
      fs::copy(folder_, part, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
      write_state(part, home, state_);
      for (const Run& run : runs_) {
        write_run(part / runs_folder / std::to_string(run.number), home, run);
      }
    });
  });
}

}  // namespace cagtp::project
