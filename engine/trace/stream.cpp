#include "engine/trace/stream.hpp"

#include <algorithm>
#include <new>

#include <fmt/core.h>
#include <zstd.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/trace/detail/bytes.hpp"
#include "engine/trace/detail/payload.hpp"
#include "engine/trace/protocol/link.hpp"

namespace cagtp::trace {
namespace {

using detail::damaged;
using detail::put;
using detail::take;

/// As in PNG, the first byte and the line end show up a transfer in text mode.
constexpr std::string_view magic = "\211CAGTP\r\n";

constexpr std::size_t max_part_bytes = std::size_t{4} << 20;
constexpr std::size_t max_stored_bytes = std::size_t{5} << 20;
constexpr std::size_t max_parts = 256;
static_assert(ZSTD_COMPRESSBOUND(max_part_bytes) <= max_stored_bytes);

/// FNV-1a. The header has its own checksum so that a damaged length is not mistaken for a cut.
std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 16777619U;
  }
  return hash;
}

/// Followed by one zstd frame, which carries its own size and checksum.
struct FrameHeader {
  static constexpr std::size_t size = 14;

  std::uint16_t type = 0;
  std::uint16_t part = 0;
  std::uint16_t parts = 0;
  std::uint32_t stored = 0;

  [[nodiscard]] std::string bytes() const {
    std::string out;
    put(out, type);
    put(out, part);
    put(out, parts);
    put(out, stored);
    put(out, checksum(out));
    return out;
  }

  static FrameHeader parse(std::string_view in) {
    const std::uint32_t expected = checksum(in.substr(0, size - sizeof expected));
    const FrameHeader header{take<std::uint16_t>(in), take<std::uint16_t>(in),
                             take<std::uint16_t>(in), take<std::uint32_t>(in)};
    if (take<std::uint32_t>(in) != expected || header.part >= header.parts) {
      damaged("a frame's header fails its check");
    }
    if (header.stored > max_stored_bytes || header.parts > max_parts) {
      damaged(fmt::format("a frame of {} is one of {}, and the limits are {} and {}",
                          units::bytes(header.stored), header.parts, units::bytes(max_stored_bytes),
                          max_parts));
    }
    return header;
  }
};

struct FreeContext {
  void operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
  void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
};

template <class Context>
std::unique_ptr<Context, FreeContext> own(Context* context) {
  if (context == nullptr) {
    throw std::bad_alloc();
  }
  return std::unique_ptr<Context, FreeContext>(context);
}

void append_frame(std::string& out, ZSTD_CCtx* context, FrameHeader header, std::string_view part) {
  const std::size_t body = out.size() + FrameHeader::size;
  out.resize(body + ZSTD_compressBound(part.size()));
  const std::size_t stored =
      ZSTD_compress2(context, out.data() + body, out.size() - body, part.data(), part.size());
  if (ZSTD_isError(stored) != 0) {
    throw Error(fmt::format("Cannot compress an event: {}.", ZSTD_getErrorName(stored)));
  }
  out.resize(body + stored);
  header.stored = static_cast<std::uint32_t>(stored);
  out.replace(body - FrameHeader::size, FrameHeader::size, header.bytes());
}

void append_decompressed(std::string& out, ZSTD_DCtx* context, std::string_view body) {
  // zstd reports an unknown size, and an error, as the largest values.
  const auto size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (size > max_part_bytes) {
    damaged("a frame states no size within the limit of " + units::bytes(max_part_bytes));
  }
  const std::size_t start = out.size();
  out.resize(start + size);
  if (ZSTD_decompressDCtx(context, out.data() + start, size, body.data(), body.size()) != size) {
    out.resize(start);
    damaged("a frame's content fails its check");
  }
}

/// Text in place of the magic is usually a login banner or a shell's complaint, so it is shown.
[[noreturn]] void refuse_foreign(std::string_view bytes) {
  const std::string_view line =
      bytes.substr(0, std::min<std::size_t>(bytes.find_first_of("\r\n"), 60));
  const bool readable = !line.empty() && std::ranges::all_of(line, [](char letter) {
    return letter >= ' ' && letter <= '~';
  });
  throw InputError(fmt::format(
      "This is not a CAGTP trace{}. `cagtp run --trace FILE` and `cagtp record` make one.",
      readable ? fmt::format(": it begins with \"{}\"", line) : ""));
}

}  // namespace

