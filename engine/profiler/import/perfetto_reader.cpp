// Reads the protobuf that export/packets.hpp writes. It says what our Chrome JSON says, so each
// packet is put into those terms and the same Importer makes the runs.

#include <algorithm>
#include <bit>
#include <map>

#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>

#include "engine/base/units.hpp"
#include "engine/profiler/detail/argument_json.hpp"
#include "engine/profiler/detail/perfetto_notes.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/import/importer.hpp"
#include "engine/profiler/import/reader.hpp"
#include "engine/trace/detail/json.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {
namespace {

/// The fields of one message. One of the wrong type counts as missing.
class ProtoFields {
 public:
  explicit ProtoFields(std::string_view bytes) {
    using Type = protozero::pbf_wire_type;
    for (protozero::pbf_reader reader{bytes.data(), bytes.size()}; reader.next();) {
      const std::uint32_t tag = reader.tag();
      if (reader.wire_type() == Type::length_delimited) {
        const protozero::data_view view = reader.get_view();
        texts_.emplace_back(tag, std::string_view{view.data(), view.size()});
      } else if (reader.wire_type() == Type::varint) {
        numbers_.emplace_back(tag, reader.get_uint64());
      } else if (reader.wire_type() == Type::fixed64) {
        numbers_.emplace_back(tag, reader.get_fixed64());
      } else {
        reader.skip();
      }
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> number(std::uint32_t tag) const {
    return first(numbers_, tag);
  }
  [[nodiscard]] std::optional<std::string_view> text(std::uint32_t tag) const {
    return first(texts_, tag);
  }
  void each_text(std::uint32_t tag, const auto& visit) const {
    for (const auto& [its_tag, bytes] : texts_) {
      if (its_tag == tag) {
        visit(bytes);
      }
    }
  }

 private:
  template <class Value>
  static std::optional<Value> first(const std::vector<std::pair<std::uint32_t, Value>>& fields,
                                    std::uint32_t tag) {
    const auto found = std::ranges::find(fields, tag, &std::pair<std::uint32_t, Value>::first);
    return found != fields.end() ? std::optional{found->second} : std::nullopt;
  }

  std::vector<std::pair<std::uint32_t, std::uint64_t>> numbers_;
  std::vector<std::pair<std::uint32_t, std::string_view>> texts_;
};

class PacketReader {
 public:
  PacketReader(Importer& importer, const std::filesystem::path& path)
      : importer_(importer), path_(path) {}

  void add(std::string_view bytes) {
    allowance_ += most_text_per_byte * bytes.size();
    const ProtoFields packet{bytes};
    const ProtoFields interned{packet.text(12).value_or("")};
    for (const std::uint32_t kind : {categories, names, keys}) {
      interned.each_text(kind, [&](std::string_view entry) {
        const ProtoFields fields{entry};
        texts_[{kind, fields.number(1).value_or(0)}] = quoted(fields.text(2));
      });
    }
    if (const auto descriptor = packet.text(60)) {
      describe(ProtoFields{*descriptor});
    } else if (const auto event = packet.text(11)) {
      add_event(ProtoFields{*event}, static_cast<Time>(packet.number(8).value_or(0)));
    }
  }

  /// Slices that a cut left open last to the last time in the file.
  void finish() {
    for (auto& [id, track] : tracks_) {
      while (!track.open.empty()) {
        importer_.count(Oddity::begin_without_end);
        end_slice(track, last_time_);
      }
    }
  }

 private:
  static constexpr std::uint32_t categories = 1;
  static constexpr std::uint32_t names = 2;
  static constexpr std::uint32_t keys = 3;

  /// A name is stored once, and spelled out for each event that has it.
  static constexpr std::size_t most_text_per_byte = 1000;

  struct Slice {
    std::string members;
    Time started = 0;
    Time ended = 0;
  };
  struct Track {
    std::string ids;
    std::string name;
    Time origin = 0;
    bool derived = false;
    std::vector<Slice> slices;  // held until the outermost ends, to keep their order
    std::vector<std::size_t> open;
  };

  static std::string quoted(std::optional<std::string_view> text) {
    return json_string(std::string{text.value_or("")});
  }

  void charge(std::size_t text) {
    if (text > allowance_) {
      throw unreadable(path_,
                       fmt::format("Its events' names and arguments pass the limit, which is "
                                   "64 MiB and {} times its size. Export it as JSON.",
                                   units::count(most_text_per_byte)));
    }
    allowance_ -= text;
  }

  void send(const Track& track, char phase, std::string_view members) {
    importer_.add(Splitter::Part::event,
                  fmt::format(R"({{"ph":"{}"{},{}}})", phase, track.ids, members));
  }

  void describe(const ProtoFields& descriptor) {
    const std::uint64_t id = descriptor.number(1).value_or(0);
    const auto process = descriptor.text(3);
    const ProtoFields owner{process.value_or(descriptor.text(4).value_or(""))};
    const std::uint64_t pid = owner.number(1).value_or(descriptor.number(5).value_or(0));
    Track& track = tracks_[id];
    track.ids = fmt::format(R"(,"pid":{},"tid":{})", pid, id);
    track.name =
        quoted(process ? owner.text(6) : owner.text(5).value_or(descriptor.text(2).value_or("")));
    track.origin =
        static_cast<Time>(descriptor.number(perfetto_notes::origin).value_or(tracks_[pid].origin));
    track.derived = descriptor.number(perfetto_notes::derived).has_value();
    descriptor.each_text(perfetto_notes::metadata, [&](std::string_view arguments) {
      send(track, 'M', fmt::format(R"("args":{})", arguments));
    });
    send(track, 'M',
         fmt::format(R"("name":"{}_name","args":{{"name":{}}})", process ? "process" : "thread",
                     track.name));
  }

  [[nodiscard]] std::string_view text_of(std::uint32_t kind,
                                         std::optional<std::uint64_t> id) const {
    const auto found = texts_.find({kind, id.value_or(0)});
    return found != texts_.end() ? found->second : std::string_view{R"("")"};
  }

  static std::string value_of(const ProtoFields& annotation) {
    if (const auto truth = annotation.number(2)) {
      return *truth != 0 ? "true" : "false";
    }
    if (const auto count = annotation.number(3)) {
      return std::to_string(*count);
    }
    if (const auto integer = annotation.number(4)) {
      return json_value(static_cast<std::int64_t>(*integer));
    }
    const auto real = annotation.number(5);
    return real ? json_value(std::bit_cast<double>(*real)) : quoted(annotation.text(6));
  }

  [[nodiscard]] std::string members_of(const ProtoFields& event) {
    std::string arguments;
    event.each_text(4, [&](std::string_view bytes) {
      const ProtoFields annotation{bytes};
      if (arguments.size() <= Splitter::most_object_bytes) {
        arguments += fmt::format("{}{}:{}", arguments.empty() ? "" : ",",
                                 text_of(keys, annotation.number(1)), value_of(annotation));
      }
    });
    std::string members =
        fmt::format(R"("cat":{},"name":{},"args":{{{}}})", text_of(categories, event.number(3)),
                    text_of(names, event.number(10)), arguments);
    charge(members.size());
    return members;
  }

  void add_event(const ProtoFields& event, Time stamp) {
    enum Type : std::uint8_t { begin = 1, end, instant, counter };
    Track& track = tracks_[event.number(11).value_or(0)];
    const Time time = plus(track.origin, stamp);
    last_time_ = std::max(last_time_, time);
    const std::uint64_t type = event.number(9).value_or(0);
    if (type == begin) {
      track.open.push_back(track.slices.size());
      track.slices.push_back({members_of(event), time});
    } else if (type == end) {
      track.open.empty() ? importer_.count(Oddity::end_without_begin) : end_slice(track, time);
    } else if (type == instant) {
      send(track, 'i', fmt::format(R"({},"ts":{}e-3)", members_of(event), time));
    } else if (type == counter && !track.derived) {
      charge(track.name.size());
      send(track, 'C',
           fmt::format(R"("name":{},"ts":{}e-3,"args":{{"value":{}}})", track.name, time,
                       json_value(std::bit_cast<double>(event.number(44).value_or(0)))));
    }
  }

  void end_slice(Track& track, Time time) {
    track.slices[track.open.back()].ended = time;
    track.open.pop_back();
    if (track.open.empty()) {
      for (const Slice& slice : std::exchange(track.slices, {})) {
        send(track, 'X',
             fmt::format(R"({},"ts":{}e-3,"dur":{}e-3)", slice.members, slice.started,
                         elapsed(slice.started, slice.ended)));
      }
    }
  }

  Importer& importer_;
  const std::filesystem::path& path_;
  std::size_t allowance_ = Splitter::most_object_bytes;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::string> texts_;  // as JSON
  std::map<std::uint64_t, Track> tracks_;
  Time last_time_ = earliest;
};

/// Our first packet, which only begins the sequence.
bool begins_as_our_protobuf(std::string_view bytes) {
  return bytes.starts_with("\x0A\x04\x50\x01\x68\x01");
}

/// Takes the whole packets from the front of `bytes`, and returns their size.
std::size_t read_packets(std::string_view bytes, PacketReader& packets) {
  protozero::pbf_reader reader{bytes.data(), bytes.size()};
  for (std::size_t done = 0;; done = bytes.size() - reader.length()) {
    protozero::data_view packet;
    try {
      if (!reader.next()) {
        return done;
      }
      if (reader.tag() != 1 || reader.wire_type() != protozero::pbf_wire_type::length_delimited) {
        throw protozero::invalid_tag_exception{};
      }
      packet = reader.get_view();
    } catch (const protozero::end_of_buffer_exception&) {
      return done;
    }
    packets.add({packet.data(), packet.size()});
  }
}

Opened read_perfetto(Blocks& blocks, const std::function<void(Event)>& consume,
                     const std::function<void(double)>& tell) {
  constexpr double reading_share = 0.8;
  Importer importer{blocks.path().filename()};
  PacketReader packets{importer, blocks.path()};
  std::string unread;
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    tell(reading_share * blocks.share_read());
    try {
      unread.erase(0, read_packets(unread.append(block), packets));
    } catch (const protozero::exception&) {
      throw unreadable(blocks.path(), "One of its packets is damaged. Export it again.");
    }
    if (unread.size() > Splitter::most_object_bytes) {
      throw unreadable(blocks.path(),
                       fmt::format("One of its packets is longer than the limit of {}.",
                                   units::bytes(Splitter::most_object_bytes)));
    }
  }
  packets.finish();
  return {.cut = !unread.empty() || blocks.cut(),
          .unread_bytes = unread.size(),
          .imported = importer.finish(
              consume, [&](double share) { tell(reading_share + (1 - reading_share) * share); })};
}

}  // namespace

Reader perfetto_reader() {
  return {"Perfetto's protobuf", {".pftrace"}, begins_as_our_protobuf, read_perfetto};
}

}  // namespace cagtp::trace::detail
