#include "ui/model/controller.hpp"

#include <algorithm>
#include <utility>

#include "engine/data/file_kind.hpp"
#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

bool affectsReading(const trace::ExperimentInfo* experiment, const std::string& parameter) {
  const trace::ParameterInfo* declared = parameterOf(experiment, parameter);
  return declared != nullptr && declared->affects_reading;
}

}  // namespace

Controller::Controller(ServerOptions options, Session& session)
    : session_(session), local_(options), server_(std::move(options)) {
  connect(&server_, &Server::received, this, &Controller::receive);
  connect(&server_, &Server::lost, this, &Controller::lose);
}

void Controller::connectToServer(const trace::Settings& wanted) {
  choices_.beginWith(wanted);
  send(Verb::describe);
}

void Controller::setHost(ServerOptions options) {
  if (!releaseTraining()) {
    return;
  }
  options.source = source();
  server_.moveTo(std::move(options));
  pending_.clear();
  catalog_ = {};
  report_ = {};
  choices_.settings.device.clear();
  endActivity(true);
  send(Verb::describe);
  emit reportChanged();
  emit settingsChanged();
  emit progressed(tr("Starting cagtp serve") + (host().isEmpty() ? "" : tr(" on ") + host()), -1);
}

void Controller::useSource(const QString& path) {
  ServerOptions options = server_.options();
  options.source = path;
  server_.moveTo(std::move(options));
}

void Controller::setSource(const QString& path) {
  if (source().isEmpty()) {
    builtInExperiment_ = choices_.settings.experiment;
  }
  if (path != source()) {
    chooseExperiment({});
  }
  useSource(path);
  pending_.clear();
  catalog_ = {};
  endActivity(true);
  send(Verb::describe);
}

trace::Settings Controller::requested() const {
  trace::Settings settings = choices_.settings;
  if (!takesDataset()) {
    DatasetPaths{}.putInto(settings);
  } else if (const trace::ExperimentInfo* chosen = experiment()) {
    settings.test = chosen->takes_test ? settings.test : "";
    settings.split = chosen->takes_split ? settings.split : "";
    if (!ownLabels_.second.empty() && ownLabels_.first == DatasetPaths::of(choices_.settings)) {
      DatasetPaths{settings.input, ownLabels_.second}.putInto(settings);
    }
  }
  return settings;
}

void Controller::setOwnLabels(const DatasetPaths& dataset, const std::string& path) {
  ownLabels_ = {dataset, path};
}

bool Controller::stopWithConsent() {
  if (isTraining() && !releaseTraining()) {
    return false;
  }
  stop();
  return true;
}

bool Controller::releaseTraining() {
  if (trainingGuard_ && !trainingGuard_()) {
    // Whatever shows the choice that was not taken goes back.
    emit settingsChanged();
    return false;
  }
  forgetTraining();
  return true;
}

bool Controller::trains() const {
  constexpr auto model = trace::FileInfo::Role::model;
  return learns(experiment()) &&
         std::ranges::none_of(experiment()->parameters, [this](const trace::ParameterInfo& info) {
           return info.file.role == model && !parameter(info.name).empty();
         });
}

void Controller::take(const trace::Settings& settings) {
  choices_.datasets.prefer(settings.input);
  chooseExperiment(settings.experiment);
  const DatasetPaths kept = DatasetPaths::of(choices_.settings);
  choices_.settings = settings;
  if (!takesDataset()) {
    kept.putInto(choices_.settings);
  }
  choices_.suitDevice(catalog_);
}

void Controller::adopt(const trace::Settings& settings) {
  stop();
  take(settings);
  showDataset();
}

void Controller::adoptWork(trace::Settings settings) {
  choices_.giveUsualOpponent(catalog_, settings);
  choices_.chosen = true;
  adopt(settings);
}

void Controller::restore(const Choices& choices) {
  choices_.datasets = choices.datasets;
  choices_.composite = choices.composite;
  // Without a dataset of its own, an experiment carries that of the last one that had.
  DatasetPaths::of(choices.settings).putInto(choices_.settings);
  adopt(choices.settings);
  choices_.parameters = choices.parameters;
  choices_.chosen = choices.chosen;
  choices_.otherAgainst = choices.otherAgainst;
  emit settingsChanged();
}

