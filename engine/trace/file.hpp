#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// Writes a .cagtp file. Throws InputError if it cannot be made, and Error if a write fails.
class FileWriter final : public Sink {
 public:
  enum class Mode : std::uint8_t {
    atomic,   // the file takes its name at `close`, so a failure leaves an earlier one whole
    growing,  // each event is readable at once, for whoever follows the file
  };
  explicit FileWriter(const std::filesystem::path& path, Mode mode = Mode::atomic);
  ~FileWriter() override;

  void send(Event event) override;
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct ReadResult {
  std::uint64_t unread_bytes = 0;  // after the last whole frame; not 0 if the file was cut
};

/// Hands each event of a .cagtp file to `consume`, up to the last whole frame.
/// Throws InputError, naming the file and the cause.
ReadResult read_file(const std::filesystem::path& path, const std::function<void(Event)>& consume);

}  // namespace cagtp::trace
