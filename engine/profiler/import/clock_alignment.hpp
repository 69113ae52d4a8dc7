#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

/// By `collective_key`.
using CollectiveEnds = std::map<std::string, std::vector<Time>>;

struct Alignment {
  Time shift = 0;   // to add; 0 unless it stands out from the spread
  Time spread = 0;  // the median distance of an end from where the best shift would put it
  std::uint64_t collectives = 0;
};

/// A collective ends at about the same time on all ranks. This puts each clock on that of the ranks
/// before it by the median difference of those ends.
class ClockAligner {
 public:
  Alignment align(CollectiveEnds ends);

 private:
  CollectiveEnds aligned_;
};

}  // namespace cagtp::trace::detail
