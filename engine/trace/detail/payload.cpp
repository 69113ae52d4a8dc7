#include "engine/trace/detail/payload.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

#include "engine/base/units.hpp"
#include "engine/trace/detail/bytes.hpp"
#include "engine/trace/detail/columns.hpp"
#include "engine/trace/detail/json.hpp"
#include "engine/trace/detail/pieces.hpp"
#include "engine/trace/detail/schema.hpp"

namespace cagtp::trace::detail {
namespace {

void check_json_size(std::size_t size) {
  if (size > max_json_bytes) {
    throw InputError("An event holds " + units::bytes(size) + " of text, and the limit is " +
                     units::bytes(max_json_bytes) + ". Split it into smaller events.");
  }
}

std::string begin_with(const std::string& json) {
  check_json_size(json.size());
  std::string payload;
  put(payload, static_cast<std::uint32_t>(json.size()));
  return payload += json;
}

std::string begin_payload(const Event& event) { return begin_with(to_json(event)); }

void write(const auto& event, const PayloadSink& sink) {
  sink(type_id(event), begin_payload(event));
}

void write(const Tasks& tasks, const PayloadSink& sink) {
  const std::string head = begin_payload(Tasks{.run = tasks.run});
  for_each_piece(std::span{tasks.records}, [&](std::span<const TaskRecord> records) {
    std::string payload = head;
    put_table(payload, records);
    sink(type_id(tasks), payload);
  });
}

/// Spans that each have a long name or a stack of their own are halved until their text is well
/// within the limits on its size and on its number of objects.
void write_piece(const Spans& piece, const PayloadSink& sink) {
  const std::string json = to_json(piece);
  const std::span spans{piece.spans};
  if (json.size() > max_json_bytes / 4 && spans.size() > 1) {
    write_piece(excerpt(piece, spans.first(spans.size() / 2)), sink);
    write_piece(excerpt(piece, spans.subspan(spans.size() / 2)), sink);
    return;
  }
  std::string payload = begin_with(json);
  put_table(payload, spans);
  sink(type_id(piece), payload);
}

void write(const Spans& spans, const PayloadSink& sink) {
  for_each_piece(std::span{spans.spans}, [&](std::span<const Span> some) {
    write_piece(some.size() == spans.spans.size() ? spans : excerpt(spans, some), sink);
  });
}

void write(const Counter& counter, const PayloadSink& sink) {
  if (counter.times.size() != counter.values.size()) {
    throw InputError("The counter " + counter.name + " needs one value for each of its times.");
  }
  const std::string head = begin_payload(Counter{.run = counter.run,
                                                 .name = counter.name,
                                                 .unit = counter.unit,
                                                 .device = counter.device,
                                                 .process = counter.process});
  auto value = counter.values.begin();
  for_each_piece(std::span{counter.times}, [&](std::span<const Time> times) {
    std::vector<SampleRow> rows;
    rows.reserve(times.size());
    for (const Time time : times) {
      rows.push_back({time, std::bit_cast<std::uint64_t>(*value++)});
    }
    std::string payload = head;
    put_table<SampleRow>(payload, rows);
    sink(type_id(counter), payload);
  });
}

void write(const Occupancy& occupancy, const PayloadSink& sink) {
  std::string payload = begin_payload(occupancy);
  put_table(payload, std::span{occupancy.workers});
  sink(type_id(occupancy), payload);
}

void write(const Dependencies& dependencies, const PayloadSink& sink) {
  std::string payload = begin_payload(dependencies);
  for_each_piece(std::span{dependencies.links},
                 [&](std::span<const Link> some) { put_table(payload, some); });
  sink(type_id(dependencies), payload);
}

void write(const Image& image, const PayloadSink& sink) {
  std::string payload = begin_payload(image);
  payload.append(image.pixels.begin(), image.pixels.end());
  sink(type_id(image), payload);
}

void write(const FilePiece& piece, const PayloadSink& sink) {
  sink(type_id(piece), begin_payload(piece).append(piece.bytes.begin(), piece.bytes.end()));
}

void check_tile_count(std::uint64_t count) {
  if (count > Tiles::most) {
    throw InputError("A tile map holds " + units::count(count) +
                     " tiles or tasks, and the limit is " + units::count(Tiles::most) +
                     ". Use larger tiles.");
  }
}

void write(const Tiles& tiles, const PayloadSink& sink) {
  check_tile_count(std::uint64_t{tiles.rows} * tiles.columns);
  std::string payload = begin_payload(tiles);
  for (const std::span list : {std::span{tiles.tile_of}, std::span{tiles.finished}}) {
    check_tile_count(list.size());
    put(payload, static_cast<std::uint32_t>(list.size()));
    for_each_piece(list, [&](std::span<const std::uint32_t> some) { put_table(payload, some); });
  }
  sink(type_id(tiles), payload);
}

void read_bulk(std::string_view /*in*/, auto& /*event*/) {}

/// Version 1 gives a scene's shape only in its facts, as "1,024 × 512 pixels" and "200".
void read_bulk(std::string_view /*in*/, Dataset& dataset) {
  const auto fact = [&](std::string_view name) {
    const auto found = std::ranges::find(dataset.facts, name, &Fact::name);
    return found == dataset.facts.end() ? std::string{} : found->value;
  };
  if (!dataset.shape.empty() || !fact("Size").ends_with(" pixels")) {
    return;
  }
  std::string text = fact("Size") + ' ' + fact("Bands");
  std::erase(text, ',');
  std::istringstream words{text};
  std::vector<std::uint64_t> shape(3);
  if (std::string word; words >> shape[0] >> word >> shape[1] >> word >> shape[2]) {
    dataset.kind = DatasetKind::scene;
    dataset.shape = std::move(shape);
  }
}

void read_bulk(std::string_view in, Tasks& tasks) { tasks.records = take_table<TaskRecord>(in); }

void read_bulk(std::string_view in, Occupancy& occupancy) {
  occupancy.workers = take_table<WorkerLoad>(in);
}

void read_bulk(std::string_view in, Spans& spans) {
  spans.spans = take_table<Span>(in);
  std::erase_if(spans.spans, [](const Span& span) { return !is_known(span.category); });
  for (const Span& span : spans.spans) {
    if (span.name >= spans.names.size() || span.arguments > spans.arguments.size()) {
      damaged("a span's name or arguments are missing");
    }
  }
}

void read_bulk(std::string_view in, Dependencies& dependencies) {
  constexpr std::size_t most_links = 1U << 22U;
  std::vector<Link>& links = dependencies.links;
  do {
    std::ranges::copy(take_table<Link>(in), std::back_inserter(links));
    if (links.size() > most_links) {
      throw InputError("A plan has more than " + units::count(most_links) +
                       " dependencies, which is the limit.");
    }
  } while (!in.empty());
}

void read_bulk(std::string_view in, Image& image) {
  const std::size_t channels = image.role == Image::Role::scene ? 3 : 1;
  if (in.size() % channels != 0 ||
      in.size() / channels != std::uint64_t{image.rows} * image.columns) {
    damaged("an image's pixels do not match its rows and columns");
  }
  image.pixels.assign(in.begin(), in.end());
}

void read_bulk(std::string_view in, FilePiece& piece) { piece.bytes.assign(in.begin(), in.end()); }

void read_bulk(std::string_view /*in*/, Scatter& scatter) {
  const auto fits = [&](const auto& list) {
    return list.empty() || list.size() == scatter.x.size();
  };
  if (scatter.y.size() != scatter.x.size() || !fits(scatter.groups) || !fits(scatter.truth)) {
    damaged("a scatter's lists differ in length");
  }
}

void read_bulk(std::string_view /*in*/, HeatMap& map) {
  if (map.values.size() != map.rows.size() * map.columns.size()) {
    damaged("a heat map's values do not match its rows and columns");
  }
}

/// Version 1 has the samples in the JSON, and no table.
void read_bulk(std::string_view in, Counter& counter) {
  if (counter.times.size() != counter.values.size()) {
    damaged("a counter's times and values differ in number");
  }
  if (!in.empty()) {
    for (const SampleRow& row : take_table<SampleRow>(in)) {
      counter.times.push_back(row.time);
      counter.values.push_back(std::bit_cast<double>(row.bits));
    }
  }
}

std::vector<std::uint32_t> take_tile_list(std::string_view& in, std::uint64_t tiles) {
  const auto count = take<std::uint32_t>(in);
  check_tile_count(count);
  std::vector<std::uint32_t> list;
  do {
    for (const std::uint32_t tile : take_table<std::uint32_t>(in)) {
      if ((tile >= tiles && tile != Tiles::none) || list.size() == count) {
        damaged("a tile lies outside its map");
      }
      list.push_back(tile);
    }
  } while (list.size() < count);
  return list;
}

void read_bulk(std::string_view in, Tiles& tiles) {
  const std::uint64_t count = std::uint64_t{tiles.rows} * tiles.columns;
  check_tile_count(count);
  tiles.tile_of = take_tile_list(in, count);
  tiles.finished = take_tile_list(in, count);
}

template <std::size_t Index = 0>
std::optional<Event> empty_event(std::uint16_t type) {
  if constexpr (Index == std::variant_size_v<Event>) {
    return std::nullopt;
  } else {
    if (type_id(std::variant_alternative_t<Index, Event>{}) == type) {
      return std::make_optional<Event>(std::in_place_index<Index>);
    }
    return empty_event<Index + 1>(type);
  }
}

}  // namespace

void to_payloads(const Event& event, const PayloadSink& sink) {
  std::visit([&](const auto& held) { write(held, sink); }, event);
}

std::optional<Event> from_payload(std::uint16_t type, std::string_view payload) {
  std::optional<Event> event = empty_event(type);
  if (!event) {
    return event;
  }
  const auto json_size = take<std::uint32_t>(payload);
  check_json_size(json_size);
  try {
    from_json(take_bytes(payload, json_size), *event);
  } catch (const UnknownValue&) {
    return std::nullopt;
  } catch (const BadJson& error) {
    damaged(std::string("an event cannot be read, as ") + error.what());
  }
  std::visit([&](auto& held) { read_bulk(payload, held); }, *event);
  return event;
}

}  // namespace cagtp::trace::detail