void Controller::suggest(const std::string& experiment,
                         const std::optional<ParameterValues>& parameters) {
  if (choices_.chosen || activity() || experiment.empty() ||
      (experiment == choices_.settings.experiment &&
       parameters.value_or(choices_.settings.parameters) == choices_.settings.parameters)) {
    return;
  }
  chooseExperiment(experiment);
  choices_.settings.parameters = parameters.value_or(choices_.settings.parameters);
  showDataset();
}

const trace::ExperimentInfo* Controller::experiment() const {
  return experimentOf(catalog_, choices_.settings.experiment);
}

std::string Controller::parameter(const std::string& name) const {
  if (const auto given = choices_.settings.parameters.find(name);
      given != choices_.settings.parameters.end()) {
    return given->second;
  }
  const trace::ParameterInfo* declared = parameterOf(experiment(), name);
  return declared != nullptr ? declared->default_value : "";
}

bool Controller::applies(const trace::ParameterInfo& info) const {
  return ui::applies(info, experiment(), choices_.settings, choices_.datasets.kind());
}

std::vector<trace::ParameterInfo> Controller::parameters() const {
  return experiment() != nullptr ? experiment()->parameters : std::vector<trace::ParameterInfo>{};
}

std::string Controller::regionParameter() const {
  for (const trace::ParameterInfo& info : parameters()) {
    if (info.type == trace::ParameterInfo::Type::region && applies(info)) {
      return info.name;
    }
  }
  return {};
}

std::vector<const trace::DeviceInfo*> Controller::devices() const {
  return devicesOf(catalog_, choices_.settings.device);
}

bool Controller::hasGpu() const { return std::ranges::any_of(devices(), &trace::DeviceInfo::gpu); }

std::vector<trace::ModeInfo> Controller::modes() const {
  return modesOf(catalog_, choices_.settings);
}

std::optional<Controller::Verb> Controller::activity() const {
  const auto found = pending_.find(activeRequest_);
  return found == pending_.end() ? std::nullopt : std::optional{found->second.verb};
}

void Controller::setExperiment(const std::string& name) {
  if (name != choices_.settings.experiment && releaseTraining()) {
    choices_.chosen = true;
    chooseExperiment(name);
    showDataset();
  }
}

void Controller::chooseExperiment(const std::string& name) {
  // A single run of the earlier experiment would fill views that now describe another.
  if (activity() != Verb::loop) {
    stop();
  }
  refused_.reset();
  choices_.turnTo(catalog_, name);
}

void Controller::setDevice(const std::string& id) {
  choices_.settings.device = id;
  choices_.suitDevice(catalog_);
  apply();
}

void Controller::setMode(const std::string& mode) {
  choices_.setMode(mode);
  apply();
}

void Controller::setAgainst(const std::string& mode) {
  choices_.setAgainst(mode);
  apply();
}

void Controller::setCounters(bool on) {
  counters_ = on;
  emit settingsChanged();
}

void Controller::setParameter(const std::string& name, const std::optional<std::string>& value) {
  const std::string before = parameter(name);
  choices_.chosen = true;
  if (value) {
    choices_.settings.parameters[name] = *value;
  } else {
    choices_.settings.parameters.erase(name);
  }
  if (affectsReading(experiment(), name) && parameter(name) != before && !activity()) {
    session_.startAfresh(takesDataset());
    readDataset(refused_.value_or(DatasetPaths::of(choices_.settings)));
  } else {
    apply();
  }
}

void Controller::resetParameters() {
  const bool readsAnew = std::ranges::any_of(
      choices_.settings.parameters,
      [this](const auto& changed) { return affectsReading(experiment(), changed.first); });
  choices_.settings.parameters.clear();
  readsAnew && !activity() ? showDataset() : apply();
}

void Controller::setDataset(const DatasetPaths& paths) {
  if (releaseTraining()) {
    readDataset(paths);
  }
}

