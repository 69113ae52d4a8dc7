#include "engine/profiler/import/chrome_events.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/import/splitter.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {
namespace {

using Category = Span::Category;

/// PyTorch's categories, old and new, rocprofv3's, and those of our own exports. In a list with
/// commas, the first that is known decides.
Category category_of(std::string_view list) {
  static constexpr auto known = std::to_array<std::pair<std::string_view, Category>>({
      {"kernel", Category::kernel},
      {"kernel_dispatch", Category::kernel},
      {"cuda_runtime", Category::api},
      {"cuda_driver", Category::api},
      {"hip_api", Category::api},
      {"runtime", Category::api},
      {"api", Category::api},
      {"gpu_memcpy", Category::copy},
      {"gpu_memset", Category::copy},
      {"memory_copy", Category::copy},
      {"memcpy", Category::copy},
      {"memset", Category::copy},
      {"copy", Category::copy},
      {"user_annotation", Category::range},
      {"gpu_user_annotation", Category::range},
      {"nvtx", Category::range},
      {"range", Category::range},
  });
  const std::string words = lowercase(list);
  for (std::size_t at = 0; at < words.size();) {
    const std::size_t end = std::min(words.find_first_of(", ", at), words.size());
    const auto found = std::ranges::find(known, std::string_view{words}.substr(at, end - at),
                                         [](const auto& entry) { return entry.first; });
    if (found != known.end()) {
      return found->second;
    }
    at = end + 1;
  }
  return Category::host;
}

}  // namespace

void ChromeEvents::add_argument(const Members::Member& member) {
  PackedArguments& arguments = run_.arguments();
  const std::string_view number = member.number;
  if (const auto integer = parse<std::int64_t>(number)) {
    arguments.add(member.key, *integer);
  } else if (const auto real = parse<double>(number);
             real && number.find_first_of(".eE") != std::string_view::npos) {
    arguments.add(member.key, *real);
  } else if (!member.quoted && member.text.starts_with('[') &&
             member.text.find('"') == std::string_view::npos) {
    // A shape reads the same however the file is laid out.
    text_.clear();
    for (const char letter : member.text) {
      if (letter == ',') {
        text_ += ", ";
      } else if (letter > ' ') {
        text_ += letter;
      }
    }
    arguments.add(member.key, text_);
  } else {
    arguments.add(member.key, member.text);
  }
}

Span ChromeEvents::span_of(const ObjectParser& event, Time started) {
  const std::string_view stated = event.members.text("cat");
  Span span{.started = started,
            .ended = started,
            .name = run_.name_number(event.members.text("name")),
            .lane = run_.track_number(event.members.text("pid"), event.members.text("tid")),
            .category = category_of(stated)};
  ForeignRun::Track& track = run_.track(span.lane);
  track.categorised = track.categorised || !stated.empty();
  if (on_stream(span.category)) {
    span.device = run_.gpu_number(track.group, event.args.text("device"));
  }
  const bool may_launch = span.category != Category::host || stated.empty();
  if (!may_launch && event.members.text("ph") != "E" && event.members.text("ph") != "e") {
    run_.arguments().add(category_argument, stated);
  }
  for (const Members::Member& member : event.args.all) {
    const bool correlation =
        member.key == "correlation" || member.key == "correlation_id" || member.key == "corr_id";
    const bool field = correlation ? may_launch : member.key == "bytes" && on_stream(span.category);
    const auto number = field ? parse<std::uint64_t>(member.text) : std::nullopt;
    if (!number) {
      add_argument(member);
    } else if (correlation) {
      span.correlation = static_cast<std::uint32_t>(*number);
    } else {
      span.bytes = *number;
    }
  }
  span.arguments = run_.arguments().finish();
  return span;
}

Edge ChromeEvents::edge_of(const ObjectParser& event, Time time, bool begins) {
  return {span_of(event, time), begins, !event.members.text("name").empty()};
}

void ChromeEvents::note_order(const Span& span) {
  const Time before = std::exchange(run_.track(span.lane).last_start, span.started);
  oddities_[Oddity::out_of_order] += span.started < before ? 1 : 0;
}

