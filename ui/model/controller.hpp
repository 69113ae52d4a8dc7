#pragma once

#include <QObject>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/trace/protocol/requests.hpp"
#include "ui/link/server.hpp"
#include "ui/model/choices.hpp"
#include "ui/model/loop_settings.hpp"
#include "ui/model/session.hpp"
#include "ui/model/unsaved_training.hpp"

namespace cagtp::ui {

/// Turns the user's choices into requests, and follows the answers.
class Controller : public QObject {
  Q_OBJECT

 public:
  using Verb = trace::Request::Verb;
  using Status = trace::Done::Status;

  Controller(ServerOptions options, Session& session);

  /// Asks for the catalog. What `wanted` leaves empty takes its default.
  void connectToServer(const trace::Settings& wanted = {});

  /// Before `connectToServer`: the server to begin with, if not this computer's.
  void useServer(ServerOptions options) { server_.moveTo(std::move(options)); }
  /// Moves to the `cagtp serve` of these options, and to its best device.
  void setHost(ServerOptions options);
  void setThisComputer() { setHost(local_); }
  /// Builds a user's experiment, here or on the host, and serves it in place of the built-in ones.
  /// An empty path goes back to those. The device and the parameters stay where they can.
  void setSource(const QString& path);
  /// The same, before `connectToServer`.
  void useSource(const QString& path);
  [[nodiscard]] const QString& source() const { return server_.options().source; }
  /// Whether that file is being built.
  [[nodiscard]] bool isBuilding() const {
    return !source().isEmpty() && !hasCatalog() && !isSettled();
  }
  /// Empty for this computer.
  [[nodiscard]] const QString& host() const { return server_.options().host; }

  [[nodiscard]] const trace::Catalog& catalog() const { return catalog_; }
  [[nodiscard]] bool hasCatalog() const { return !catalog_.devices.empty(); }
  /// Its parameters are only those that the user changed.
  [[nodiscard]] const trace::Settings& settings() const { return choices_.settings; }
  /// The same, less the files that the chosen experiment has no use for, and with own labels.
  [[nodiscard]] trace::Settings requested() const;
  /// The chosen experiment, or null.
  [[nodiscard]] const trace::ExperimentInfo* experiment() const;
  /// The user's value, or else the default. Empty if the experiment has no such parameter.
  [[nodiscard]] std::string parameter(const std::string& name) const;
  /// The declarations of the chosen experiment.
  [[nodiscard]] std::vector<trace::ParameterInfo> parameters() const;
  /// Whether it has an effect under the present choices.
  [[nodiscard]] bool applies(const trace::ParameterInfo& info) const;
  /// The parameter that keeps the run to a rectangle of the scene; empty if none applies.
  [[nodiscard]] std::string regionParameter() const;
  [[nodiscard]] DatasetKind datasetKind() const { return choices_.datasets.kind(); }
  [[nodiscard]] const trace::Composite& composite() const { return choices_.composite; }
  /// The catalog's entries for the chosen device, or for each member of a group.
  [[nodiscard]] std::vector<const trace::DeviceInfo*> devices() const;
  /// Those of the device, less what the chosen experiment lacks.
  [[nodiscard]] std::vector<trace::ModeInfo> modes() const;
  /// Whether Run and Step add hardware counters, which only a GPU has.
  [[nodiscard]] bool takesCounters() const { return counters_ && hasGpu(); }
  [[nodiscard]] bool hasGpu() const;
  [[nodiscard]] const trace::DeviceReport& report() const { return report_; }
  [[nodiscard]] qint64 serverProcessId() const { return server_.processId(); }

  /// Run, loop, step, measure or synthesize, while one is being served.
  [[nodiscard]] std::optional<Verb> activity() const;
  [[nodiscard]] bool isStopping() const { return stopping_; }
  /// Whether every request has been answered.
  [[nodiscard]] bool isSettled() const { return pending_.empty(); }
  [[nodiscard]] bool isPending(std::uint64_t request) const { return pending_.contains(request); }
  /// Whether the user has chosen an experiment or a parameter since the window started.
  [[nodiscard]] bool isChosen() const { return choices_.chosen; }
  /// Whether a run would train a model. Applying a saved one is no training.
  [[nodiscard]] bool trains() const;
  [[nodiscard]] bool isTraining() const { return training_.isOf(activeRequest_); }

  /// Whether a model is being trained, or has been and is not saved. Only the child holds it, so
  /// another experiment or dataset, or the end of the window, would lose it.
  [[nodiscard]] bool hasUnsavedTraining() const { return training_.hasModel() || isTraining(); }
  /// `guard` is asked before whatever would lose such a training, and returns whether it may go on.
  void setTrainingGuard(std::function<bool()> guard) { trainingGuard_ = std::move(guard); }
  /// Asks the guard. True if the training may be lost, and then it no longer counts.
  bool releaseTraining();
  /// The same without asking.
  void forgetTraining() { training_ = {}; }

