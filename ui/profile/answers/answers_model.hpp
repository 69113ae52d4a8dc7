#pragma once

#include <QElapsedTimer>
#include <QThreadPool>
#include <QTimer>
#include <memory>
#include <set>
#include <stop_token>
#include <vector>

#include "engine/profiler/analysis/answers.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// The answers for the runs in view and the baseline, within the selection. They are computed on
/// another thread, and only while somebody looks at them or at the critical path.
class AnswersModel : public QObject {
  Q_OBJECT

 public:
  struct Entry {
    trace::RunPtr run;
    std::uint64_t records = 0;  // that it had then
    bool ended = false;
    trace::Time last = 0;
    std::shared_ptr<const trace::Answers> answers;

    /// What the answers cover. Those for a large run that still grows lag behind it.
    [[nodiscard]] QString periodText(const std::optional<trace::Range>& range) const;
  };

  AnswersModel(Session& session, Cursor& cursor);
  ~AnswersModel() override;

  void setWatched(const QObject& view, bool watched);
  /// While a loop goes on, they may be an earlier pass's.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const trace::Scope& scope() const { return scope_; }
  /// Whether the entries are those of what is in view.
  [[nodiscard]] bool isCurrent() const;
  /// Returns with the answers that can be given now.
  void await();

  /// Goes to the entry's pass, and there to the evidence.
  void reveal(const Entry& entry, const trace::Evidence& evidence);
  /// Reads a trace, and takes as the baseline its first run of that mode, or else its first.
  void openBaseline(const QString& path, const std::string& mode);

 signals:
  void changed();
  void said(const QString& text, double fraction);
  void failed(const QString& message);

 private:
  [[nodiscard]] std::vector<Entry> wanted() const;
  [[nodiscard]] trace::Scope wantedScope() const;
  [[nodiscard]] bool isReady(const std::vector<Entry>& entries);
  void restart();
  void compute();
  void accept(std::vector<Entry> entries, const trace::Scope& scope);

  Session& session_;
  Cursor& cursor_;
  std::vector<Entry> entries_;
  trace::Scope scope_;
  trace::Scope asked_;
  std::set<const QObject*> watchers_;
  bool computing_ = false;
  std::uint64_t recordsSeen_ = 0;
  QElapsedTimer sinceAsked_;
  QTimer pause_;
  std::stop_source job_;
  std::stop_source reading_;
  QThreadPool threads_;  // last, so that its jobs end before the rest is destroyed
};

}  // namespace cagtp::ui
