#include "ui/result/scene/band_chooser.hpp"

#include <QFormLayout>
#include <QSpinBox>
#include <QToolButton>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

BandChooser::BandChooser(Controller& controller)
    : controller_(controller), clip_(new QDoubleSpinBox) {
  auto* form = new QFormLayout(this);
  const QStringList channels{tr("Red"), tr("Green"), tr("Blue")};
  for (std::size_t channel = 0; channel < bands_.size(); ++channel) {
    QSpinBox* box = bands_[channel] = new QSpinBox;
    box->setObjectName(QString{"band:%1"}.arg(channel));
    box->setPrefix(tr("band "));
    box->setSpecialValueText(tr("automatic"));
    box->setKeyboardTracking(false);
    form->addRow(channels[static_cast<int>(channel)], box);
    connect(box, &QSpinBox::valueChanged, this, &BandChooser::commit);
  }
  clip_->setObjectName("stretch");
  clip_->setLocale(QLocale::c());
  clip_->setRange(0, 45);
  clip_->setDecimals(1);
  clip_->setSuffix(tr("% clipped"));
  clip_->setKeyboardTracking(false);
  clip_->setToolTip(tr("The share of pixels that saturates at each end of a band."));
  form->addRow(tr("Stretch"), clip_);
  connect(clip_, &QDoubleSpinBox::valueChanged, this, &BandChooser::commit);

  QToolButton* reset = framedButton(tr("Reset to defaults"));
  form->addRow(reset);
  connect(reset, &QToolButton::clicked, this, [this] { controller_.setComposite({}); });
}

void BandChooser::setScene(const trace::Image& picture, int bands) {
  const trace::Composite& wanted = controller_.composite();
  const std::array chosen{wanted.red, wanted.green, wanted.blue};
  for (std::size_t channel = 0; channel < bands_.size(); ++channel) {
    const QSignalBlocker quiet{bands_[channel]};
    bands_[channel]->setMaximum(bands > 0 ? bands : 99'999);
    const std::uint32_t shown = channel < picture.bands.size() ? picture.bands[channel] : 0;
    bands_[channel]->setValue(static_cast<int>(chosen[channel] != 0 ? chosen[channel] : shown));
  }
  const QSignalBlocker quiet{clip_};
  clip_->setValue(wanted.clip * 100);
}

void BandChooser::commit() {
  const auto band = [this](std::size_t channel) {
    return static_cast<std::uint32_t>(bands_[channel]->value());
  };
  controller_.setComposite({band(0), band(1), band(2), clip_->value() / 100});
}

}  // namespace cagtp::ui