void ChromeEvents::add_slice(const ObjectParser& event, Time started, Time duration) {
  Span span = span_of(event, started);
  span.ended = plus(started, duration);
  if (span.ended != 0 || started != 0) {
    note_order(span);
  }
  run_.add(span);
  const Members& members = event.members;
  if (const std::string_view flow = members.text("bind_id"); !flow.empty()) {
    using Role = FlowPoint::Role;
    const bool in = members.text("flow_in") == "true";
    const bool out = members.text("flow_out") == "true";
    run_.add(flow, FlowPoint{.time = started,
                             .name = span.name,
                             .track = span.lane,
                             .role = !in ? Role::start : (out ? Role::step : Role::end)});
  }
}

void ChromeEvents::add_flow(const ObjectParser& event, Time time, char phase) {
  using Role = FlowPoint::Role;
  const Members& members = event.members;
  const std::string_view category = members.text("cat");
  const std::string_view scoped_id = members.text("id2");
  // Each rank of PyTorch counts from 1.
  const bool local = category == "fwdbwd" || scoped_id.find("\"local\"") != std::string_view::npos;
  run_.add(fmt::format("{}\n{}\n{}{}", local ? members.text("pid") : "", category,
                       members.text("id"), scoped_id),
           FlowPoint{.time = time,
                     .name = run_.name_number(members.text("name")),
                     .track = run_.track_number(members.text("pid"), members.text("tid")),
                     .role = phase == 's' ? Role::start : (phase == 't' ? Role::step : Role::end),
                     .binds_next = phase == 'f' && members.text("bp") != "e"});
}

void ChromeEvents::add_edge(const ObjectParser& event, Time time, bool begins) {
  const Edge edge = edge_of(event, time, begins);
  note_order(edge.span);
  run_.add(std::to_string(edge.span.lane), edge);
}

/// Such a span may end on another thread, and with a global id in another process.
void ChromeEvents::add_asynchronous_edge(const ObjectParser& event, Time time, bool begins) {
  const Members& members = event.members;
  const std::string_view scoped_id = members.text("id2");
  const bool global = scoped_id.find("\"global\"") != std::string_view::npos;
  Edge edge = edge_of(event, time, begins);
  if (edge.span.category == Category::host) {
    edge.span.category = Category::range;
  }
  run_.add(
      fmt::format("{}\n{}\n{}\n{}{}\n{}", global ? "" : members.text("pid"), members.text("cat"),
                  members.text("scope"), members.text("id"), scoped_id, edge.span.name),
      edge);
}

void ChromeEvents::add_metadata(const ObjectParser& event) {
  const Members& members = event.members;
  std::string_view name = event.args.text("name");
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  if (members.text("name") == "thread_name") {
    run_.track(run_.track_number(members.text("pid"), members.text("tid"))).name = name;
  } else if (members.text("name") == "process_name") {
    run_.group(run_.group_number(members.text("pid"))).name = name;
  }
}

void ChromeEvents::add_header(const Members& header) {
  ObjectParser inner;
  Splitter devices{[&](Splitter::Part /*part*/, std::string_view object) {
    if (inner.parse(object)) {
      run_.gpu_properties[std::string(inner.members.text("id"))] = {
          .name = std::string(inner.members.text("name")),
          .sms = parse<std::uint16_t>(inner.members.text("numSms")).value_or(0)};
      // AMD's GPUs have such numbers too, and wider warps.
      const auto number = [&](const char* key) {
        return parse<std::uint8_t>(inner.members.text(key)).value_or(0);
      };
      if (number("warpSize") == 32 && !inner.members.text("name").starts_with("AMD")) {
        run_.capabilities[std::string(inner.members.text("id"))] =
            10 * number("computeMajor") + number("computeMinor");
      }
    }
  }};
  if (const Members::Member list = header.find("deviceProperties"); !list.quoted) {
    devices.feed(list.text);
  }
  if (const std::string_view job = header.text("distributedInfo");
      !job.empty() && inner.parse(job)) {
    // Several documents in one file are several ranks, and no event says which is its own.
    const auto rank = parse<std::int32_t>(inner.members.text("rank")).value_or(-1);
    run_.rank = ++ranks_stated_ == 1 ? rank : -1;
  }
  if (const std::string_view host = header.text("host_name"); !host.empty()) {
    run_.host = host;
  }
  epoch_ = parse<Time>(header.text("baseTimeNanoseconds")).value_or(epoch_);
}

}  // namespace cagtp::trace::detail
