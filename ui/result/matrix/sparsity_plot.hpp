#pragma once

#include "engine/profiler/index/history.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/matrix/matrix_picture.hpp"

namespace cagtp::ui {

/// Where a matrix has entries, in a stronger colour where they are larger.
class SparsityPlot : public MatrixPicture {
  Q_OBJECT

 public:
  SparsityPlot();

  void setPicture(const trace::ImagePtr& picture);
  [[nodiscard]] const trace::ImagePtr& picture() const { return picture_; }
  [[nodiscard]] QString describe(QPoint cell) const override;
  [[nodiscard]] std::vector<Legend::Entry> legend() const;

 protected:
  [[nodiscard]] QSize cells() const override;
  [[nodiscard]] QString title() const override { return tr("Sparsity"); }
  [[nodiscard]] QRgb colorOf(const QRect& block) const override;

 private:
  [[nodiscard]] int levelAt(int column, int row) const;
  [[nodiscard]] QString nameOf(std::uint8_t level) const;

  trace::ImagePtr picture_;
};

}  // namespace cagtp::ui
