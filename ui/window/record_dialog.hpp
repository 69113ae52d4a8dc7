#pragma once

#include <optional>

#include "ui/model/recording.hpp"

class QWidget;

namespace cagtp::ui {

/// Asks what to record, starting from the last answer. Nothing if the user cancels.
std::optional<Recording::Request> askWhatToRecord(QWidget* parent);

}  // namespace cagtp::ui
