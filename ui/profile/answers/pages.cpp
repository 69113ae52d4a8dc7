#include "ui/profile/answers/pages.hpp"

#include <QScrollArea>

#include "ui/common/theme.hpp"
#include "ui/profile/answers/charts.hpp"
#include "ui/profile/answers/page_parts.hpp"

namespace cagtp::ui {
namespace {

using Entry = AnswersModel::Entry;

/// Everything that goes into it from a trace must be escaped.
QLabel* linkLabel(const char* name) {
  QLabel* label = plainLabel();
  label->setObjectName(name);
  label->setTextFormat(Qt::RichText);
  label->setAlignment(Qt::AlignTop);
  label->setTextInteractionFlags(Qt::TextBrowserInteraction);
  return label;
}

QString link(const QString& target, const QString& plain) {
  return QString{"<a href='%1' style='color:%2'>%3</a>"}.arg(target, theme().accent.name(),
                                                             plain.toHtmlEscaped());
}

class FindingsPage : public AnswersPage {
 public:
  FindingsPage(AnswersModel& model, Cursor& cursor) : label_(linkLabel("findings")) {
    columnOf(this)->addWidget(scrolling(label_));
    connect(label_, &QLabel::linkActivated, this, [this, &model, &cursor](const QString& target) {
      const Entry entry = entry_;
      const trace::Finding& finding = entry.answers->findings.at(target.toUInt());
      model.reveal(entry, finding.evidence);
      cursor.setShowsPath(finding.about_path);
    });
  }

  void present(const Entry& entry) override {
    entry_ = entry;
    const trace::Answers& answers = *entry.answers;
    QString html;
    const auto add = [&](const QString& content, const QColor& color) {
      html += QString{"<p style='margin:0 0 6px 0; color:%1'>%2</p>"}.arg(color.name(), content);
    };
    // A kernel's name may break after an underscore.
    for (std::size_t index = 0; index < answers.findings.size(); ++index) {
      add(text(answers.findings[index].text).replace('_', "_\u200b").toHtmlEscaped() + ' ' +
              link(QString::number(index), tr("Show")),
          theme().text);
    }
    if (answers.findings.empty()) {
      add(tr("Nothing stands out. Durations lists what ran."), theme().muted);
    }
    if (const std::optional<trace::CriticalPath>& path = answers.path;
        path && !path->tasks.empty()) {
      add(tr("The critical path has %1: %2 running and %3 between them. %4")
              .arg(countText(path->tasks.size(), "task"), durationText(*entry.run, path->running),
                   durationText(*entry.run, path->between),
                   path->cut_short    ? text(trace::cut_short_note)
                   : answers.inferred ? trace::inferred_note
                   : path->inferred   ? tr("Its steps through the host are inferred.")
                                      : QString{}),
          theme().muted);
    }
    label_->setText(html);
  }

 private:
  QLabel* label_;
  Entry entry_;
};

class DurationsPage : public AnswersPage {
 public:
  DurationsPage(AnswersModel& model, const Session& session, Cursor& cursor)
      : session_(session),
        view_(smallTable(table_, *this, "durations")),
        histogram_(new Histogram),
        facts_(linkLabel("stragglers")) {
    view_->setSelectionMode(QAbstractItemView::SingleSelection);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    facts_->setFont(smallFont(*this));
    QVBoxLayout* column = columnOf(this);
    column->addWidget(view_, 1);
    column->addWidget(histogram_);
    column->addWidget(facts_);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { choose(index.row()); });
    connect(view_, &QTableView::clicked, this, [this, &cursor](const QModelIndex& index) {
      const trace::Distribution* row = rows_.at(static_cast<std::size_t>(index.row()));
      cursor.setSearch(row != nullptr && text(row->name) != cursor.search() ? text(row->name) : "");
    });
    connect(facts_, &QLabel::linkActivated, this, [this, &model](const QString& target) {
      model.reveal(
          entry_, chosen_.stragglers > 0 ? chosen_.worst.at(target.toUInt()) : chosen_.longest_one);
    });
  }

