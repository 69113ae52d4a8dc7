#include "engine/profiler/record/inject/blocks/table.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

namespace cagtp::trace::detail {
namespace {

constexpr std::uint32_t staged_rows = 1U << 17U;

constexpr const char* own_kernels = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry cagtp_stamp(.param .u64 place) {
  .reg .u64 address, time;
  mov.u64 time, %globaltimer;
  ld.param.u64 address, [place];
  st.u64 [address], time;
  ret;
}
.visible .entry cagtp_list(.param .u64 entries, .param .u64 directory, .param .u32 count) {
  .reg .u64 address, rows, rest, place;
  .reg .u32 index, thread, end;
  .reg .pred beyond;
  mov.u32 index, %ctaid.x;
  mov.u32 thread, %tid.x;
  mad.lo.u32 index, index, 128, thread;
  ld.param.u32 end, [count];
  setp.ge.u32 beyond, index, end;
  @beyond ret;
  ld.param.u64 address, [entries];
  mad.wide.u32 address, index, 16, address;
  ld.v2.u64 {rows, rest}, [address];
  and.b64 place, rest, 65535;
  ld.param.u64 address, [directory];
  mad.lo.u64 address, place, 16, address;
  st.v2.u64 [address], {rows, rest};
  ret;
})";
static_assert(NodeEntry::in_directory == 65536 && sizeof(NodeEntry) == 16);
constexpr std::size_t directory_bytes = NodeEntry::in_directory * sizeof(NodeEntry);

template <class T>
T* pinned_zeros(std::size_t count) {
  void* memory = nullptr;
  check(CAGTP_DRIVER(cuMemHostAlloc)(&memory, count * sizeof(T), CU_MEMHOSTALLOC_DEVICEMAP));
  return new (memory) T[count]{};
}

/// Joins pieces that follow each other, and cuts them to what can be staged.
std::vector<Rows> as_copies(std::span<const Rows> pieces) {
  std::vector<Rows> copies;
  for (Rows rest : pieces) {
    while (rest.count != 0) {
      if (copies.empty() || copies.back().count == staged_rows ||
          copies.back().first + copies.back().count != rest.first) {
        copies.push_back({rest.first, 0});
      }
      const std::uint32_t count = std::min(rest.count, staged_rows - copies.back().count);
      copies.back().count += count;
      rest = {rest.first + count, rest.count - count};
    }
  }
  return copies;
}

}  // namespace

bool& BlockTable::is_loading() {
  thread_local bool loading = false;
  return loading;
}

BlockTable::BlockTable()
    : staging_(pinned_zeros<BlockRow>(staged_rows)),
      zeros_(pinned_zeros<BlockRow>(staged_rows)),
      stamps_(pinned_zeros<std::uint64_t>(stamps + 1)),
      listed_(pinned_zeros<NodeEntry>(listed_nodes)),
      late_(pinned_zeros<NodeEntry>(NodeEntry::in_directory)) {
  check(CAGTP_DRIVER(cuMemAlloc)(&table_, rows * sizeof(BlockRow)));
  check(CAGTP_DRIVER(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING));
  clear(std::array{Rows{0, rows}});
  check(CAGTP_DRIVER(cuMemAlloc)(&directory_, directory_bytes + sizeof(NodeEntry)));
  listed_[0].rows = reinterpret_cast<std::uintptr_t>(late_);
  check(CAGTP_DRIVER(cuMemcpyHtoDAsync)(directory_ + directory_bytes, listed_, sizeof(NodeEntry),
                                        stream_));
  launch_emptying(stream_);

  CUmodule module = nullptr;
  is_loading() = true;
  const CUresult loaded = CAGTP_DRIVER(cuModuleLoadData)(&module, own_kernels);
  is_loading() = false;
  check(loaded);
  check(CAGTP_DRIVER(cuModuleGetFunction)(&stamper_, module, "cagtp_stamp"));
  check(CAGTP_DRIVER(cuModuleGetFunction)(&lister_, module, "cagtp_list"));
  // A first launch waits for all running kernels, so it is made now.
  launch_listing({}, stream_);
  launch_stamp(stamps, stream_);
  check(CAGTP_DRIVER(cuStreamSynchronize)(stream_));
  first_ = latest_ = {stamp(stamps), now() - stamp(stamps)};
  set_clock();
  first_ = latest_;
  clock_error_ = 0;
}

