#include "ui/model/controller.hpp"

#include <QRegularExpression>
#include <algorithm>
#include <tuple>
#include <utility>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

void defaultTo(std::string& field, const std::string& value) {
  if (field.empty()) {
    field = value;
  }
}

std::pair<std::string, std::string> datasetOf(const trace::Settings& settings) {
  return {settings.input, settings.labels};
}

/// The ending decides where it can. A .npy file may hold either kind.
std::string kindOfFile(const std::string& path, const std::string& otherwise) {
  static const QRegularExpression matrix{R"(\.(mtx|mm)(\.gz)?$)",
                                         QRegularExpression::CaseInsensitiveOption};
  if (matrix.match(text(path)).hasMatch()) {
    return "matrix";
  }
  return text(path).endsWith(".mat", Qt::CaseInsensitive) ? "scene" : otherwise;
}

}  // namespace

Controller::Controller(ServerOptions options, Session& session)
    : session_(session), server_(std::move(options)) {
  connect(&server_, &Server::received, this, &Controller::receive);
  connect(&server_, &Server::lost, this, &Controller::lose);
}

void Controller::connectToServer(const trace::Settings& wanted) {
  settings_ = wanted;
  defaultTo(settings_.mode, "queue");
  defaultTo(settings_.against, "fastest");
  send(Verb::describe);
}