std::string stream_header() {
  std::string header(magic);
  put(header, format_version);
  return header;
}

std::string link::line_end() {
  constexpr std::string_view skipped_by_zstd{"\x50\x2a\x4d\x18\1\0\0\0\n", 9};
  return FrameHeader{.parts = 1, .stored = skipped_by_zstd.size()}.bytes().append(skipped_by_zstd);
}

std::string encode(const Event& event) {
  // Not kept for each thread: a static pool sends its last events after thread_locals are gone.
  const auto context = own(ZSTD_createCCtx());
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  // Short matches in the noisy planes of a table cost time and save nothing.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);

  std::string frames;
  detail::to_payloads(event, [&](std::uint16_t type, std::string_view payload) {
    const std::size_t parts = (payload.size() + max_part_bytes - 1) / max_part_bytes;
    if (parts > max_parts) {
      throw InputError(fmt::format("An event holds {}, and the limit is {}. Use a smaller scene.",
                                   units::bytes(payload.size()),
                                   units::bytes(max_parts * max_part_bytes)));
    }
    for (FrameHeader header{.type = type, .parts = static_cast<std::uint16_t>(parts)};
         header.part < header.parts; ++header.part) {
      append_frame(frames, context.get(), header,
                   payload.substr(header.part * max_part_bytes, max_part_bytes));
    }
  });
  return frames;
}

struct Decoder::State {
  std::unique_ptr<ZSTD_DCtx, FreeContext> context = own(ZSTD_createDCtx());
  std::string buffer;
  std::size_t consumed = 0;  // of `buffer`
  bool begun = false;

  std::string payload;         // the parts so far of the event being joined
  std::size_t joined = 0;      // the size of their frames; 0 between events
  FrameHeader previous_frame;  // the last of them

  [[nodiscard]] std::string_view unread() const {
    return std::string_view(buffer).substr(consumed);
  }

  /// Whether the stream's header has arrived.
  bool begin() {
    std::string_view in = unread();
    if (!magic.starts_with(in.substr(0, magic.size()))) {
      refuse_foreign(in);
    }
    if (in.size() < magic.size() + sizeof format_version) {
      return false;
    }
    in.remove_prefix(magic.size());
    if (const auto version = take<std::uint32_t>(in); version > format_version) {
      throw InputError(fmt::format(
          "The trace has format version {}, and this program reads up to {}. Use a newer CAGTP.",
          version, format_version));
    }
    consumed = buffer.size() - in.size();
    begun = true;
    return true;
  }

  /// Whether `payload` is now a whole event. One that lacks a part is left out.
  bool join(const FrameHeader& header, std::string_view body) {
    const bool follows = joined != 0 && header.type == previous_frame.type &&
                         header.parts == previous_frame.parts &&
                         header.part == previous_frame.part + 1;
    if (!follows) {
      payload.clear();
      joined = 0;
      if (header.part != 0) {
        return false;
      }
    }
    append_decompressed(payload, context.get(), body);
    previous_frame = header;
    const bool whole = header.part + 1 == header.parts;
    joined = whole ? 0 : joined + FrameHeader::size + body.size();
    return whole;
  }
};

Decoder::Decoder() : state_(std::make_unique<State>()) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

void Decoder::feed(std::string_view bytes) {
  // Moving the rest only once half is consumed keeps the cost linear however calls interleave.
  if (state_->consumed > state_->buffer.size() / 2) {
    state_->buffer.erase(0, state_->consumed);
    state_->consumed = 0;
  }
  state_->buffer += bytes;
}

std::optional<Event> Decoder::next() {
  State& state = *state_;
  if (!state.begun && !state.begin()) {
    return std::nullopt;
  }
  while (state.unread().size() >= FrameHeader::size) {
    const FrameHeader header = FrameHeader::parse(state.unread());
    const std::string_view body = state.unread().substr(FrameHeader::size, header.stored);
    if (body.size() < header.stored) {
      break;
    }
    const bool whole = state.join(header, body);
    state.consumed += FrameHeader::size + body.size();
    if (whole) {
      if (std::optional<Event> event = detail::from_payload(header.type, state.payload)) {
        return event;
      }
    }
  }
  return std::nullopt;
}

std::size_t Decoder::pending() const { return state_->joined + state_->unread().size(); }

}  // namespace cagtp::trace
