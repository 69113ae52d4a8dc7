#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

/// What the views draw: one pass, out of the live history or out of a file's.
class Session : public QObject {
  Q_OBJECT

 public:
  Session();

  void addLive(const trace::Event& event);
  /// A request begins. If it `compares`, each pass will get a standard run.
  void beginRequest(bool compares);
  void setCompares(bool compares) { compares_ = compares; }
  /// A Stop or new settings are on their way, and will end the runs that are arriving early.
  void interrupt();
  /// The request is over. One that was `cutShort` leaves the views as they are.
  void endRequest(bool cutShort);
  /// Empties the views for another experiment or dataset. Earlier passes can still be chosen.
  void startAfresh(bool showsDataset);

  /// Shows a file's history, until `showLive`.
  void showFile(std::shared_ptr<trace::History> file);
  /// While a file is first read, views are refreshed seldom, so that they do not slow the reading.
  void setReading(bool reading);
  void addFromFile(const trace::Event& event);
  void showLive();
  [[nodiscard]] bool showsFile() const { return file_ != nullptr; }
  /// Stands for the file in view, for as long as that stays open.
  [[nodiscard]] std::weak_ptr<const trace::History> file() const { return file_; }

  /// Stays on a pass while newer ones arrive. 0 follows the newest.
  void pin(std::uint32_t number);
  /// The same for a live pass, which may have left the history.
  void pinPass(std::shared_ptr<const trace::Pass> pass);
  [[nodiscard]] bool pinned() const { return pinned_ != nullptr; }

  /// It has no runs if there is nothing to show yet, and may have results even then.
  [[nodiscard]] const trace::Pass& shown() const { return shown_; }
  [[nodiscard]] const trace::History& history() const { return file_ ? *file_ : live_; }
  [[nodiscard]] const trace::History& live() const { return live_; }
  /// Whether the run stands in, from an earlier pass, for one that has not arrived.
  [[nodiscard]] bool isCarried(const trace::RunIndex& run) const { return &run == carried_; }
  [[nodiscard]] bool isArriving(const trace::RunIndex& run) const;
  [[nodiscard]] bool wasInterrupted(const trace::RunIndex& run) const;
  /// The latest time of any shown run, from its origin.
  [[nodiscard]] trace::Time duration() const;
  /// The same for a kind of one name in every shown run.
  [[nodiscard]] int colorIndex(const trace::RunIndex& run, std::size_t kind) const;

  /// Copies that another thread may read while events go on arriving.
  [[nodiscard]] std::vector<trace::Pass> snapshot(bool allPasses) const;

  /// Brings `shown` up to date at once. Otherwise that happens up to 30 times per second.
  void refresh();

 signals:
  void changed();
  /// The views turn to something unrelated, so zoom and selection no longer apply.
  void subjectChanged();

 private:
  void refreshSoon();
  void showNewest();
  [[nodiscard]] bool isPresentable(const trace::RunIndex& run) const;
  [[nodiscard]] trace::Results withoutUnusedDataset(const trace::Pass& pass) const;

  trace::History live_;
  std::shared_ptr<trace::History> file_;
  std::shared_ptr<const trace::Pass> pinned_;
  trace::Pass shown_;
  const trace::RunIndex* carried_ = nullptr;
  std::set<std::string> withoutDataset_;  // experiments
  std::vector<std::weak_ptr<const trace::RunIndex>> interrupted_;
  std::uint32_t hiddenUpTo_ = 0;
  bool showsDataset_ = true;
  bool compares_ = false;
  QElapsedTimer sinceRunBegan_;
  QTimer refreshTimer_;
};

}  // namespace cagtp::ui
