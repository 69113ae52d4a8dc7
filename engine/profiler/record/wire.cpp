#include "engine/profiler/record/wire.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <sys/mman.h>
#include <sys/stat.h>

#include "engine/base/errors.hpp"

namespace cagtp::trace::detail {
namespace {

/// A message with room for one descriptor.
struct Message {
  Message(char* bytes, std::size_t size) : part{bytes, size} {}
  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &part,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

[[noreturn]] void refuse_board(int error) {
  throw Error("The memory for marks cannot be shared: " + std::generic_category().message(error) +
              ".");
}

}  // namespace

sockaddr_un socket_address(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

bool send_all(int socket, std::string_view bytes, int attached) {
  while (!bytes.empty()) {
    Message message{const_cast<char*>(bytes.data()), bytes.size()};
    if (cmsghdr* control = CMSG_FIRSTHDR(&message.header); attached >= 0 && control != nullptr) {
      control->cmsg_len = CMSG_LEN(sizeof attached);
      control->cmsg_level = SOL_SOCKET;
      control->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(control), &attached, sizeof attached);
    } else {
      message.header.msg_controllen = 0;
    }
    const ssize_t sent = ::sendmsg(socket, &message.header, MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
      attached = -1;
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool receive(int socket, std::string& bytes, std::vector<Descriptor>& attached) {
  std::array<char, 65536> block;
  for (int blocks = 0; blocks < 256; ++blocks) {
    Message message{block.data(), block.size()};
    const ssize_t size = ::recvmsg(socket, &message.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size <= 0) {
      return size < 0 && (errno == EAGAIN || errno == EINTR);
    }
    bytes.append(block.data(), static_cast<std::size_t>(size));
    const cmsghdr* control = CMSG_FIRSTHDR(&message.header);
    if (control != nullptr && control->cmsg_type == SCM_RIGHTS) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(control), sizeof number);
      attached.emplace_back(number);
    }
  }
  return true;
}

SharedBoard SharedBoard::make(std::uint8_t ordinal) {
  Descriptor memory{::memfd_create("cagtp-marks", MFD_CLOEXEC)};
  if (!memory || ::ftruncate(memory.get(), bytes) != 0) {
    refuse_board(errno);
  }
  SharedBoard made{std::move(memory)};
  made.cells_[board::cells].low = ordinal;
  return made;
}

SharedBoard::SharedBoard(Descriptor memory) : memory_(std::move(memory)) {
  struct stat facts{};
  if (::fstat(memory_.get(), &facts) != 0 || facts.st_size != bytes) {
    refuse_board(EINVAL);
  }
  void* mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.get(), 0);
  if (mapped == MAP_FAILED) {
    refuse_board(errno);
  }
  cells_ = static_cast<board::Cell*>(mapped);
}

SharedBoard::SharedBoard(SharedBoard&& other) noexcept
    : memory_(std::move(other.memory_)), cells_(std::exchange(other.cells_, nullptr)) {}

SharedBoard::~SharedBoard() {
  if (cells_ != nullptr) {
    ::munmap(cells_, bytes);
  }
}

std::uint8_t SharedBoard::ordinal() const {
  return static_cast<std::uint8_t>(cells_[board::cells].low);
}

}  // namespace cagtp::trace::detail
