#include <QApplication>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "engine/base/printable.hpp"
#include "engine/base/source_files.hpp"
#include "engine/base/temporaries.hpp"
#include "engine/datasets/project/project.hpp"
#include "ui/common/theme.hpp"
#include "ui/link/hosts.hpp"
#include "ui/pool/tour/tour.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/startup.hpp"

namespace {

using namespace cagtp;

constexpr int badUsage = 2;

struct Arguments {
  ui::StartupOptions startup;
  std::optional<QSize> size;
  std::string theme;
  std::string host;
};

trace::Time fromMicroseconds(double microseconds) { return std::llround(microseconds * 1000); }

void declare(CLI::App& app, Arguments& arguments) {
  ui::StartupOptions& startup = arguments.startup;
  trace::Settings& settings = startup.settings;
  const auto addPath = [&](const char* name, QString& path, const char* help) {
    return app.add_option_function<std::string>(
        name, [&path](const std::string& given) { path = QString::fromStdString(given); }, help);
  };
  app.set_version_flag("--version", CAGTP_VERSION);
  addPath("file", startup.file,
          "A .cagtp trace to show and follow, a project, or a scene, a table or a matrix");
  app.add_option("--run", settings.experiment,
                 "Run this experiment at once: see cagtp list, or give your own .cu or .cpp file");
  app.add_option("--device", settings.device, "cpu, cpu:N, cuda:0, or several with commas");
  app.add_option("--host", arguments.host, "A host that was saved in the device switch");
  app.add_option("--tour", startup.tourStop, "Begin the guided tour at this stop")
      ->check(CLI::Range(1, ui::Tour::count()))
      ->excludes("--run");
  app.add_option("--mode", settings.mode,
                 std::string{"The pool's variant (default: "} + trace::default_mode + ")");
  app.add_option("--against", settings.against, "Another mode, fastest (the default) or none");
  app.add_option("--labels", settings.labels, "The dataset's ground truth");
  app.add_option("--test", settings.test, "A second table or a map of test pixels, to score on");
  app.add_option("--split", settings.split, "A scene's mask: 0 unused, 1 training, 2 test");
  app.add_flag("--enlarge", startup.enlarge, "Give the Result view the whole window");
  app.add_option_function<std::string>(
         "--workspace",
         [&startup](const std::string& name) {
           startup.job =
               static_cast<ui::Job>(std::ranges::find(ui::jobNames, name) - ui::jobNames.begin());
         },
         "Begin here, whatever is opened or run")
      ->check(CLI::IsMember(std::vector<std::string>{ui::jobNames.begin(), ui::jobNames.end()}));
  app.add_option_function<std::vector<std::string>>(
         "--set",
         [&settings](const std::vector<std::string>& assignments) {
           for (const std::string& assignment : assignments) {
             const std::size_t equals = assignment.find('=');
             if (equals == std::string::npos) {
               throw CLI::ValidationError{"--set", assignment + " is not NAME=VALUE"};
             }
             settings.parameters[assignment.substr(0, equals)] = assignment.substr(equals + 1);
           }
         },
         "Give a parameter a value")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  addPath("--screenshot", startup.screenshot, "Save the window as a PNG when done, and exit");
  addPath("--save", startup.save, "Save the pass as a .cagtp file when done, and exit");
  app.add_flag("--with-data", startup.withData, "Put your dataset's cells and pictures into it too")
      ->needs("--save");
  app.add_option_function<std::pair<double, double>>(
         "--zoom",
         [&startup](const std::pair<double, double>& range) {
           if (!(range.first < range.second)) {
             throw CLI::ValidationError{"--zoom", "FROM must come before TO"};
           }
           startup.zoom = {fromMicroseconds(range.first), fromMicroseconds(range.second)};
         },
         "Show this part of the timeline")
      ->delimiter(':')
      ->type_name("FROM_US:TO_US");
  app.add_option_function<double>(
         "--playhead", [&startup](double at) { startup.playhead = fromMicroseconds(at); },
         "Put the playhead here")
      ->type_name("US");
  app.add_option_function<std::pair<int, int>>(
         "--size",
         [&arguments](const std::pair<int, int>& size) {
           arguments.size = QSize{size.first, size.second};
         },
         "The window's size")
      ->delimiter('x')
      ->check(CLI::Range(1, 16384).description(""))
      ->type_name("WxH");
  app.add_option("--theme", arguments.theme, "For this start only")
      ->check(CLI::IsMember({"light", "dark"}));
  app.final_callback([&] {
    startup.run = !settings.experiment.empty();
    if (const std::string file = startup.file.toStdString(); is_experiment_source(file)) {
      throw CLI::ValidationError{"file", "to build and run an experiment, give --run " + file};
    }
    if (project::is_project(startup.file.toStdString()) &&
        (startup.run || !settings.parameters.empty() ||
         ui::DatasetPaths::of(settings) != ui::DatasetPaths{})) {
      throw CLI::ValidationError{
          "file", "a project has its own experiment, parameters and labels; leave those out"};
    }
    if (startup.run && ui::isTrace(startup.file)) {
      throw CLI::ValidationError{"--run", "a run would replace the trace; give one or the other"};
    }
  });
}

int show(const Arguments& arguments) {
  QApplication::setOrganizationName("cagtp");
  QApplication::setApplicationName("cagtp-studio");
  QApplication::setApplicationDisplayName("CAGTP Studio");
  QApplication::setDesktopFileName("cagtp-studio");
  QApplication::setApplicationVersion(CAGTP_VERSION);
  ui::applyTheme(arguments.theme.empty() ? ui::prefersDarkTheme() : arguments.theme == "dark");

  ui::Workspace workspace{{ui::localServerCommand()}};
  if (const QString name = QString::fromStdString(arguments.host); !name.isEmpty()) {
    const QList<ui::Host> hosts = ui::savedHosts();
    const auto host = std::ranges::find(hosts, name, &ui::Host::name);
    if (host == hosts.end()) {
      std::fprintf(stderr, "There is no host %s. Save it under Hosts, in the device switch.\n",
                   arguments.host.c_str());
      return badUsage;
    }
    workspace.controller.useServer(ui::serverOn(*host));
  }
  ui::MainWindow window{workspace};
  if (arguments.size) {
    window.resize(*arguments.size);
  } else if (arguments.startup.unattended()) {
    window.resize(1600, 900);
  } else {
    window.restoreLayout();
  }
  window.show();

  const ui::Startup startup{arguments.startup, workspace, window};
  QObject::connect(&startup, &ui::Startup::finished, [](int status, const QString& problem) {
    if (status != 0) {
      std::fprintf(stderr, "%s\n", printable(problem.toStdString()).c_str());
    }
    QApplication::exit(status);
  });
  return QApplication::exec();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): what is left to escape is a lack of memory.
int main(int argc, char** argv) {
  // Parsed before Qt starts, so that help and usage errors need no display.
  Arguments arguments;
  CLI::App app{"CAGTP Studio: watch and profile a GPU thread pool", "cagtp-studio"};
  declare(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : badUsage;
  }

  temporaries::remove_on_signals();
  int qtArguments = 1;
  const QApplication application{qtArguments, argv};
  // QApplication adopts the user's locale, under which the C library may write decimal commas.
  std::setlocale(LC_NUMERIC, "C");
  return show(arguments);
}
