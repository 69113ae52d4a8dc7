#pragma once

#include <set>

#include "ui/model/scene/shown_runs.hpp"

/// Which classes of two sets of labels are the same. Ids do not tell, since they are used again.
namespace cagtp::ui {

/// The ids that have kept their name, or else most of their pixels without taking in another class.
std::set<std::uint16_t> sameClasses(const data::GroundTruth& then, const data::GroundTruth& now);

/// Whether both label the same classes and no others.
bool haveSameClasses(const data::GroundTruth& one, const data::GroundTruth& other);

/// Gives a trained run's map and tables the names and colours that its classes have now.
void followClasses(StoredRun& run, const data::GroundTruth& now);

}  // namespace cagtp::ui
