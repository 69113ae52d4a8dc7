#pragma once

#include <utility>

#include "ui/model/controller.hpp"
#include "ui/model/cursor.hpp"
#include "ui/model/experiment_file.hpp"
#include "ui/model/session.hpp"
#include "ui/model/trace_files.hpp"

namespace cagtp::ui {

/// The models behind one window, which it must outlive. They hold no widgets.
struct Workspace {
  explicit Workspace(ServerOptions options) : controller(std::move(options), session) {}

  Session session;
  Controller controller;
  Cursor cursor{session};
  ExperimentFile experimentFile{session, controller, cursor};
  TraceFiles files{session, controller};
};

}  // namespace cagtp::ui