  /// Stops what runs, and takes all of these choices at once.
  void adopt(const trace::Settings& settings);
  /// The same for the user's own work, whose experiment gets its usual opponent.
  void adoptWork(trace::Settings settings);
  [[nodiscard]] Choices choices() const { return choices_; }
  /// Stops what runs, and goes back to them.
  void restore(const Choices& choices);
  /// Turns to an experiment on the user's behalf, unless they have chosen for themselves.
  void suggest(const std::string& experiment,
               const std::optional<ParameterValues>& parameters = {});
  void setExperiment(const std::string& name);
  void setDevice(const std::string& id);
  void setMode(const std::string& mode);
  void setAgainst(const std::string& mode);
  void setCounters(bool on);
  /// No value gives the parameter its default again.
  void setParameter(const std::string& name, const std::optional<std::string>& value);
  void resetParameters();
  /// An empty `input` is the built-in dataset. Files that are refused leave the earlier ones.
  /// If the chosen experiment takes no such dataset, one that does is chosen.
  void setDataset(const DatasetPaths& paths);
  /// Keeps the test table and the split if `input` is the one in use.
  void setDataset(const std::string& input, const std::string& labels);
  /// A dataset and what goes with it, or a model for the chosen experiment.
  void open(const QStringList& paths);
  /// While that dataset is in use, requests get this file in place of its labels, test map and
  /// mask. An empty path ends that.
  void setOwnLabels(const DatasetPaths& dataset, const std::string& path);
  /// The picture follows as soon as nothing runs.
  void setComposite(const trace::Composite& composite);

  void start(Verb verb);
  void stop();
  /// The same, but asks the guard if that would end a training. False if it goes on.
  bool stopWithConsent();
  /// `draft` or `refine`. Returns the request's number.
  std::uint64_t draft(Verb verb, const trace::Region& region) { return send(verb, region); }
  void readRegion(const trace::Region& region);
  /// Writes the newest result. The answer's message is the path, unless it fails.
  void save(const std::string& path);
  /// The same on the window's own account: the answer is `kept`.
  void keep(const std::string& path) { keeping_.insert(send(Verb::save, {}, path)); }

 signals:
  /// The request is about to be sent.
  void starting(cagtp::trace::Request::Verb verb);
  void buildBegan();
  void datasetRead(const cagtp::trace::Settings& settings);
  void compositeChanged();
  void drafted(std::uint64_t request, const cagtp::trace::Image& image);
  void kept(const QString& path, cagtp::trace::Done::Status status, const QString& message);
  void catalogChanged();
  void settingsChanged();
  void activityChanged();
  void reportChanged();
  void progressed(const QString& text, double fraction);
  void noticed(const cagtp::trace::Notice& notice);
  void answered(cagtp::trace::Request::Verb verb, cagtp::trace::Done::Status status,
                const QString& message);
  /// A table of the synthesis has arrived.
  void synthesized(const QString& title);
  void serverLost(const QString& what, const QString& errorOutput);

 private:
  std::uint64_t send(Verb verb, const trace::Region& region = {}, const std::string& path = {});
  void readDataset(const DatasetPaths& paths);
  void sendComposite();
  void receive(const trace::Event& event);
  void adoptCatalog(const trace::Catalog& catalog);
  void finish(const trace::Done& done);
  void lose(const QString& what, const QString& errorOutput);
  void acceptDataset(const trace::Settings& settings);
  void restoreDataset();
  void take(const trace::Settings& settings);
  void followLoopBack();
  void apply();
  void showDataset();
  void endActivity(bool cutShort);
  void chooseExperiment(const std::string& name);
  [[nodiscard]] bool takesDataset() const;

  Session& session_;
  ServerOptions local_;
  Server server_;
  trace::Catalog catalog_;
  trace::DeviceReport report_;
  Choices choices_;
  std::optional<DatasetPaths> refused_;  // another label column or variable may yet open it
  bool compositeDue_ = false;
  std::map<std::uint64_t, trace::Request> pending_;
  std::set<std::uint64_t> keeping_;
  LoopSettings loop_;
  std::pair<DatasetPaths, std::string> ownLabels_;
  std::uint64_t lastRequest_ = 0;
  std::uint64_t activeRequest_ = 0;
  std::function<bool()> trainingGuard_;
  UnsavedTraining training_;
  bool counters_ = false;
  bool stopping_ = false;
  bool hadCatalog_ = false;
  std::string builtInExperiment_;  // the choice before a user's own
  QString lastFailure_;            // the child exits after a device fault, and this says why
};

}  // namespace cagtp::ui
