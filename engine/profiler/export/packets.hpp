#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/detail/perfetto_notes.hpp"
#include "engine/profiler/export/format.hpp"

namespace cagtp::trace::detail {

/// Writes Perfetto's TracePackets, on one sequence. The numbers are those of its .proto files.
class Packets {
 public:
  using Message = protozero::pbf_writer;
  enum class Type : std::uint8_t { begin = 1, end = 2, instant = 3, counter = 4 };

  explicit Packets(Output& out) : out_(out) {
    write([](Message& packet) { packet.add_uint32(sequence_flags, state_cleared); });
  }

  void describe_process(int id, std::string_view name, Time origin,
                        const std::vector<std::string>& notes) {
    describe(static_cast<std::uint64_t>(id), [&](Message& track) {
      track.add_int64(perfetto_notes::origin, origin);
      for (const std::string& note : notes) {
        track.add_string(perfetto_notes::metadata, note);
      }
      Message process{track, 3};
      process.add_int32(1, id);
      process.add_string(6, name.data(), name.size());
    });
  }

  void describe_thread(std::uint64_t id, int process, int number, std::string_view name,
                       const std::string& note) {
    describe(id, [&](Message& track) {
      track.add_string(perfetto_notes::metadata, note);
      Message thread{track, 4};
      thread.add_int32(1, process);
      thread.add_int32(2, number);
      thread.add_string(5, name.data(), name.size());
    });
  }

  /// One that has no `note` follows from the slices.
  void describe_counter(std::uint64_t id, int process, std::string_view name,
                        const std::string& unit, const std::string& note) {
    describe(id, [&](Message& track) {
      note.empty() ? track.add_bool(perfetto_notes::derived, true)
                   : track.add_string(perfetto_notes::metadata, note);
      track.add_string(2, name.data(), name.size());
      track.add_uint64(5, static_cast<std::uint64_t>(process));
      // A nested writer would leave out the empty message that marks the track as a counter's.
      std::string counter;
      if (!unit.empty()) {
        Message{counter}.add_string(6, unit);
      }
      track.add_message(8, counter);
    });
  }

  /// `fill` adds to the event with the functions below.
  void event(Type type, std::uint64_t track, std::uint64_t time, const auto& fill) {
    write([&](Message& packet) {
      packet.add_uint64(8, time);
      packet.add_uint32(sequence_flags, needs_state);
      Message event{packet, 11};
      event.add_enum(9, static_cast<int>(type));
      event.add_uint64(11, track);
      fill(event);
    });
  }

  void name(Message& event, std::string_view category, std::string_view text) {
    event.add_uint64(3, intern(categories_, 1, category));
    event.add_uint64(10, intern(names_, 2, text));
  }

  template <class Value>
  void annotate(Message& event, std::string_view key, const Value& value) {
    Message annotation{event, 4};
    annotation.add_uint64(1, intern(keys_, 3, key));
    if constexpr (std::is_same_v<Value, std::string>) {
      annotation.add_string(6, value);
    } else if constexpr (std::is_same_v<Value, double>) {
      annotation.add_double(5, value);
    } else {
      constexpr int field = std::is_same_v<Value, bool> ? 2 : std::is_unsigned_v<Value> ? 3 : 4;
      annotation.add_uint64(field, static_cast<std::uint64_t>(value));
    }
  }

  static void flow(Message& event, std::uint64_t id, bool ends) {
    event.add_fixed64(ends ? 48 : 47, id);
  }

  static void value(Message& event, double sample) { event.add_double(44, sample); }

 private:
  static constexpr int sequence_flags = 13;
  static constexpr std::uint32_t state_cleared = 1;
  static constexpr std::uint32_t needs_state = 2;

  /// A text is sent once, in the first packet that uses it, and by its number from then on.
  std::uint64_t intern(Names& known, protozero::pbf_tag_type field, std::string_view text) {
    const std::uint32_t before = known.size();
    const std::uint64_t id = known.number(text) + std::uint64_t{1};
    if (known.size() != before) {
      Message data{interned_};
      Message entry{data, field};
      entry.add_uint64(1, id);
      entry.add_string(2, text.data(), text.size());
    }
    return id;
  }

  void describe(std::uint64_t id, const auto& fill) {
    write([&](Message& packet) {
      Message track{packet, 60};
      track.add_uint64(1, id);
      fill(track);
    });
  }

  void write(const auto& fill) {
    bytes_.clear();
    {
      Message trace{bytes_};
      Message packet{trace, 1};
      packet.add_uint32(10, 1);
      fill(packet);
      if (!interned_.empty()) {
        packet.add_message(12, interned_);
        interned_.clear();
      }
    }
    out_.append(bytes_);
    out_.flush_if_full();
  }

  Output& out_;
  std::string bytes_;
  std::string interned_;
  Names categories_;
  Names names_;
  Names keys_;
};

}  // namespace cagtp::trace::detail
