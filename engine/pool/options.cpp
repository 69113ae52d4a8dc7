#include "engine/pool/options.hpp"

namespace cagtp {

std::string_view name_of(Variant variant) {
  constexpr std::array<std::string_view, variants.size()> names{"queue", "direct", "double-slot",
                                                                "partitioned", "device-queue"};
  return names.at(static_cast<std::size_t>(variant));
}

std::string_view name_of(Policy policy) {
  constexpr std::array<std::string_view, policies.size()> names{"least-loaded", "round-robin",
                                                                "affinity"};
  return names.at(static_cast<std::size_t>(policy));
}

}  // namespace cagtp