void Controller::readDataset(const DatasetPaths& paths) {
  const bool builtInScene = paths.input.empty() && choices_.datasets.kind() == DatasetKind::table;
  const bool accompanied = choices_.datasets.kind() == DatasetKind::matrix && !paths.labels.empty();
  const DatasetKind kind = data::expected_kind(
      paths.input, builtInScene || accompanied ? DatasetKind::scene : choices_.datasets.kind());
  const std::string learner = kind == DatasetKind::scene && !paths.labels.empty() && !activity()
                                  ? learnerAmong(catalog_, kind)
                                  : "";
  const bool moves =
      hasCatalog() && (!takes(experiment(), kind) ||
                       (!choices_.chosen && !learner.empty() && !learns(experiment())));
  if (moves) {
    const std::string reader =
        learner.empty() ? choices_.datasets.readerOf(catalog_, kind) : learner;
    if (reader.empty()) {
      emit noticed({trace::Notice::Level::error, "No experiment takes a " +
                                                     std::string{name_of(kind)} + ", which " +
                                                     paths.input + " holds. Open another file."});
      return;
    }
    chooseExperiment(reader);
  }
  refused_.reset();
  (kind == DatasetKind::matrix ? DatasetPaths{paths.input} : paths).putInto(choices_.settings);
  if (moves) {
    showDataset();
    return;
  }
  if (takesDataset() && activity() != Verb::loop) {
    send(Verb::preview);
  }
  apply();
}

void Controller::setDataset(const std::string& input, const std::string& labels) {
  DatasetPaths paths = input == choices_.settings.input && !labels.empty()
                           ? DatasetPaths::of(choices_.settings)
                           : DatasetPaths{input};
  paths.labels = labels;
  setDataset(paths);
}

void Controller::open(const QStringList& paths) {
  QStringList rest = paths;
  for (const trace::ParameterInfo& info : parameters()) {
    for (const QString& path : paths) {
      if (!info.file.ending.empty() && path.endsWith(text(info.file.ending), Qt::CaseInsensitive)) {
        setParameter(info.name, path.toStdString());
        rest.removeAll(path);
      }
    }
  }
  if (!rest.empty()) {
    setDataset(DatasetPaths::sort(rest));
  }
}

void Controller::setComposite(const trace::Composite& composite) {
  choices_.composite = composite;
  compositeDue_ = true;
  emit compositeChanged();
  if (activity()) {
    emit noticed({trace::Notice::Level::info, "The picture changes when the run has ended."});
  }
  sendComposite();
}

void Controller::start(Verb verb) {
  if (!hasCatalog()) {
    send(Verb::describe);
    return;
  }
  if (activity()) {
    return;
  }
  if (verb == Verb::synthesize) {
    session_.showLive();
    session_.pin(0);
  } else if (verb != Verb::measure) {
    session_.beginRequest(verb != Verb::step && settings().against != "none");
  }
  emit starting(verb);
  activeRequest_ = send(verb);
  training_.begin((verb == Verb::run || verb == Verb::loop) && trains() ? activeRequest_ : 0);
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

void Controller::save(const std::string& path) { send(Verb::save, {}, path); }

std::uint64_t Controller::send(Verb verb, const trace::Region& region, const std::string& path) {
  trace::Request request{++lastRequest_,     verb, choices_.settings, region,
                         choices_.composite, path, takesCounters()};
  if (!takesDataset()) {
    DatasetPaths{}.putInto(request.settings);
  }
  pending_[lastRequest_] = request;
  if (verb == Verb::preview) {
    forgetTraining();
  } else if (verb == Verb::loop || verb == Verb::set) {
    loop_.add(lastRequest_, request.settings);
  }
  // The dataset keeps these for the experiments that take them.
  request.settings = requested();
  lastFailure_.clear();
  server_.send(request, experiment() != nullptr ? *experiment() : trace::ExperimentInfo{});
  if (verb == Verb::describe && isBuilding()) {
    emit buildBegan();
  }
  return lastRequest_;
}

/// One at a time, so that a spin box held down does not queue a picture for every band.
void Controller::sendComposite() {
  if (isSettled() && takes(experiment(), DatasetKind::scene) &&
      choices_.datasets.kind() == DatasetKind::scene && std::exchange(compositeDue_, false)) {
    session_.pin(0);
    send(Verb::picture);
  }
}

void Controller::receive(const trace::Event& event) {
  // Requests are served in order, so the oldest that is open is the one being answered.
  if (const auto* image = std::get_if<trace::Image>(&event);
      image != nullptr && !pending_.empty()) {
    if (const auto& [id, request] = *pending_.begin();
        request.verb == Verb::draft || request.verb == Verb::refine) {
      emit drafted(id, *image);
      return;
    }
  }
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
    emit noticed(*notice);
  } else if (const auto* adopted = std::get_if<trace::Adopted>(&event)) {
    if (loop_.adopt(adopted->request)) {
      followLoopBack();
    }
  } else if (const auto* done = std::get_if<trace::Done>(&event)) {
    finish(*done);
  } else if (const auto* dataset = std::get_if<trace::Dataset>(&event);
             dataset != nullptr && dataset->kind != DatasetKind::none) {
    choices_.datasets.arrive(dataset->kind);
    // A loop reads a new dataset only as its next pass begins.
    if (activity() == Verb::loop && loop_.hasBegun() &&
        takes(experimentOf(catalog_, loop_.running().experiment), dataset->kind)) {
      acceptDataset(trace::Settings{loop_.running()});
    }
  } else if (const auto* table = std::get_if<trace::Table>(&event);
             table != nullptr && activity() == Verb::synthesize) {
    emit synthesized(text(table->title));
  }
}

