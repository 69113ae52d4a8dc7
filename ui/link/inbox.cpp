#include "ui/link/inbox.hpp"

#include <QDeadlineTimer>
#include <QPointer>
#include <QTimer>
#include <utility>

namespace cagtp::ui {
namespace {

constexpr std::size_t capacity = 400'000;  // in records
constexpr std::size_t leastWeight = 200;
constexpr int turnMs = 12;

std::size_t recordsIn(const trace::Event& event) {
  if (const auto* tasks = std::get_if<trace::Tasks>(&event)) {
    return tasks->records.size();
  }
  if (const auto* spans = std::get_if<trace::Spans>(&event)) {
    return spans->spans.size();
  }
  if (const auto* plan = std::get_if<trace::Dependencies>(&event)) {
    return plan->links.size();
  }
  if (const auto* counter = std::get_if<trace::Counter>(&event)) {
    return counter->times.size();
  }
  if (const auto* image = std::get_if<trace::Image>(&event)) {
    return image->pixels.size() / sizeof(trace::TaskRecord);
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): Qt's event queue frees the queued call.
void queueCall(QObject* context, std::function<void()> work) {
  QMetaObject::invokeMethod(context, std::move(work), Qt::QueuedConnection);
}

void Inbox::post(std::function<void()> work, std::size_t records) {
  std::unique_lock lock{mutex_};
  room_.wait(lock, [this] { return closed_ || weight_ < capacity; });
  if (closed_) {
    return;
  }
  items_.push_back({std::move(work), records + leastWeight});
  weight_ += items_.back().weight;
  if (!std::exchange(drainPending_, true)) {
    queueCall(this, [this] { drain(); });
  }
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void Inbox::post(trace::Event event, std::function<void(const trace::Event&)> consume) {
  const std::size_t records = recordsIn(event);
  post([held = std::move(event), call = std::move(consume)] { call(held); }, records);
}

void Inbox::close() {
  const std::lock_guard lock{mutex_};
  closed_ = true;
  items_.clear();
  room_.notify_all();
}

void Inbox::drain() {
  const QPointer<Inbox> alive{this};  // a piece of work may destroy the inbox
  for (const QDeadlineTimer turn{turnMs}; !turn.hasExpired();) {
    Item item;
    {
      const std::lock_guard lock{mutex_};
      if (items_.empty()) {
        drainPending_ = false;
        return;
      }
      item = std::move(items_.front());
      items_.pop_front();
      weight_ -= item.weight;
    }
    room_.notify_all();
    item.work();
    if (alive.isNull()) {
      return;
    }
  }
  // A timer, unlike a posted call, lets input and painting go first.
  QTimer::singleShot(1, this, &Inbox::drain);
}

}  // namespace cagtp::ui
