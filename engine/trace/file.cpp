#include "engine/trace/file.hpp"

#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "engine/trace/errors.hpp"
#include "engine/trace/output_file.hpp"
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
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("Cannot read {}: {}", path.string(), why));
  };
  const auto refuse_by_errno = [&] {
    return refuse(std::generic_category().message(errno) + ". Check the path.");
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw refuse_by_errno();
  }

  Decoder decoder;
  // Only the decoder's errors are about this file: those of `consume` pass unchanged.
  const auto next = [&] {
    try {
      return decoder.next();
    } catch (const InputError& error) {
      throw refuse(error.what());
    }
  };
  std::string block(std::size_t{1} << 18, '\0');
  std::size_t total = 0;
  while (file) {
    file.read(block.data(), std::ssize(block));
    if (file.bad()) {
      throw refuse_by_errno();
    }
    const auto size = static_cast<std::size_t>(file.gcount());
    total += size;
    decoder.feed({block.data(), size});
    while (std::optional<Event> event = next()) {
      consume(std::move(*event));
    }
  }
  if (total < stream_header().size()) {
    throw refuse(total == 0 ? "The file is empty. Record the trace again."
                            : "The file ends inside its header. The copy may be incomplete.");
  }
  return {.unread_bytes = decoder.pending()};
}

}  // namespace cagtp::trace