void Controller::adoptCatalog(const trace::Catalog& catalog) {
  catalog_ = catalog;
  const bool first = !std::exchange(hadCatalog_, true);
  if (!source().isEmpty() && !catalog_.experiments.empty()) {
    choices_.suitOwnExperiment(catalog_, first);
  } else if (!builtInExperiment_.empty()) {
    chooseExperiment(std::exchange(builtInExperiment_, {}));
  }
  choices_.suitCatalog(catalog_, first);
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
  if (keeping_.erase(done.request) > 0) {
    sendComposite();
    emit kept(text(request.path), done.status, text(done.message));
    return;
  }
  const DatasetPaths paths = DatasetPaths::of(request.settings);
  if (request.verb == Verb::preview && done.status == Status::ok) {
    acceptDataset(request.settings);
  } else if (refused && request.verb == Verb::set) {
    if (loop_.refuse(done.request)) {
      followLoopBack();
    }
  } else if (refused && (request.verb == Verb::preview || request.verb == Verb::loop) &&
             paths == DatasetPaths::of(choices_.settings)) {
    restoreDataset();
    if (paths != choices_.datasets.accepted()) {
      refused_ = paths;
      // What is in view may be nothing, or the dataset of the experiment that was left.
      if (!session_.history().results().dataset || !choices_.datasets.isInView()) {
        showDataset();
      }
    }
  }
  training_.follow(request, done.status, experiment());
  if (done.status == Status::failed) {
    lastFailure_ = text(done.message) + ' ';
  }
  if (done.request == activeRequest_) {
    endActivity(done.status != Status::ok);
  }
  sendComposite();
  const bool saved = request.verb == Verb::save && done.status == Status::ok;
  emit answered(request.verb, done.status, text(saved ? request.path : done.message));
}

void Controller::lose(const QString& what, const QString& errorOutput) {
  pending_.clear();
  forgetTraining();
  // The dataset that was being read may be what ended the child.
  restoreDataset();
  endActivity(true);
  emit serverLost(lastFailure_ + what, errorOutput);
}

void Controller::acceptDataset(const trace::Settings& settings) {
  if (choices_.datasets.arrivedKind() == DatasetKind::scene) {
    // The preview has brought the usual picture, and another scene has other bands.
    choices_.composite = choices_.datasets.acceptedOf(DatasetKind::scene).input == settings.input
                             ? choices_.composite
                             : trace::Composite{};
    compositeDue_ = choices_.composite != trace::Composite{};
  }
  if (choices_.datasets.accept(DatasetPaths::of(settings),
                               experimentOf(catalog_, settings.experiment), experiment())) {
    session_.showLive();
    session_.startAfresh(takesDataset());
    emit settingsChanged();
  }
  emit datasetRead(settings);
}

void Controller::restoreDataset() {
  choices_.restoreDataset();
  emit settingsChanged();
}

/// The choices must name what the loop runs, or its results would pass for those of others.
void Controller::followLoopBack() {
  if (!stopping_) {
    take(trace::Settings{loop_.newest()});
    if (!takesDataset()) {
      choices_.restoreDataset();
    }
    session_.setCompares(settings().against != "none");
    emit settingsChanged();
  }
}

void Controller::apply() {
  if (activity() == Verb::loop && !stopping_) {
    session_.setCompares(settings().against != "none");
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
  loop_ = {};
  stopping_ = false;
  server_.stopAnswered();
  session_.endRequest(cutShort);
  emit activityChanged();
}

bool Controller::takesDataset() const {
  return experiment() != nullptr && experiment()->takes_dataset();
}

}  // namespace cagtp::ui
