#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "engine/trace/events.hpp"

/// An event's bytes before framing: the length of its JSON, the JSON, then records or pixels.
namespace cagtp::trace::detail {

inline constexpr std::size_t max_json_bytes = std::size_t{32} << 20;

using PayloadSink = std::function<void(std::uint16_t type, std::string_view payload)>;

/// Many tasks, spans or samples become several events, so that a cut file loses few of them.
void to_payloads(const Event& event, const PayloadSink& sink);

/// Nothing if the type or a role is unknown. Throws InputError if the event contradicts itself.
std::optional<Event> from_payload(std::uint16_t type, std::string_view payload);

}  // namespace cagtp::trace::detail
