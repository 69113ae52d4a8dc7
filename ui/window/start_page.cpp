#include "ui/window/start_page.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QSettings>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/scene/projects.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/jobs.hpp"

namespace cagtp::ui {
namespace {

constexpr auto recentKey = "recent";
constexpr qsizetype mostRecent = 6;
constexpr qsizetype mostProjects = 4;

QLabel* largeLabel(const QString& words, double factor) {
  QLabel* label = plainLabel(words);
  QFont font = label->font();
  font.setPointSizeF(QFontInfo{font}.pointSizeF() * factor);
  font.setBold(true);
  label->setFont(font);
  return label;
}

/// A button for the action, in words of its own.
QToolButton* offer(const QString& words, QAction& action) {
  QToolButton* button = framedButton(words);
  button->setObjectName("offer:" + action.objectName());
  button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  button->setMinimumHeight(2 * button->fontMetrics().height());
  button->setEnabled(action.isEnabled());
  QObject::connect(&action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  QObject::connect(button, &QToolButton::clicked, &action, &QAction::trigger);
  return button;
}

/// The window begins with the built-in scene's experiment, which is no place to learn the pool.
void beginWithTheSimplest(Workspace& workspace) {
  const Controller& controller = workspace.controller;
  const trace::Settings& settings = controller.settings();
  if (controller.experiment() != nullptr && controller.experiment()->featured &&
      settings.input.empty() && settings.parameters.empty() &&
      workspace.session.live().passes().empty()) {
    workspace.controller.suggest(controller.catalog().experiments.front().name);
  }
}

QWidget* card(const QString& title, const QString& words, const QList<QToolButton*>& buttons) {
  auto* panel = new QWidget;
  makePanel(panel);
  auto* column = new QVBoxLayout(panel);
  column->setContentsMargins(20, 16, 20, 20);
  column->setSpacing(8);
  column->addWidget(largeLabel(title, 1.4));
  QLabel* label = plainLabel(words);
  label->setAlignment(Qt::AlignTop);
  label->setMinimumHeight(6 * label->fontMetrics().lineSpacing());
  column->addWidget(label, 1);
  for (QToolButton* button : buttons) {
    column->addWidget(button);
  }
  return panel;
}

}  // namespace

StartPage::StartPage(Workspace& workspace, Jobs& jobs, FileCommands& files, QAction& tour)
    : workspace_(workspace),
      jobs_(jobs),
      files_(files),
      recentRows_(new QVBoxLayout),
      recent_(QSettings{}.value(recentKey).toList().mid(0, mostRecent)) {
  // A trace would stand in the place of this machine's controls.
  const auto begin = [&](const char* name, const QString& words, Job job) {
    auto* action = new QAction(this);
    action->setObjectName(name);
    connect(action, &QAction::triggered, this, [this, job] {
      workspace_.files.setAside();
      jobs_.choose(job);
      if (job == Job::scene) {
        files_.datasetActions().back()->trigger();
      } else {
        beginWithTheSimplest(workspace_);
      }
    });
    return offer(words, *action);
  };
  auto* cards = new QHBoxLayout;
  cards->setSpacing(16);
  cards->addWidget(
      card(tr("Pool"),
           tr("See how one resident kernel runs many small tasks, how the pool's variants differ, "
              "and whether they beat ordinary launches. No GPU is needed."),
           {offer(tr("Take the guided tour"), tour),
            begin("experiment", tr("Run an experiment"), Job::pool),
            offer(tr("Write your own…"), *files.findChild<QAction*>("newExperiment"))}),
      1);
  cards->addWidget(card(tr("Profile"),
                        tr("Find the slowest kernels and the idle gaps of any CUDA program. Record "
                           "it here, or open a trace such as PyTorch's."),
                        {offer(tr("Open a trace…"), *files.traceActions().front()),
                         offer(tr("Record a program…"), *files.traceActions().back())}),
                   1);
  cards->addWidget(
      card(tr("Scene"),
           tr("Draw labels on a hyperspectral scene, and watch its map follow. Classify or "
              "cluster a scene or a table, and export the results."),
           {offer(tr("Open a dataset…"), *files.datasetActions().front()),
            begin("builtInScene", tr("Try the built-in scene"), Job::scene)}),
      1);

  auto* middle = new QWidget;
  middle->setMaximumWidth(72 * fontMetrics().height());
  auto* column = new QVBoxLayout(middle);
  column->setSpacing(14);
  column->addStretch(1);
  column->addWidget(largeLabel("CAGTP Studio", 2));
  column->addLayout(cards);
  column->addWidget(largeLabel(tr("Recent work"), 1.15));
  column->addLayout(recentRows_);
  column->addStretch(3);
  recentRows_->setSpacing(2);
  auto* row = new QHBoxLayout(this);
  row->addStretch();
  row->addWidget(middle, 1);
  row->addStretch();

  connect(&workspace.files, &TraceFiles::opened, this,
          [this] { remember({workspace_.files.state().path}); });
  connect(&workspace.controller, &Controller::answered, this,
          [this](Controller::Verb verb, Controller::Status status) {
            const trace::Settings settings = workspace_.controller.requested();
            if (verb == Controller::Verb::preview && status == Controller::Status::ok) {
              remember({text(settings.input), text(settings.labels)});
            }
          });
  showRecent();
}

void StartPage::remember(QStringList paths) {
  // Built-in recordings and files on a host have no path here.
  if (paths.front().startsWith(':') || !QFileInfo::exists(paths.front())) {
    return;
  }
  paths.removeAll({});
  for (QString& path : paths) {
    path = QFileInfo{path}.absoluteFilePath();
  }
  recent_.removeIf([&](const QVariant& old) { return old.toStringList().value(0) == paths[0]; });
  recent_.prepend(paths);
  recent_ = recent_.mid(0, mostRecent);
  QSettings{}.setValue(recentKey, recent_);
  showRecent();
}

void StartPage::showRecent() {
  while (const std::unique_ptr<QLayoutItem> item{recentRows_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  QVariantList entries;
  for (const QString& folder : Projects::recent().mid(0, mostProjects)) {
    entries.append(QVariant{QStringList{folder}});
  }
  entries += recent_;
  for (const QVariant& entry : std::as_const(entries)) {
    const QStringList paths = entry.toStringList();
    const QFileInfo file{paths.value(0)};
    auto* button = new QToolButton;
    button->setObjectName("recent:" + file.fileName());
    button->setText(fontMetrics()
                        .elidedText(tr("%1   in %2").arg(file.fileName(), file.path()),
                                    Qt::ElideMiddle, 50 * fontMetrics().height())
                        .replace('&', "&&"));
    button->setToolTip(plainTip(paths.join('\n')));
    connect(button, &QToolButton::clicked, this, [this, paths] {
      if (paths.size() > 1) {
        workspace_.controller.setDataset(paths[0].toStdString(), paths[1].toStdString());
        jobs_.turnToDataset();
      } else {
        files_.open(paths);
      }
    });
    recentRows_->addWidget(button);
  }
  if (entries.empty()) {
    recentRows_->addWidget(plainLabel(
        tr("None yet. You can also drop a trace or a dataset on this window."), "muted"));
  }
}

}  // namespace cagtp::ui