const trace::ExperimentInfo* Controller::experiment() const {
  const auto& all = catalog_.experiments;
  const auto found = std::ranges::find(all, settings_.experiment, &trace::ExperimentInfo::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<const trace::DeviceInfo*> Controller::devices() const {
  std::vector<const trace::DeviceInfo*> members;
  for (const QString& part : text(settings_.device).split(',')) {
    const std::string id = part.startsWith("cpu:") ? "cpu" : part.toStdString();
    const auto found = std::ranges::find(catalog_.devices, id, &trace::DeviceInfo::id);
    if (found != catalog_.devices.end()) {
      members.push_back(&*found);
    }
  }
  return members;
}

std::vector<trace::ModeInfo> Controller::modes() const {
  if (!hasCatalog()) {
    return {};
  }
  const auto members = devices();
  const trace::DeviceInfo& device = members.empty() ? catalog_.devices.front() : *members.front();
  std::vector<trace::ModeInfo> all = device.modes;
  const auto library = std::ranges::find(all, libraryMode, &trace::ModeInfo::name);
  const trace::ExperimentInfo* chosen = experiment();
  if (library != all.end() && chosen != nullptr) {
    if (chosen->library.empty()) {
      library->unavailable = "No library does this experiment's work.";
    } else if (device.gpu) {
      library->summary = chosen->library;
    }
  }
  return all;
}

std::optional<Controller::Verb> Controller::activity() const {
  const auto found = pending_.find(activeRequest_);
  return found == pending_.end() ? std::nullopt : std::optional{found->second.verb};
}

void Controller::setExperiment(const std::string& name) {
  if (name != settings_.experiment) {
    chooseExperiment(name);
    showDataset();
  }
}

void Controller::chooseExperiment(const std::string& name) {
  // A single run of the earlier experiment would fill views that now describe another.
  if (activity() != Verb::loop) {
    stop();
  }
  parametersByExperiment_[settings_.experiment] = settings_.parameters;
  settings_.experiment = name;
  settings_.parameters = parametersByExperiment_[name];
  keepModesAvailable();
  if (const std::string kind = inputKind(name); !kind.empty()) {
    experimentByKind_[kind] = name;
    if (std::exchange(kind_, kind) != kind) {
      std::tie(settings_.input, settings_.labels) = acceptedByKind_[kind];
    }
  }
}

void Controller::setDevice(const std::string& id) {
  settings_.device = id;
  keepModesAvailable();
  apply();
}

void Controller::setMode(const std::string& mode) {
  settings_.mode = mode;
  apply();
}

void Controller::setAgainst(const std::string& mode) {
  settings_.against = mode;
  apply();
}

void Controller::setParameter(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    settings_.parameters[name] = *value;
  } else {
    settings_.parameters.erase(name);
  }
  apply();
}

void Controller::resetParameters() {
  settings_.parameters.clear();
  apply();
}

void Controller::setDataset(const std::string& input, const std::string& labels) {
  const std::string kind = kindOfFile(input, labels.empty() ? kind_ : "scene");
  const bool moves = hasCatalog() && inputKind(settings_.experiment) != kind;
  if (moves) {
    const std::string reader = readerOf(kind);
    if (reader.empty()) {
      emit noticed({trace::Notice::Level::error, "No experiment takes a " + kind + ", which " +
                                                     input + " holds. Open another file."});
      return;
    }
    chooseExperiment(reader);
  }
  settings_.input = input;
  settings_.labels = kind == "scene" ? labels : "";
  if (moves) {
    showDataset();
    return;
  }
  if (takesDataset() && activity() != Verb::loop) {
    send(Verb::preview);
  }
  apply();
}

void Controller::start(Verb verb) {
  if (!hasCatalog()) {
    connectToServer(trace::Settings{settings_});
    return;
  }
  if (activity()) {
    return;
  }
  if (verb != Verb::measure) {
    session_.beginRequest(verb != Verb::step && settings_.against != "none");
  }
  activeRequest_ = send(verb);
  emit activityChanged();
}

void Controller::stop() {
  if (activity() && !std::exchange(stopping_, true)) {
    session_.interrupt();
    send(Verb::stop);
    server_.expectStop();
    emit activityChanged();
  }
}

void Controller::readRegion(const trace::Region& region) { send(Verb::region, region); }

std::uint64_t Controller::send(Verb verb, const trace::Region& region) {
  trace::Request request{++lastRequest_, verb, settings_, region};
  if (!takesDataset()) {
    request.settings.input.clear();
    request.settings.labels.clear();
  }
  lastFailure_.clear();
  server_.send(request);
  pending_[lastRequest_] = std::move(request);
  return lastRequest_;
}

void Controller::receive(const trace::Event& event) {
  session_.addLive(event);
  if (const auto* catalog = std::get_if<trace::Catalog>(&event)) {
    adoptCatalog(*catalog);
  } else if (const auto* report = std::get_if<trace::DeviceReport>(&event)) {
    report_ = *report;
    emit reportChanged();
  } else if (const auto* progress = std::get_if<trace::Progress>(&event)) {
    emit progressed(text(progress->text), progress->fraction);
  } else if (const auto* begin = std::get_if<trace::RunBegin>(&event)) {
    emit progressed(tr("Tracing %1 in mode %2").arg(text(begin->experiment), text(begin->mode)),
                    -1);
  } else if (const auto* notice = std::get_if<trace::Notice>(&event)) {
    // A loop reads a new dataset only as its next pass begins, and goes back if that fails.
    if (notice->level == trace::Notice::Level::error && activity() == Verb::loop) {
      restoreDataset();
    }
    emit noticed(*notice);
  } else if (std::holds_alternative<trace::Dataset>(event) && activity() == Verb::loop) {
    acceptDataset(datasetOf(settings_));
  } else if (const auto* done = std::get_if<trace::Done>(&event)) {
    finish(*done);
  }
}

void Controller::adoptCatalog(const trace::Catalog& catalog) {
  catalog_ = catalog;
  if (hasCatalog()) {
    defaultTo(settings_.device, catalog_.devices.front().id);
  }
  kind_ = kindOfFile(settings_.input, "scene");
  defaultTo(settings_.experiment, readerOf(kind_));
  defaultTo(settings_.experiment, "kmeans");
  if (takesDataset()) {
    kind_ = inputKind(settings_.experiment);
    experimentByKind_[kind_] = settings_.experiment;
  }
  emit catalogChanged();
  showDataset();
}

void Controller::finish(const trace::Done& done) {
  const auto node = pending_.extract(done.request);
  if (node.empty()) {
    return;
  }
  const trace::Request& request = node.mapped();
  const bool refused = done.status == Status::bad_input || done.status == Status::failed;
  if (request.verb == Verb::preview && done.status == Status::ok) {
    // The user may have moved on to the other kind while the file was being read.
    if (const std::string kind = inputKind(request.settings.experiment); kind != kind_) {
      acceptedByKind_[kind] = datasetOf(request.settings);
      shownKind_ = kind;
    } else {
      acceptDataset(datasetOf(request.settings));
    }
  } else if (refused && (request.verb == Verb::preview || request.verb == Verb::loop) &&
             datasetOf(request.settings) == datasetOf(settings_)) {
    restoreDataset();
    // What is in view may be nothing, or the dataset of the experiment that was left.
    if ((!session_.history().results().dataset || shownKind_ != kind_) &&
        datasetOf(request.settings) != acceptedByKind_[kind_]) {
      showDataset();
    }
  }
  if (done.status == Status::failed) {
    lastFailure_ = text(done.message) + ' ';
  }
  if (done.request == activeRequest_) {
    endActivity(done.status != Status::ok);
  }
  emit answered(request.verb, done.status, text(done.message));
}

void Controller::lose(const QString& what, const QString& errorOutput) {
  pending_.clear();
  // The dataset that was being read may be what ended the child.
  restoreDataset();
  endActivity(true);
  emit serverLost(lastFailure_ + what, errorOutput);
}

void Controller::acceptDataset(const std::pair<std::string, std::string>& dataset) {
  shownKind_ = kind_;
  if (std::exchange(acceptedByKind_[kind_], dataset) != dataset) {
    session_.showLive();
    session_.startAfresh(takesDataset());
  }
}

void Controller::restoreDataset() {
  std::tie(settings_.input, settings_.labels) = acceptedByKind_[kind_];
  emit settingsChanged();
}

void Controller::apply() {
  if (activity() == Verb::loop && !stopping_) {
    session_.setCompares(settings_.against != "none");
    session_.interrupt();
    send(Verb::set);
  }
  emit settingsChanged();
}

void Controller::showDataset() {
  session_.startAfresh(takesDataset());
  if (takesDataset() && (activity() != Verb::loop || stopping_)) {
    send(Verb::preview);
  }
  apply();
}

void Controller::endActivity(bool cutShort) {
  activeRequest_ = 0;
  stopping_ = false;
  server_.stopAnswered();
  session_.endRequest(cutShort);
  emit activityChanged();
}

void Controller::keepModesAvailable() {
  for (const trace::ModeInfo& mode : modes()) {
    if (!mode.unavailable.empty() && mode.name == settings_.mode) {
      settings_.mode = "queue";
    }
    if (!mode.unavailable.empty() && mode.name == settings_.against) {
      settings_.against = "fastest";
    }
  }
}

std::string Controller::inputKind(const std::string& experiment) const {
  const auto& all = catalog_.experiments;
  const auto found = std::ranges::find(all, experiment, &trace::ExperimentInfo::name);
  return found == all.end() ? "" : found->input_kind;
}

/// The experiment that last took this kind of dataset, or else the first that can. Empty if none.
std::string Controller::readerOf(const std::string& kind) const {
  if (const auto latest = experimentByKind_.find(kind); latest != experimentByKind_.end()) {
    return latest->second;
  }
  const auto& all = catalog_.experiments;
  const auto found = std::ranges::find(all, kind, &trace::ExperimentInfo::input_kind);
  return found == all.end() ? "" : found->name;
}

bool Controller::takesDataset() const { return !inputKind(settings_.experiment).empty(); }

}  // namespace cagtp::ui