void BlockTable::launch_listing(Rows some, CUstream stream) {
  NodeEntry* entries = listed_ + some.first;
  std::array<void*, 3> parameters{static_cast<void*>(&entries), &directory_, &some.count};
  check(CAGTP_DRIVER(cuLaunchKernel)(lister_, some.count / 128 + 1, 1, 1, 128, 1, 1, 0, stream,
                                     parameters.data(), nullptr));
}

void BlockTable::launch_emptying(CUstream stream) const {
  check(CAGTP_DRIVER(cuMemsetD8Async)(directory_, 0, directory_bytes, stream));
}

void BlockTable::launch_stamp(std::uint32_t stamp, CUstream stream) {
  std::uint64_t* place = stamps_ + stamp;
  std::atomic_ref{* place} = 0;
  void* parameter = static_cast<void*>(&place);
  check(CAGTP_DRIVER(cuLaunchKernel)(stamper_, 1, 1, 1, 1, 1, 1, 0, stream, &parameter, nullptr));
}

Time BlockTable::stamp(std::uint32_t stamp) const {
  return static_cast<Time>(std::atomic_ref{stamps_[stamp]}.load());
}

std::vector<BlockRow> BlockTable::read(std::span<const Rows> pieces) {
  std::vector<BlockRow> all;
  std::uint32_t staged = 0;
  const auto drain = [&] {
    check(CAGTP_DRIVER(cuStreamSynchronize)(stream_));
    all.insert(all.end(), staging_, staging_ + std::exchange(staged, 0));
  };
  for (const Rows copy : as_copies(pieces)) {
    if (staged + copy.count > staged_rows) {
      drain();
    }
    check(CAGTP_DRIVER(cuMemcpyDtoHAsync)(staging_ + staged, address(copy),
                                          copy.count * sizeof(BlockRow), stream_));
    staged += copy.count;
  }
  drain();
  return all;
}

/// By copies, since a fill is a kernel, which would wait for an SM and take one from the program.
void BlockTable::clear(std::span<const Rows> pieces) {
  for (const Rows copy : as_copies(pieces)) {
    check(CAGTP_DRIVER(cuMemcpyHtoDAsync)(address(copy), zeros_, copy.count * sizeof(BlockRow),
                                          stream_));
  }
  check(CAGTP_DRIVER(cuStreamSynchronize)(stream_));
}

/// A stamp is seen about a microsecond after it was taken, so the least offset is the best.
void BlockTable::set_clock() {
  constexpr int tries = 3;
  constexpr Time patience = 200'000;
  std::optional<Reading> best;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const Time began = now();
    launch_stamp(stamps, stream_);
    Time timer = 0;
    while ((timer = stamp(stamps)) == 0 && now() - began < patience) {
    }
    const Reading reading{timer, now() - timer};
    if (timer == 0 || reading.offset + timer - began > patience) {
      break;
    }
    best = !best || reading.offset < best->offset ? reading : best;
  }
  if (best) {
    clock_error_ = std::max(clock_error_, std::abs(best->offset - offset_at(best->timer)));
    latest_ = *best;
  }
}

Time BlockTable::offset_at(Time timer) const {
  constexpr Time long_enough = 500'000'000;
  const Time apart = latest_.timer - first_.timer;
  const double drift = apart < long_enough ? 0
                                           : static_cast<double>(latest_.offset - first_.offset) /
                                                 static_cast<double>(apart);
  return latest_.offset + static_cast<Time>(drift * static_cast<double>(timer - latest_.timer));
}

}  // namespace cagtp::trace::detail
