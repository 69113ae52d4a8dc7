#include "engine/trace/index/store.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace cagtp::trace {
namespace {

/// Not less, since a process may have only 65,530 mappings.
constexpr std::size_t large = std::size_t{128} << 10;

void* checked(void* block) {
  if (block == nullptr || block == MAP_FAILED) {
    throw std::bad_alloc{};
  }
  return block;
}

void release(void* block, std::size_t size) {
  if (size >= large) {
    munmap(block, size);
  } else {
    std::free(block);
  }
}

}  // namespace

void* resize_block(void* block, std::size_t from, std::size_t to) {
  if (to == 0) {
    release(block, from);
    return nullptr;
  }
  if ((from >= large) == (to >= large)) {
    return checked(to >= large ? mremap(block, from, to, MREMAP_MAYMOVE) : std::realloc(block, to));
  }
  void* moved = checked(
      to >= large ? mmap(nullptr, to, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                  : std::malloc(to));
  if (from != 0) {
    std::memcpy(moved, block, std::min(from, to));
  }
  release(block, from);
  return moved;
}

}  // namespace cagtp::trace
