#include "ui/link/downloads.hpp"

#include <QObject>
#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/data/companions.hpp"
#include "engine/data/saved_files.hpp"
#include "engine/trace/protocol/link.hpp"
#include "ui/link/outbox.hpp"

namespace cagtp::ui {
namespace {

bool unmark(std::string& path) {
  const bool marked = path.starts_with(onHostMark);
  path.erase(0, marked ? onHostMark.size() : 0);
  return marked;
}

/// The host may share this machine's files, so a path there counts as the same path here.
OutputPlan planBeside(trace::Settings settings, const trace::ExperimentInfo& experiment) {
  for (std::string* path : {&settings.input, &settings.labels, &settings.test, &settings.split}) {
    unmark(*path);
  }
  for (auto& [name, value] : settings.parameters) {
    unmark(value);
  }
  return OutputPlan{data::files_read_by(settings, experiment)};
}

}  // namespace

void Downloads::expect(trace::Request& request, const trace::ExperimentInfo& experiment) {
  if (request.verb != trace::Request::Verb::save) {
    return;
  }
  const trace::FileInfo* output = experiment.output_for(request.path);
  const auto companions = output != nullptr ? output->companions : std::vector<std::string>{};
  OutputPlan plan = planBeside(request.settings, experiment);
  if (unmark(request.path)) {
    // The host checks the rest, but knows only its copies of the files that it was sent.
    for (const auto& file : data::files_written_for(request.path, companions)) {
      plan.check_not_an_input(file);
    }
    return;
  }
  const std::filesystem::path path = std::filesystem::absolute(request.path);
  downloads_[request.id] = {.path = path, .planned = data::plan_save(plan, path, companions)};
  request.path = std::string{trace::link::fetch} + path.filename().string();
}

void Downloads::add(const trace::FilePiece& piece) {
  const auto found = downloads_.find(piece.request);
  if (found == downloads_.end() || !found->second.problem.empty()) {
    return;
  }
  Download& download = found->second;
  const auto path = std::ranges::find(download.planned, piece.name,
                                      [](const auto& file) { return file.filename().string(); });
  if (path == download.planned.end()) {
    download.problem =
        QObject::tr("The host sent %1, which does not belong to %2. Nothing was saved.")
            .arg(QString::fromStdString(piece.name),
                 QString::fromStdString(download.path.filename()))
            .toStdString();
    return;
  }
  try {
    download.files.try_emplace(*path, *path)
        .first->second.write(
            {reinterpret_cast<const char*>(piece.bytes.data()), piece.bytes.size()});
  } catch (const Error& error) {
    download.problem = error.what();
  }
}

void Downloads::finish(trace::Done& done) {
  auto node = downloads_.extract(done.request);
  if (node.empty() || done.status != trace::Done::Status::ok) {
    return;
  }
  Download& download = node.mapped();
  try {
    if (!download.problem.empty()) {
      throw Error{download.problem};
    }
    for (auto& [path, file] : download.files) {
      file.commit();
    }
    for (const auto& path : download.planned) {
      if (path != download.path && !download.files.contains(path)) {
        remove_stale(path);
      }
    }
  } catch (const Error& error) {
    done = {done.request, trace::Done::Status::failed, error.what()};
  }
}

}  // namespace cagtp::ui
