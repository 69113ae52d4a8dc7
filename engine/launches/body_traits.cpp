#include "engine/launches/body_traits.hpp"

#include <map>

namespace cagtp::detail {
namespace {

std::map<const TaskType*, BodyTraits>& noted_bodies() {
  static std::map<const TaskType*, BodyTraits> all;
  return all;
}

}  // namespace

const BodyTraits& body_traits(const TaskType& type) {
  static const BodyTraits plain;
  const auto found = noted_bodies().find(&type);
  return found != noted_bodies().end() ? found->second : plain;
}

bool note_failing(const TaskType& type) { return noted_bodies()[&type].fails = true; }

bool note_spawning(const TaskType& parent, BodyTraits::Child child) {
  noted_bodies()[&parent].children.push_back(child);
  return note_failing(parent);  // its queue may be full
}

}  // namespace cagtp::detail
