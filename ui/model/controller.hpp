#pragma once

#include <QObject>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/trace/protocol/requests.hpp"
#include "ui/link/server.hpp"
#include "ui/model/dataset_selection.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

/// The user's choices, and the requests that they lead to.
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
  /// Empty for this computer.
  [[nodiscard]] const QString& host() const { return server_.options().host; }

  [[nodiscard]] const trace::Catalog& catalog() const { return catalog_; }
  [[nodiscard]] bool hasCatalog() const { return !catalog_.devices.empty(); }
  /// Its parameters are only those that the user changed.
  [[nodiscard]] const trace::Settings& settings() const { return settings_; }
  /// The same, less the files that the chosen experiment has no use for.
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
  [[nodiscard]] DatasetKind datasetKind() const { return dataset_.kind(); }
  [[nodiscard]] const trace::Composite& composite() const { return composite_; }
  /// The catalog's entries for the chosen device, or for each member of a group.
  [[nodiscard]] std::vector<const trace::DeviceInfo*> devices() const;
  /// Those of the device, less what the chosen experiment lacks.
  [[nodiscard]] std::vector<trace::ModeInfo> modes() const;
  [[nodiscard]] const trace::DeviceReport& report() const { return report_; }
  [[nodiscard]] qint64 serverProcessId() const { return server_.processId(); }

  /// Run, loop, step, measure or synthesize, while one is being served.
  [[nodiscard]] std::optional<Verb> activity() const;
  [[nodiscard]] bool isStopping() const { return stopping_; }
  /// Whether every request has been answered.
  [[nodiscard]] bool isSettled() const { return pending_.empty(); }

  /// Whether a model is being trained, or has been and is not saved. Only the child holds it, so
  /// another experiment or dataset, or the end of the window, would lose it.
  [[nodiscard]] bool hasUnsavedTraining() const;
  /// `guard` is asked before such a training is lost, and returns whether it may be.
  void setTrainingGuard(std::function<bool()> guard) { trainingGuard_ = std::move(guard); }
  /// Asks the guard if there is such a training. True if there is none, or it may be lost.
  bool releaseTraining();
  /// The same without asking.
  void forgetTraining();

  /// Stops what runs, and takes all of these choices at once.
  void adopt(const trace::Settings& settings);
  void setExperiment(const std::string& name);
  void setDevice(const std::string& id);
  void setMode(const std::string& mode);
  void setAgainst(const std::string& mode);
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
  /// The picture follows as soon as nothing runs.
  void setComposite(const trace::Composite& composite);

  void start(Verb verb);
  void stop();
  void readRegion(const trace::Region& region);
  /// Writes the newest result. The answer's message is the path, unless it fails.
  void save(const std::string& path);

 signals:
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
  void followTraining(const trace::Request& request, Status status);
  [[nodiscard]] bool trains() const;
  void sendComposite();
  void receive(const trace::Event& event);
  void adoptCatalog(const trace::Catalog& catalog);
  void finish(const trace::Done& done);
  void lose(const QString& what, const QString& errorOutput);
  void acceptDataset(const trace::Settings& settings);
  void restoreDataset();
  void apply();
  void showDataset();
  void endActivity(bool cutShort);
  void suitDevice();
  void chooseExperiment(const std::string& name);
  [[nodiscard]] bool takesDataset() const;

  Session& session_;
  ServerOptions local_;
  Server server_;
  trace::Catalog catalog_;
  trace::DeviceReport report_;
  trace::Settings settings_;
  std::map<std::string, std::map<std::string, std::string>> parametersByExperiment_;
  DatasetSelection dataset_;
  std::optional<DatasetPaths> refused_;  // another label column or variable may yet open it
  /// The opponent of the long experiments while a short one is chosen, and the other way round.
  std::string otherAgainst_ = "none";
  trace::Composite composite_;
  bool compositeDue_ = false;
  std::map<std::uint64_t, trace::Request> pending_;
  std::uint64_t lastRequest_ = 0;
  std::uint64_t activeRequest_ = 0;
  std::function<bool()> trainingGuard_;
  std::uint64_t trainingRequest_ = 0;
  bool trained_ = false;  // and not saved since
  bool stopping_ = false;
  bool hadCatalog_ = false;
  QString lastFailure_;  // the child exits after a device fault, and this says why
};

}  // namespace cagtp::ui
