#include "engine/profiler/record/inject/payload.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

namespace cagtp::trace::detail::payload {

/// nvtxPayloadSchemaEntry_t
struct Entry {
  std::uint64_t flags;
  std::uint64_t type;
  const char* name;
  const char* description;
  std::uint64_t length;
  std::uint64_t offset;
  const void* semantics;
  const void* reserved;
};

struct SchemaAttributes {
  enum Field : std::uint16_t {
    has_name = 1U << 1U,
    has_entries = 1U << 4U,
    has_count = 1U << 5U,
    has_packing = 1U << 7U,
    has_id = 1U << 8U
  };
  std::uint64_t fields;
  const char* name;
  std::uint64_t type;
  std::uint64_t flags;
  const Entry* entries;
  std::size_t count;
  std::size_t size;
  std::size_t packing;
  std::uint64_t id;
};

namespace {

constexpr std::uint64_t by_pointer = 1U << 1U;
constexpr std::uint64_t by_offset = 3U << 2U;
constexpr std::uint64_t array_kinds = 7U << 4U;
constexpr std::uint64_t fixed_array = 1U << 4U;
constexpr std::uint64_t terminated_array = 2U << 4U;
constexpr std::uint64_t roles = 3U << 10U;
constexpr std::uint64_t message_role = 1U << 10U;

constexpr std::uint64_t registered_string = 80;

bool is_string(std::uint64_t type) { return type == 75 || type == 76; }

/// Whether the entry holds an address. A registered string's handle is the address of its text.
bool holds_address(const Entry& entry) {
  return (entry.flags & by_pointer) != 0 || entry.type == registered_string ||
         (is_string(entry.type) && entry.length == 0 && (entry.flags & array_kinds) == 0);
}

/// Of one value, which is its alignment too. 0 for the types that are not known here.
std::size_t unit_of(const Entry& entry) {
  static constexpr std::array<std::uint8_t, 28> basic{0, 1, 1, 2, 2, 4, 4, 8,  8, 8, 8, 1, 1, 2,
                                                      2, 4, 4, 8, 8, 4, 8, 16, 8, 8, 4, 1, 2, 4};
  static constexpr std::array<std::uint8_t, 9> from_68{4, 4, 8, 4, 8, 4, 8, 1, 1};
  if (holds_address(entry)) {
    return sizeof(void*);
  }
  if (entry.type < basic.size()) {
    return basic.at(entry.type);
  }
  return entry.type - 68 < from_68.size() ? from_68.at(entry.type - 68) : 0;
}

/// The entry that is the event's message, with its offset, unless that depends on the data.
std::optional<Entry> message_entry(const SchemaAttributes& schema) {
  if ((schema.fields & SchemaAttributes::has_entries) == 0 || schema.entries == nullptr) {
    return std::nullopt;
  }
  const bool counted = (schema.fields & SchemaAttributes::has_count) != 0 && schema.count != 0;
  const bool packed = (schema.fields & SchemaAttributes::has_packing) != 0 && schema.packing != 0;
  bool placed = true;
  std::size_t next = 0;
  for (std::size_t i = 0; counted ? i < schema.count : schema.entries[i].type != 0; ++i) {
    Entry entry = schema.entries[i];
    const std::size_t unit = (entry.flags & by_offset) == 0 ? unit_of(entry) : 0;
    const std::uint64_t array = entry.flags & array_kinds;
    placed = unit != 0 && (placed || entry.offset != 0);
    if (placed && entry.offset == 0) {
      const std::size_t alignment = packed ? std::min(unit, schema.packing) : unit;
      entry.offset = (next + alignment - 1) / alignment * alignment;
    }
    if ((entry.flags & roles) == message_role) {
      const bool text = is_string(entry.type) || entry.type == registered_string;
      return placed && text && array <= terminated_array ? std::optional{entry} : std::nullopt;
    }
    const bool several = (entry.flags & by_pointer) == 0 && entry.length != 0 &&
                         (array == fixed_array || is_string(entry.type));
    next = entry.offset + unit * (several ? entry.length : 1);
    placed = placed && (array <= fixed_array || (entry.flags & by_pointer) != 0);
  }
  return std::nullopt;
}

struct Schema {
  std::string name;
  std::optional<Entry> message;
};

struct Schemas {
  std::mutex mutex;
  std::map<std::pair<const void*, std::uint64_t>, Schema> known;
  std::uint64_t next_id = std::uint64_t{1} << 32U;
};

Schemas& schemas() {
  static auto& all = *new Schemas;
  return all;
}

Schema schema_of(const void* domain, const Data& data) {
  if (is_string(data.schema)) {
    return {.message = Entry{.flags = terminated_array, .type = data.schema}};
  }
  const std::scoped_lock lock(schemas().mutex);
  const auto found = schemas().known.find({domain, data.schema});
  return found != schemas().known.end() ? found->second : Schema{};
}

std::optional<std::string> text_in(const Data& data, const Entry& entry) {
  if (data.bytes == nullptr || entry.offset >= data.size) {
    return std::nullopt;
  }
  const char* text = data.bytes + entry.offset;
  std::size_t most = std::min<std::size_t>(data.size - entry.offset, PTRDIFF_MAX);
  if (holds_address(entry)) {
    if (most < sizeof text) {
      return std::nullopt;
    }
    std::memcpy(static_cast<void*>(&text), data.bytes + entry.offset, sizeof text);
    most = PTRDIFF_MAX;
  }
  if (text == nullptr) {
    return std::nullopt;
  }
  return std::string(
      text, strnlen(text, entry.length != 0 ? std::min<std::size_t>(most, entry.length) : most));
}

}  // namespace

std::uint64_t register_schema(const void* domain, const SchemaAttributes* attributes) {
  if (attributes == nullptr) {
    return 0;
  }
  const bool named =
      (attributes->fields & SchemaAttributes::has_name) != 0 && attributes->name != nullptr;
  const bool numbered = (attributes->fields & SchemaAttributes::has_id) != 0 && attributes->id != 0;
  const std::scoped_lock lock(schemas().mutex);
  const std::uint64_t id = numbered ? attributes->id : schemas().next_id++;
  schemas().known[{domain, id}] = {named ? attributes->name : "", message_entry(*attributes)};
  return id;
}

std::optional<std::string> message_of(const void* domain, std::span<const Data> payloads) {
  for (const Data& data : payloads) {
    if (const std::optional<Entry> entry = schema_of(domain, data).message) {
      return text_in(data, *entry);
    }
  }
  return std::nullopt;
}

std::string name_of(const void* domain, std::span<const Data> payloads) {
  if (auto message = message_of(domain, payloads)) {
    return std::move(*message);
  }
  return payloads.empty() ? "" : schema_of(domain, payloads.front()).name;
}

}  // namespace cagtp::trace::detail::payload
