#pragma once

#include <QObject>
#include <optional>

#include "ui/model/scene/scene_document.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

/// The file of a run's folder that has its scores as its experiment saves them.
inline constexpr auto scoresStem = "scores";

/// Puts each run that finishes into the project, with its labels, model, map and results.
class RunKeeper : public QObject {
  Q_OBJECT

 public:
  RunKeeper(Controller& controller, Session& session, Projects& projects, SceneDocument& document);

  /// A run without a model is kept only while this is on.
  void setKeepsMaps(bool keeps) { keepsMaps_ = keeps; }
  /// Whether the child is still writing a finished run.
  [[nodiscard]] bool isWriting() const { return writing_.has_value(); }

 signals:
  void kept(int number);
  void failed(const QString& problem);

 private:
  struct Kept {
    project::Run run;
    bool hasLabels = false;
    int awaited = 0;  // saves
  };

  void begin(Controller::Verb verb);
  void finish(Controller::Verb verb, Controller::Status status);
  void describe(project::Run& run) const;
  void askForFiles(Kept& kept);
  void takeFile(const QString& path, Controller::Status status, const QString& message);
  void drop(std::optional<Kept>& kept, const QString& why = {});

  Controller& controller_;
  Session& session_;
  Projects& projects_;
  SceneDocument& document_;
  std::optional<Kept> running_;
  std::optional<Kept> writing_;
  bool keepsMaps_ = false;
};

}  // namespace cagtp::ui
