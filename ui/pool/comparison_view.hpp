#pragma once

#include <QWidget>
#include <memory>

#include "ui/model/session.hpp"

class QLabel;

namespace cagtp::ui {

class ModeBars;

/// The headline, the reason for it, and a bar per mode.
class ComparisonView : public QWidget {
  Q_OBJECT

 public:
  explicit ComparisonView(const Session& session);

 private:
  void present(const Session& session);

  std::shared_ptr<const trace::Comparison> shown_;
  QLabel* headline_;
  ModeBars* bars_;
  QLabel* reason_;
  QLabel* disagreement_;
  QLabel* footnote_;
};

}  // namespace cagtp::ui
