#include "engine/runtime/buffer_watch.hpp"

namespace cagtp::detail {
namespace {

thread_local BufferWatch* this_threads_watch = nullptr;

}  // namespace

BufferWatch::BufferWatch() { this_threads_watch = this; }
BufferWatch::~BufferWatch() { this_threads_watch = nullptr; }

std::shared_ptr<const BufferView> BufferWatch::tell(const BufferView& made) {
  if (this_threads_watch == nullptr || made.bytes == 0) {
    return nullptr;
  }
  auto view = std::make_shared<const BufferView>(made);
  this_threads_watch->made_.push_back(view);
  return view;
}

}  // namespace cagtp::detail
