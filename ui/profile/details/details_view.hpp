#pragma once

#include <QWidget>

#include "ui/common/table_model.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// The facts of a selected task, span, tile or SM; with nothing selected, the shown runs by task
/// kind. A range narrows the figures of an SM and of the runs.
Table detailsOf(const Selection& selection, const Session& session,
                std::optional<trace::Range> range = {}, const Related& related = {});

class DetailsView : public QWidget {
  Q_OBJECT

 public:
  DetailsView(const Session& session, const Cursor& cursor);

  [[nodiscard]] TableModel& model() { return model_; }

 private:
  TableModel model_;
};

}  // namespace cagtp::ui
