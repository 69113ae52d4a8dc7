#include "engine/trace/file.hpp"

#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/trace/detail/reading.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace {

struct FileWriter::State {
  State(const std::filesystem::path& path, OutputFile::Mode mode) : file(path, mode) {}
  std::mutex mutex;
  OutputFile file;
};

FileWriter::FileWriter(const std::filesystem::path& path, Mode mode)
    : state_(std::make_unique<State>(
          path, mode == Mode::atomic ? OutputFile::Mode::atomic : OutputFile::Mode::in_place)) {
  state_->file.write(stream_header());
}

FileWriter::~FileWriter() = default;

void FileWriter::send(Event event) {
  const std::string frames = encode(event);
  const std::scoped_lock lock(state_->mutex);
  state_->file.write(frames);
}

void FileWriter::close() {
  const std::scoped_lock lock(state_->mutex);
  state_->file.commit();
}

ReadResult read_file(const std::filesystem::path& path, const std::function<void(Event)>& consume) {
  const auto refuse = [&] {
    return detail::unreadable(path, std::generic_category().message(errno) + ". Check the path.");
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw refuse();
  }
  std::string block(std::size_t{1} << 18, '\0');
  const auto next_block = [&] {
    file.read(block.data(), std::ssize(block));
    if (file.bad()) {
      throw refuse();
    }
    return std::string_view{block.data(), static_cast<std::size_t>(file.gcount())};
  };
  return {.unread_bytes = detail::read_stream(path, next_block, consume)};
}

InputError detail::unreadable(const std::filesystem::path& path, std::string_view why) {
  return InputError{fmt::format("Cannot read {}: {}", path.string(), why)};
}

std::uint64_t detail::read_stream(const std::filesystem::path& path, const NextBlock& next_block,
                                  const std::function<void(Event)>& consume) {
  Decoder decoder;
  // Only the decoder's errors are about this file: those of `consume` pass unchanged.
  const auto next = [&] {
    try {
      return decoder.next();
    } catch (const InputError& error) {
      throw unreadable(path, error.what());
    }
  };
  std::size_t total = 0;
  for (std::string_view block = next_block(); !block.empty(); block = next_block()) {
    total += block.size();
    decoder.feed(block);
    while (std::optional<Event> event = next()) {
      consume(std::move(*event));
    }
  }
  if (total < stream_header().size()) {
    throw unreadable(path, total == 0
                               ? "The file is empty. Record the trace again."
                               : "The file ends inside its header. The copy may be incomplete.");
  }
  return decoder.pending();
}

}  // namespace cagtp::trace