  void present(const Entry& entry) override {
    entry_ = entry;
    Table table{{"Name", "Count", "Median", "Total"}, true};
    rows_ =
        addByCategory(table, entry.answers->distributions, [&](const trace::Distribution& each) {
          return Table::Row{{countText(each.count), time(each.median), time(each.total)},
                            each.category ? QColor{} : colorOf(each)};
        });
    table_.setTable(std::move(table));
    const auto same = std::ranges::find_if(rows_, [this](const trace::Distribution* row) {
      return row != nullptr && row->category == chosen_.category && row->name == chosen_.name;
    });
    histogram_->setVisible(!rows_.empty());
    facts_->setText(tr("Nothing ran here."));
    choose(same != rows_.end() ? static_cast<int>(same - rows_.begin()) : 1);
  }

 private:
  [[nodiscard]] QString time(trace::Time length) const { return durationText(*entry_.run, length); }

  [[nodiscard]] QColor colorOf(const trace::Distribution& each) const {
    return each.category ? theme().muted : kindColor(session_.colorIndex(*entry_.run, each.kind));
  }

  void choose(int row) {
    if (row < 0 || row >= std::ssize(rows_) || rows_[static_cast<std::size_t>(row)] == nullptr) {
      return;
    }
    chosen_ = *rows_[static_cast<std::size_t>(row)];
    histogram_->present(chosen_, entry_.answers->cycles, colorOf(chosen_));
    QStringList worst;
    for (const trace::Evidence& each : chosen_.worst) {
      worst << link(QString::number(worst.size()), time(each.range.length()));
    }
    facts_->setText(
        tr("<b>%1</b>: p90 %2, p99 %3. %4")
            .arg(nameText(chosen_.name, 24).toHtmlEscaped(), time(chosen_.p90), time(chosen_.p99),
                 worst.empty() ? tr("No stragglers; the longest took %1.")
                                     .arg(link("0", time(chosen_.longest)))
                               : tr("%1 over %2: %3")
                                     .arg(countText(chosen_.stragglers, "straggler"),
                                          time(chosen_.straggler_limit), worst.join(", "))));
  }

  const Session& session_;
  TableModel table_;
  QTableView* view_;
  Histogram* histogram_;
  QLabel* facts_;
  Entry entry_;
  std::vector<const trace::Distribution*> rows_;
  trace::Distribution chosen_;
};

class WorkersPage : public AnswersPage {
 public:
  explicit WorkersPage(Cursor& cursor)
      : view_(smallTable(table_, *this, "workerParts")),
        columns_(new WorkerColumns(cursor)),
        note_(plainLabel({}, "muted")) {
    view_->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    note_->setFont(smallFont(*this));
    QVBoxLayout* column = columnOf(this);
    column->addWidget(view_);
    column->addWidget(columns_, 1);
    column->addWidget(note_);
  }

  void present(const Entry& entry) override {
    const std::optional<trace::WorkersTime>& workers = entry.answers->workers;
    view_->setVisible(workers.has_value());
    columns_->present(entry.run, {entry.answers, workers ? &*workers : nullptr});
    if (!workers) {
      showText(note_,
               entry.run->task_count() == 0
                   ? tr("This run has no tasks, and so no workers. Findings has its launch gaps.")
                   : tr("This run is too long. Select a range of it."));
      return;
    }
    const std::uint64_t count = workers->each.size() + workers->unused;
    Table table{{countText(count, "worker"), "Mean", "Share"}, true};
    for (std::size_t index = 0; index < trace::part_names.size(); ++index) {
      const trace::PartName& name = trace::part_names[index];
      const trace::Time part = workers->total.*name.part;
      if (part > 0 || name.part != &trace::TimeParts::unrecorded) {
        table.rows.push_back(
            {{name.title,
              durationText(*entry.run,
                           part / std::max<trace::Time>(static_cast<trace::Time>(count), 1)),
              text(trace::share_text(part, workers->total.whole()))},
             partColor(index)});
      }
    }
    table_.setTable(std::move(table));
    showText(note_,
             ((workers->unused > 0 ? tr("%1 ran nothing. ").arg(countText(workers->unused)) : "") +
              (entry.answers->inferred ? tr("Dependencies are inferred from times.") : ""))
                 .trimmed());
  }

 private:
  TableModel table_;
  QTableView* view_;
  WorkerColumns* columns_;
  QLabel* note_;
};

}  // namespace

AnswersPage* findingsPage(AnswersModel& model, Cursor& cursor) {
  return new FindingsPage(model, cursor);
}

AnswersPage* durationsPage(AnswersModel& model, const Session& session, Cursor& cursor) {
  return new DurationsPage(model, session, cursor);
}

AnswersPage* workersPage(Cursor& cursor) { return new WorkersPage(cursor); }

}  // namespace cagtp::ui
