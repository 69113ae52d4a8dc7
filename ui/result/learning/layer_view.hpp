#pragma once

#include <QElapsedTimer>
#include <QWidget>
#include <vector>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

/// What the tasks of one kind took. A network's kinds are its layers.
struct LayerUse {
  std::size_t kind = 0;
  std::uint64_t tasks = 0;
  trace::Time time = 0;  // during which any of them ran
  double units = 0;      // SMs or CPU workers that ran one, on average over that time
};

/// Of the kinds that have records, in the order of their first tasks.
std::vector<LayerUse> layerUses(const trace::RunIndex& run);

/// A row per layer, with a bar for its time and one for its share of the SMs.
class LayerView : public QWidget {
  Q_OBJECT

 public:
  /// It reads every record, so it looks at a run that is still arriving only now and then.
  void setRun(const trace::RunPtr& run);
  [[nodiscard]] const std::vector<LayerUse>& uses() const { return uses_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  [[nodiscard]] int lineHeight() const;

  trace::RunPtr run_;
  std::vector<LayerUse> uses_;
  std::size_t units_ = 1;
  std::uint64_t counted_ = 0;
  QElapsedTimer sinceCounted_;
};

}  // namespace cagtp::ui
