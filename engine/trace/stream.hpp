#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// It rises when an older reader would take a stream for something else. A reader of version 1
/// would find no samples in a counter, and would join the lanes of different processes.
inline constexpr std::uint32_t format_version = 2;

/// The bytes with which every stream and .cagtp file begins.
std::string stream_header();

/// The event as one or more whole frames. Frames stand alone, so any of them may be left out.
std::string encode(const Event& event);

/// Turns bytes, cut anywhere, back into events. Frames of unknown types are skipped.
class Decoder {
 public:
  Decoder();
  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  ~Decoder();

  void feed(std::string_view bytes);

  /// The next event, or nothing until more is fed. Throws InputError if the bytes are not a
  /// stream, come from a newer format version, are damaged or are past a limit.
  std::optional<Event> next();

  /// Bytes fed that are not yet a whole frame. At the end of a file, they mean that it was cut.
  [[nodiscard]] std::size_t pending() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cagtp::trace
