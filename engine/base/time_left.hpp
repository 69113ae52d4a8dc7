#pragma once

#include <chrono>
#include <cmath>
#include <string>

namespace cagtp {

/// Estimates when work will end from the pace of its progress. Work whose words begin otherwise,
/// or whose fraction falls, is new work.
class TimeLeft {
 public:
  using Clock = std::chrono::steady_clock;

  /// The words, and after a second of progress also ", about 40 s left". A negative fraction is
  /// unknown.
  std::string added_to(const std::string& words, double fraction,
                       Clock::time_point now = Clock::now()) {
    const std::string verb = words.substr(0, words.find_first_of(" ,"));
    if (verb != verb_ || fraction < latest_ || latest_ < 0) {
      verb_ = verb;
      first_ = fraction;
      began_ = now;
    }
    latest_ = fraction;
    const double seconds = std::chrono::duration<double>{now - began_}.count();
    if (seconds < 1 || fraction <= first_ || fraction >= 1) {
      return words;
    }
    const double left = std::ceil(seconds * (1 - fraction) / (fraction - first_));
    const std::string amount = left < 100    ? std::to_string(std::lround(left)) + " s"
                               : left < 6000 ? std::to_string(std::lround(left / 60)) + " min"
                                             : std::to_string(std::lround(left / 3600)) + " h";
    return words + ", about " + amount + " left";
  }

 private:
  std::string verb_;
  double first_ = -1;
  double latest_ = -1;
  Clock::time_point began_;
};

}  // namespace cagtp
