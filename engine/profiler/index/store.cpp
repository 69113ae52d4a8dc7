#include "engine/profiler/index/store.hpp"

#include <cstdlib>
#include <memory>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

namespace cagtp::trace {
namespace {

constexpr std::size_t small = std::size_t{16} << 10;
/// Not less, since a process may have only 65,530 mappings.
constexpr std::size_t large = std::size_t{128} << 10;

void* checked(void* block) {
  if (block == nullptr || block == MAP_FAILED) {
    throw std::bad_alloc{};
  }
  return block;
}

void* acquire(std::size_t size) {
  return checked(size >= large ? mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                               : std::malloc(size));
}

void release(void* block, std::size_t size) {
  if (size >= large) {
    munmap(block, size);
    return;
  }
  // Lanes grow side by side, so the heap seldom has a use for what they leave behind.
  static const auto page = static_cast<std::size_t>(getpagesize());
  if (void* pages = block; size >= small && std::align(page, page, pages, size) != nullptr) {
    madvise(pages, size / page * page, MADV_DONTNEED);
  }
  std::free(block);
}

}  // namespace

void* resize_block(void* block, std::size_t from, std::size_t to) {
  if (std::min(from, to) >= large) {
    return checked(mremap(block, from, to, MREMAP_MAYMOVE));
  }
  void* moved = to > 0 ? acquire(to) : nullptr;
  std::copy_n(static_cast<char*>(block), std::min(from, to), static_cast<char*>(moved));
  release(block, from);
  return moved;
}

}  // namespace cagtp::trace
