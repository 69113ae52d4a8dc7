#include "engine/runtime/stream_marks.hpp"

#include <bit>

#include "engine/runtime/backoff.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

thread_local bool in_host_step = false;

}  // namespace

InHostStep::InHostStep() { in_host_step = true; }
InHostStep::~InHostStep() { in_host_step = false; }

StreamMarks mark_streams(GpuSet gpus, StreamOrder order, const StreamOrder& fallback) {
  using Kind = StreamOrder::Kind;
  if (order.kind == Kind::unnamed && in_host_step) {
    return {};
  }
  if (order.kind == Kind::unnamed && fallback.kind != Kind::unnamed) {
    order = fallback;
  }
  if (order.kind == Kind::none) {
    return {};
  }
  if (order.stream != nullptr || order.event != nullptr ||
      (gpus == 0 && order.kind != Kind::unnamed)) {
    gpus = GpuSet{1} << gpu_for_stream(gpus);
  }
  StreamMarks marks;
  for (; gpus != 0; gpus &= gpus - 1) {
    if (auto mark = mark_stream(std::countr_zero(gpus), order)) {
      marks.push_back(std::move(mark));
    }
  }
  return marks;
}

bool StreamWait::over() {
  if (mark_->reached()) {
    overdue_.reset();
    return true;
  }
  if (!overdue_ && trace::now() - mark_->made > patience) {
    overdue_ = ask_to_give_way(std::get<0>(mark_->line));
  }
  return false;
}

void await_streams(GpuSet gpus, const StreamOrder& order) {
  for (auto& mark : mark_streams(gpus, order)) {
    EventCount silent;
    Backoff backoff{Backoff::For::gpu};
    for (StreamWait wait{std::move(mark)}; !wait.over();) {
      backoff.pause(silent, 0);
    }
  }
}

}  // namespace cagtp::detail
