#include "engine/profiler/record/link.hpp"

#include <cstdlib>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace::detail {

Link::Link() {
  const char* name = std::getenv(socket_variable);
  if (name == nullptr) {
    return;
  }
  Descriptor fresh{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_un address = socket_address(name);
  if (::connect(fresh.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    socket_ = std::move(fresh);
    send_frames(stream_header());
  }
}

void Link::send_frames(std::string_view frames, int attached) {
  const std::scoped_lock lock(socket_mutex_);
  if (socket_ && !send_all(socket_.get(), frames, attached)) {
    socket_ = Descriptor{};
  }
}

void Link::send(Event event) { send_frames(encode(event)); }

void Link::send(const SharedBoard& shared) {
  send_frames(encode(Heartbeat{}), shared.descriptor());
}

void Link::add(Span span, std::string_view name, const Arguments& arguments) {
  const std::scoped_lock lock(mutex_);
  span.arguments = arguments_.number(arguments);
  span.name = names_.number(name);
  spans_.push_back(span);
}

void Link::flush() {
  const std::scoped_lock flushing(flush_mutex_);
  std::unique_lock lock(mutex_);
  Spans spans{.names = std::exchange(names_, {}).all(),
              .spans = std::exchange(spans_, {}),
              .arguments = std::exchange(arguments_, {}).all()};
  lock.unlock();
  if (!spans.spans.empty()) {
    send(std::move(spans));
  }
}

Marks Link::next_marks(std::span<const char* const> names) {
  std::vector<std::string> list;
  list.reserve(names.size() + 1);
  for (const char* name : names) {
    list.emplace_back(name != nullptr ? name : "");
  }
  list.emplace_back("unnamed mark");  // for numbers beyond the list

  const std::scoped_lock lock(mutex_);
  auto known = first_names_.find(list);
  if (known == first_names_.end()) {
    if (mark_names_ + list.size() > UINT16_MAX) {
      throw Error("The program has more than 65,535 names of marks. Reuse its lists of names.");
    }
    known = first_names_.emplace(list, static_cast<std::uint16_t>(mark_names_)).first;
    Lanes numbered;
    for (std::string& name : list) {
      numbered.names.push_back({Span::Category::mark, 0, mark_names_++, std::move(name)});
    }
    send(std::move(numbered));
  }
  return {.launch = ++launches_ & board::id_mask,
          .first_name = known->second,
          .names = static_cast<std::uint16_t>(names.size())};
}

}  // namespace cagtp::trace::detail
