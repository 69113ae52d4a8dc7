#include <QToolButton>

#include "engine/profiler/analysis/difference.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/model/trace_files.hpp"
#include "ui/profile/answers/page_parts.hpp"
#include "ui/profile/answers/pages.hpp"

namespace cagtp::ui {
namespace {

using Entry = AnswersModel::Entry;

class DifferencePage : public AnswersPage {
 public:
  DifferencePage(AnswersModel& model, const Session& session, Cursor& cursor)
      : model_(model),
        session_(session),
        cursor_(cursor),
        headline_(plainLabel()),
        note_(plainLabel({}, "muted")),
        view_(smallTable(table_, *this, "difference")) {
    headline_->setObjectName("differenceHeadline");
    note_->setObjectName("differenceNote");
    note_->setFont(smallFont(*this));
    auto* row = new QHBoxLayout;
    const auto addButton = [&](const char* name, const QString& label, const QString& tip,
                               const auto& command) {
      QToolButton* button = framedButton(label);
      button->setObjectName(name);
      button->setToolTip(tip);
      button->setFont(smallFont(*this));
      row->addWidget(button);
      connect(button, &QToolButton::clicked, this, command);
      return button;
    };
    keep_ = addButton(
        "keepBaseline", tr("Keep as baseline"), tr("Compare other passes and files with this run"),
        [this] {
          cursor_.setBaseline({run_, session_.showsFile()
                                         ? text(trace::short_name(run_->begin().experiment, 24))
                                         : tr("pass %1").arg(session_.shown().number)});
        });
    addButton("openBaseline", tr("Open…"), tr("Take the baseline from a trace"), [this, &model] {
      // The page may be gone by the time that the dialog closes.
      const std::string mode = run_->begin().mode;
      const QString path = chooseFile(window(), tr("Compare with a trace"), anyTraceFilter());
      if (!path.isEmpty()) {
        model.openBaseline(path, mode);
      }
    });
    drop_ = addButton("dropBaseline", tr("Drop"), tr("Forget the baseline"),
                      [this] { cursor_.setBaseline({}); });
    row->addStretch();
    QVBoxLayout* column = columnOf(this);
    column->addWidget(headline_);
    column->addWidget(note_);
    column->addWidget(view_, 1);
    column->addLayout(row);
  }

  void present(const Entry& entry) override {
    run_ = entry.run;
    const Baseline& kept = cursor_.baseline();
    keep_->setEnabled(run_ != kept.run && !session_.isArriving(*run_));
    drop_->setEnabled(kept.run != nullptr);
    const std::vector<Entry>& all = model_.entries();
    auto other = std::ranges::find(all, kept.run, &Entry::run);
    if (other == all.end() || other->run == run_) {
      other = std::ranges::find_if(all, [this](const Entry& each) { return each.run != run_; });
    }
    const auto difference =
        other == all.end() ? std::nullopt : trace::difference(*entry.answers, *other->answers);
    Table table{{"Name", "Total", "Against", "Change"}, true};
    showText(note_, !difference || difference->cycles ? QString{}
                    : session_.shown().results.comparison
                        ? tr("One traced run of each, so a small change may be noise. Comparison "
                             "has the timed runs.")
                        : tr("One traced run of each, so a small change may be noise."));
    if (!difference) {
      headline_->setText(other != all.end() ? trace::incomparable_note
                         : kept.run ? tr("This is the baseline. Show another pass or open another "
                                         "trace to compare with it.")
                                    : tr("Keep this run as the baseline and show another, or open "
                                         "a trace to compare it with."));
      table_.setTable(std::move(table));
      return;
    }
    const auto time = [this](trace::Time length) { return durationText(*run_, length); };
    const auto change = [&](trace::Time length) {
      return text(trace::change_text(length, difference->cycles));
    };
    headline_->setText(text(difference->basis()) +
                       tr("%1 against %2 for %3%4: %5")
                           .arg(time(difference->duration), time(difference->baseline_duration),
                                modeText(*other->run),
                                other->run == kept.run ? " (" + kept.name + ')' : "",
                                change(difference->duration - difference->baseline_duration)));
    addByCategory(table, difference->rows, [&](const trace::Difference::Row& row) {
      return Table::Row{
          .cells = {time(row.run.total), time(row.baseline.total), change(row.change())},
          .tip = tr("\nCount %1 against %2\nMedian %3 against %4")
                     .arg(countText(row.run.count), countText(row.baseline.count),
                          time(row.run.median), time(row.baseline.median))};
    });
    table_.setTable(std::move(table));
  }

 private:
  AnswersModel& model_;
  const Session& session_;
  Cursor& cursor_;
  TableModel table_;
  QLabel* headline_;
  QLabel* note_;
  QTableView* view_;
  QToolButton* keep_ = nullptr;
  QToolButton* drop_ = nullptr;
  trace::RunPtr run_;
};

}  // namespace

AnswersPage* differencePage(AnswersModel& model, const Session& session, Cursor& cursor) {
  return new DifferencePage(model, session, cursor);
}

}  // namespace cagtp::ui
