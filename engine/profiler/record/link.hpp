#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/record/wire.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// A recorded process's end of the wire. Any thread may call it. With no recorder at the other end,
/// or once that has gone, it discards what it is given.
class Link final : public Sink {
 public:
  /// Connects to the socket that the environment names.
  Link();

  void send(Event event) override;
  void send(const SharedBoard& shared);

  /// Keeps the span until `flush`.
  void add(Span span, std::string_view name, const Arguments& arguments = {});
  void flush();

  /// All but the pointers of the Marks for one more launch. Throws Error past 65,535 names.
  Marks next_marks(std::span<const char* const> names);

  /// In the child of a fork, where other threads' locks stay taken for ever.
  void abandon() { socket_ = Descriptor{}; }

 private:
  void send_frames(std::string_view frames, int attached = -1);

  std::mutex socket_mutex_;
  Descriptor socket_;

  std::mutex flush_mutex_;  // so that `flush` returns only once all earlier spans have left
  std::mutex mutex_;
  Names names_;
  ArgumentLists arguments_;
  std::vector<Span> spans_;
  std::map<std::vector<std::string>, std::uint16_t> first_names_;
  std::uint32_t mark_names_ = 1;  // 0 is the life of a marker
  std::uint32_t launches_ = 0;
};

}  // namespace cagtp::trace::detail
