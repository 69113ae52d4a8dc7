#include "ui/model/controller.hpp"

#include <algorithm>
#include <utility>

#include "engine/data/file_kind.hpp"
#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

void defaultTo(std::string& field, const std::string& value) {
  if (field.empty()) {
    field = value;
  }
}

bool affectsReading(const trace::ExperimentInfo* experiment, const std::string& parameter) {
  const trace::ParameterInfo* declared = parameterOf(experiment, parameter);
  return declared != nullptr && declared->affects_reading;
}

/// Whether a comparison, which repeats the run, would take too long to be the default.
bool runsLong(const trace::ExperimentInfo* experiment) {
  return experiment != nullptr && experiment->long_runs;
}

}  // namespace

Controller::Controller(ServerOptions options, Session& session)
    : session_(session), local_(options), server_(std::move(options)) {
  connect(&server_, &Server::received, this, &Controller::receive);
  connect(&server_, &Server::lost, this, &Controller::lose);
}

void Controller::connectToServer(const trace::Settings& wanted) {
  settings_ = wanted;
  chosen_ = !wanted.experiment.empty() || !wanted.parameters.empty();
  defaultTo(settings_.mode, "device-queue");
  otherAgainst_ = wanted.against.empty() ? "none" : wanted.against;
  defaultTo(settings_.against, "fastest");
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
  settings_.device.clear();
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
    builtInExperiment_ = settings_.experiment;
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

/// Takes the one experiment of a user's file, whose name and parameters an edit may have changed.
void Controller::suitSource() {
  if (source().isEmpty() || catalog_.experiments.empty()) {
    if (!builtInExperiment_.empty()) {
      chooseExperiment(std::exchange(builtInExperiment_, {}));
    }
    return;
  }
  settings_.experiment = catalog_.experiments.front().name;
  // Before the first catalog they come from the command line, where a wrong name is an error.
  std::erase_if(settings_.parameters, [this](const auto& given) {
    return hadCatalog_ && parameterOf(experiment(), given.first) == nullptr;
  });
  if (hadCatalog_ && dataset_.turnTo(experiment())) {
    dataset_.accepted().putInto(settings_);
  }
  if (settings_.device.starts_with("cuda") && devices().empty()) {
    settings_.device.clear();
  }
}

trace::Settings Controller::requested() const {
  trace::Settings settings = settings_;
  if (!takesDataset()) {
    DatasetPaths{}.putInto(settings);
  } else if (const trace::ExperimentInfo* chosen = experiment()) {
    settings.test = chosen->takes_test ? settings.test : "";
    settings.split = chosen->takes_split ? settings.split : "";
    if (!ownLabels_.second.empty() && ownLabels_.first == DatasetPaths::of(settings_)) {
      DatasetPaths{settings.input, ownLabels_.second}.putInto(settings);
    }
  }
  return settings;
}

void Controller::setOwnLabels(const DatasetPaths& dataset, const std::string& path) {
  ownLabels_ = {dataset, path};
}

bool Controller::isTraining() const {
  return trainingRequest_ != 0 && trainingRequest_ == activeRequest_;
}

bool Controller::hasUnsavedTraining() const { return trained_ || isTraining(); }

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

void Controller::forgetTraining() {
  trainingRequest_ = 0;
  trained_ = false;
}

bool Controller::trains() const {
  constexpr auto model = trace::FileInfo::Role::model;
  return learns(experiment()) &&
         std::ranges::none_of(experiment()->parameters, [this](const trace::ParameterInfo& info) {
           return info.file.role == model && !parameter(info.name).empty();
         });
}

void Controller::followTraining(const trace::Request& request, Status status) {
  if (request.id == trainingRequest_) {
    trained_ = trained_ || status == Status::ok ||
               (status == Status::stopped && request.verb == Verb::loop);
  } else if (request.verb == Verb::save && status == Status::ok && experiment() != nullptr) {
    const trace::FileInfo* output = experiment()->output_for(request.path);
    trained_ = trained_ && (output == nullptr || output->role != trace::FileInfo::Role::model);
  }
}

void Controller::take(const trace::Settings& settings) {
  dataset_.prefer(settings.input);
  chooseExperiment(settings.experiment);
  const DatasetPaths kept = DatasetPaths::of(settings_);
  settings_ = settings;
  if (!takesDataset()) {
    kept.putInto(settings_);
  }
  suitDevice();
}

void Controller::adopt(const trace::Settings& settings) {
  stop();
  take(settings);
  showDataset();
}

void Controller::adoptWork(trace::Settings settings) {
  if (runsLong(experiment()) != runsLong(experimentOf(catalog_, settings.experiment))) {
    settings.against = otherAgainst_;
  }
  chosen_ = true;
  adopt(settings);
}

Controller::Choices Controller::choices() const {
  return {settings_, parametersByExperiment_, dataset_, otherAgainst_, composite_, chosen_};
}

void Controller::restore(const Choices& choices) {
  dataset_ = choices.datasets;
  composite_ = choices.composite;
  // Without a dataset of its own, an experiment carries that of the last one that had.
  DatasetPaths::of(choices.settings).putInto(settings_);
  adopt(choices.settings);
  parametersByExperiment_ = choices.parameters;
  chosen_ = choices.chosen;
  otherAgainst_ = choices.otherAgainst;
  emit settingsChanged();
}

void Controller::suggest(const std::string& experiment,
                         const std::optional<ParameterValues>& parameters) {
  if (chosen_ || activity() || experiment.empty() ||
      (experiment == settings_.experiment &&
       parameters.value_or(settings_.parameters) == settings_.parameters)) {
    return;
  }
  chooseExperiment(experiment);
  settings_.parameters = parameters.value_or(settings_.parameters);
  showDataset();
}

const trace::ExperimentInfo* Controller::experiment() const {
  return experimentOf(catalog_, settings_.experiment);
}

std::string Controller::parameter(const std::string& name) const {
  if (const auto given = settings_.parameters.find(name); given != settings_.parameters.end()) {
    return given->second;
  }
  const trace::ParameterInfo* declared = parameterOf(experiment(), name);
  return declared != nullptr ? declared->default_value : "";
}

bool Controller::applies(const trace::ParameterInfo& info) const {
  return ui::applies(info, experiment(), settings_, dataset_.kind());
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
  return devicesOf(catalog_, settings_.device);
}

bool Controller::hasGpu() const { return std::ranges::any_of(devices(), &trace::DeviceInfo::gpu); }

std::vector<trace::ModeInfo> Controller::modes() const { return modesOf(catalog_, settings_); }

std::optional<Controller::Verb> Controller::activity() const {
  const auto found = pending_.find(activeRequest_);
  return found == pending_.end() ? std::nullopt : std::optional{found->second.verb};
}

void Controller::setExperiment(const std::string& name) {
  if (name != settings_.experiment && releaseTraining()) {
    chosen_ = true;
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
  if (runsLong(experiment()) != runsLong(experimentOf(catalog_, name))) {
    std::swap(settings_.against, otherAgainst_);
  }
  refused_.reset();
  settings_.experiment = name;
  settings_.parameters = parametersByExperiment_[name];
  suitDevice();
  if (dataset_.turnTo(experiment())) {
    dataset_.accepted().putInto(settings_);
  }
}

void Controller::setDevice(const std::string& id) {
  settings_.device = id;
  suitDevice();
  apply();
}

void Controller::setMode(const std::string& mode) {
  if (mode == settings_.against) {
    settings_.against = settings_.mode;
  }
  settings_.mode = mode;
  apply();
}

void Controller::setAgainst(const std::string& mode) {
  settings_.against = mode == settings_.mode ? settings_.against : mode;
  apply();
}

void Controller::setCounters(bool on) {
  counters_ = on;
  emit settingsChanged();
}

void Controller::setParameter(const std::string& name, const std::optional<std::string>& value) {
  const std::string before = parameter(name);
  chosen_ = true;
  if (value) {
    settings_.parameters[name] = *value;
  } else {
    settings_.parameters.erase(name);
  }
  if (affectsReading(experiment(), name) && parameter(name) != before && !activity()) {
    session_.startAfresh(takesDataset());
    readDataset(refused_.value_or(DatasetPaths::of(settings_)));
  } else {
    apply();
  }
}

void Controller::resetParameters() {
  const bool readsAnew = std::ranges::any_of(settings_.parameters, [this](const auto& changed) {
    return affectsReading(experiment(), changed.first);
  });
  settings_.parameters.clear();
  readsAnew && !activity() ? showDataset() : apply();
}

void Controller::setDataset(const DatasetPaths& paths) {
  if (releaseTraining()) {
    readDataset(paths);
  }
}

void Controller::readDataset(const DatasetPaths& paths) {
  const bool builtInScene = paths.input.empty() && dataset_.kind() == DatasetKind::table;
  const bool accompanied = dataset_.kind() == DatasetKind::matrix && !paths.labels.empty();
  const DatasetKind kind = data::expected_kind(
      paths.input, builtInScene || accompanied ? DatasetKind::scene : dataset_.kind());
  const std::string learner = kind == DatasetKind::scene && !paths.labels.empty() && !activity()
                                  ? learnerAmong(catalog_, kind)
                                  : "";
  const bool moves = hasCatalog() && (!takes(experiment(), kind) ||
                                      (!chosen_ && !learner.empty() && !learns(experiment())));
  if (moves) {
    const std::string reader = learner.empty() ? dataset_.readerOf(catalog_, kind) : learner;
    if (reader.empty()) {
      emit noticed({trace::Notice::Level::error, "No experiment takes a " +
                                                     std::string{name_of(kind)} + ", which " +
                                                     paths.input + " holds. Open another file."});
      return;
    }
    chooseExperiment(reader);
  }
  refused_.reset();
  (kind == DatasetKind::matrix ? DatasetPaths{paths.input} : paths).putInto(settings_);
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
  DatasetPaths paths = input == settings_.input && !labels.empty() ? DatasetPaths::of(settings_)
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
  composite_ = composite;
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
    session_.beginRequest(verb != Verb::step && settings_.against != "none");
  }
  emit starting(verb);
  activeRequest_ = send(verb);
  trainingRequest_ = (verb == Verb::run || verb == Verb::loop) && trains() ? activeRequest_ : 0;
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
  trace::Request request{++lastRequest_, verb, settings_,      region,
                         composite_,     path, takesCounters()};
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
      dataset_.kind() == DatasetKind::scene && std::exchange(compositeDue_, false)) {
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
    dataset_.arrive(dataset->kind);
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
  suitSource();
  const bool first = !std::exchange(hadCatalog_, true);
  if (hasCatalog()) {
    defaultTo(settings_.device, catalog_.devices.front().id);
  }
  dataset_.expect(settings_.input);
  if (const std::string learner = learnerAmong(catalog_, DatasetKind::scene);
      dataset_.kind() == DatasetKind::scene && !settings_.labels.empty() &&
      std::ranges::all_of(settings_.parameters, [&](const auto& given) {
        return parameterOf(experimentOf(catalog_, learner), given.first) != nullptr;
      })) {
    defaultTo(settings_.experiment, learner);
  }
  defaultTo(settings_.experiment, dataset_.readerOf(catalog_, dataset_.kind()));
  if (!catalog_.experiments.empty()) {
    defaultTo(settings_.experiment, catalog_.experiments.front().name);
  }
  if (first && runsLong(experiment())) {
    std::swap(settings_.against, otherAgainst_);
  }
  dataset_.turnTo(experiment());
  if (!first) {
    suitDevice();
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
             paths == DatasetPaths::of(settings_)) {
    restoreDataset();
    if (paths != dataset_.accepted()) {
      refused_ = paths;
      // What is in view may be nothing, or the dataset of the experiment that was left.
      if (!session_.history().results().dataset || !dataset_.isInView()) {
        showDataset();
      }
    }
  }
  followTraining(request, done.status);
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
  if (dataset_.arrivedKind() == DatasetKind::scene) {
    // The preview has brought the usual picture, and another scene has other bands.
    composite_ = dataset_.acceptedOf(DatasetKind::scene).input == settings.input
                     ? composite_
                     : trace::Composite{};
    compositeDue_ = composite_ != trace::Composite{};
  }
  if (dataset_.accept(DatasetPaths::of(settings), experimentOf(catalog_, settings.experiment),
                      experiment())) {
    session_.showLive();
    session_.startAfresh(takesDataset());
    emit settingsChanged();
  }
  emit datasetRead(settings);
}

void Controller::restoreDataset() {
  dataset_.accepted().putInto(settings_);
  emit settingsChanged();
}

/// The choices must name what the loop runs, or its results would pass for those of others.
void Controller::followLoopBack() {
  if (!stopping_) {
    take(trace::Settings{loop_.newest()});
    if (!takesDataset()) {
      dataset_.accepted().putInto(settings_);
    }
    session_.setCompares(settings_.against != "none");
    emit settingsChanged();
  }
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
  loop_ = {};
  stopping_ = false;
  server_.stopAnswered();
  session_.endRequest(cutShort);
  emit activityChanged();
}

/// Takes the device's own defaults, and leaves modes that it lacks.
void Controller::suitDevice() {
  for (const trace::DeviceInfo* device : devices()) {
    for (const auto& [name, value] : device->defaults) {
      if (parameterOf(experiment(), name) != nullptr) {
        settings_.parameters.try_emplace(name, value);
      }
    }
  }
  for (const trace::ModeInfo& mode : modes()) {
    if (!mode.unavailable.empty() && mode.name == settings_.mode) {
      settings_.mode = "device-queue";
    }
    if (!mode.unavailable.empty() && mode.name == settings_.against) {
      settings_.against = "fastest";
    }
  }
}

bool Controller::takesDataset() const {
  return experiment() != nullptr && experiment()->takes_dataset();
}

}  // namespace cagtp::ui
