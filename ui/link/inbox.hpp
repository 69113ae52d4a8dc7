#pragma once

#include <QObject>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

#include "engine/trace/events.hpp"

namespace cagtp::ui {

/// Runs `work` later, in the thread of `context`. Any thread may call this.
void queueCall(QObject* context, std::function<void()> work);

/// Carries work from a decoding thread to the thread that owns the inbox, in order.
/// A full inbox blocks the sender, and the owner takes only a few milliseconds of work at a time,
/// so neither memory nor the window's latency grows with the rate of events.
class Inbox : public QObject {
 public:
  /// Does nothing once the inbox is closed.
  void post(std::function<void()> work, std::size_t records = 0);
  void post(trace::Event event, std::function<void(const trace::Event&)> consume);

  /// Drops what waits, and releases a blocked sender.
  void close();

 private:
  struct Item {
    std::function<void()> work;
    std::size_t weight = 0;
  };

  void drain();

  std::mutex mutex_;
  std::condition_variable room_;
  std::deque<Item> items_;
  std::size_t weight_ = 0;
  bool drainPending_ = false;
  bool closed_ = false;
};

}  // namespace cagtp::ui
