#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

/// NVTX's extension for payloads, as far as it names ranges. Its types are declared here, because a
/// program may bring it along although our toolkit has no header for it.
namespace cagtp::trace::detail::payload {

/// nvtxExtModuleInfo_t
struct Module {
  struct Segment {
    std::size_t id;
    std::size_t count;
    std::intptr_t* slots;
  };
  std::uint16_t version;
  std::uint16_t size;
  std::uint16_t id;
  std::uint16_t compatibility;
  std::size_t count;
  Segment* segments;
};

inline constexpr std::uint16_t module_id = 2;
inline constexpr std::uint16_t known_compatibility = 0x0104;

enum class Slot : std::uint8_t { register_schema = 0, mark = 2, push, pop, start, end };

/// nvtxPayloadData_t
struct Data {
  std::uint64_t schema;
  std::size_t size;
  const char* bytes;
};

/// nvtxPayloadSchemaAttr_t
struct SchemaAttributes;

std::uint64_t register_schema(const void* domain, const SchemaAttributes* attributes);

/// The text that the payloads give as their event's message.
std::optional<std::string> message_of(const void* domain, std::span<const Data> payloads);

/// The message, or else the name of a schema, or else nothing.
std::string name_of(const void* domain, std::span<const Data> payloads);

}  // namespace cagtp::trace::detail::payload
