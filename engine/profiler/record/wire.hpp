#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <sys/socket.h>
#include <sys/un.h>

#include "engine/base/descriptor.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/record/marks.hpp"
#include "engine/trace/records.hpp"

/// Between the recorded processes and `cagtp record`. Each process connects to one socket, and
/// sends a stream of events whose devices are its own CUDA ordinals:
///
/// - RunBegin: its GPUs, each with its UUID for an id.
/// - Spans, on the steady clock. A kernel's `bytes` is its grid id. A time of 0 is unknown.
///   A `mark` announces a launch with marks: its `lane` is Marks::launch, and its name and
///   correlation are the kernel's. One on `capture_lane` comes alone, and says from when to when
///   the process is captured.
/// - Counter, and Gap for blocks that were not kept.
/// - Done, as the process ends. Only the spans after it may lack an end because they still run.
/// - Lanes. Those of category `mark` are the names of marks, by number, and those of category
///   `kernel` the program's names for its streams.
/// - Notice, and RunEnd for records that were lost.
/// - Heartbeat, with the descriptor of a board.
namespace cagtp::trace::detail {

inline constexpr const char* socket_variable = "CAGTP_RECORD_SOCKET";

/// Lanes of ranges that belong to no thread. The GPU's number is added.
inline constexpr std::uint32_t running_lane = 0xFFFF'0000;
inline constexpr std::uint32_t graph_lane = 0xFFFF'1000;

/// The end of a capture that has not ended.
inline constexpr Time never = Time{1} << 62;

/// The lane of each GPU's copies that are migrations of unified memory.
inline constexpr std::uint32_t migration_lane = 0xFFFF'2000;

/// In the abstract namespace, so that nothing is left behind.
sockaddr_un socket_address(std::string_view name);

/// Returns whether all was sent. `attached` travels with it unless it is negative.
bool send_all(int socket, std::string_view bytes, int attached = -1);

/// Appends what has arrived, up to a limit. Returns false once the other end has closed.
bool receive(int socket, std::string& bytes, std::vector<Descriptor>& attached);

/// A board in memory that processes share. Throws Error.
class SharedBoard {
 public:
  /// A page after the cells says which GPU writes them.
  static constexpr std::size_t cell_bytes = board::cells * sizeof(board::Cell);
  static constexpr std::size_t bytes = cell_bytes + 4096;

  static SharedBoard make(std::uint8_t ordinal);
  explicit SharedBoard(Descriptor memory);
  SharedBoard(SharedBoard&& other) noexcept;
  SharedBoard& operator=(SharedBoard&&) = delete;
  ~SharedBoard();

  [[nodiscard]] board::Cell* cells() const { return cells_; }
  [[nodiscard]] std::uint8_t ordinal() const;
  [[nodiscard]] int descriptor() const { return memory_.get(); }

 private:
  Descriptor memory_;
  board::Cell* cells_ = nullptr;
};

}  // namespace cagtp::trace::detail
