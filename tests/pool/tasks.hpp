#pragma once

#include <cstdint>

#include "engine/pool/protocol/atomics.hpp"
#include "engine/runtime/task_set.hpp"

/// Tasks whose results show what a scheduler did. Each has one body for both devices.
namespace cagtp::test {

/// All of them, with kernels for every mode.
TaskSet all_tasks();

struct Add {
  static constexpr auto name = "add";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 32;
  std::uint32_t* cells;
  std::uint32_t amount;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.thread() == 0) {
      cells[block.index()] = cells[block.index()] * 3 + amount;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Holds its worker until the host sets words[0]. It sets words[1 + index] on entering.
struct Gate {
  static constexpr auto name = "gate";
  static constexpr bool writes_host_memory = true;
  int* words;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.thread() == 0) {
      detail::store(words[1 + block.index()], 1);
      while (detail::load(words[0]) == 0) {
      }
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Appends `id` to a log whose first word is its length.
struct Sign {
  static constexpr auto name = "sign";
  static constexpr bool writes_host_memory = false;
  std::uint32_t* log;
  std::uint32_t id;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.thread() == 0) {
      log[1 + detail::fetch_add(log[0], 1)] = id;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

struct Where {
  static constexpr auto name = "where";
  static constexpr bool writes_host_memory = false;
  int* workers;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    workers[block.index()] = block.worker();
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// The task of that index fails, from all its threads at once.
struct Fail {
  static constexpr auto name = "fail";
  static constexpr bool writes_host_memory = false;
  std::uint32_t index;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.index() == index) {
      block.fail("the pivot is not positive, which is a reason longer than one message", 17);
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Too large for a slot, and with fewer threads than the pool: sums its values in shared memory.
struct Large {
  static constexpr auto name = "large";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 64;
  static constexpr int count = 50;
  static constexpr int shared_bytes = count * 4;
  std::uint32_t* sum;
  std::uint32_t values[count];

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto* shared = block.template shared<std::uint32_t>();
    for (int i = block.thread(); i < count; i += block.threads()) {
      shared[i] = values[i];
    }
    block.sync();
    for (int i = 0; i < count && block.thread() == 0; ++i) {
      *sum += shared[i];
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Node `id` of a tree of `size` nodes, in heap order. Its threads spawn its children.
struct Tree {
  static constexpr auto name = "tree";
  static constexpr bool writes_host_memory = false;
  std::uint32_t* visits;
  std::uint32_t id;
  std::uint32_t size;
  std::uint32_t fan;
  bool large_leaves;  // a leaf is visited by a Large task

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.thread() == 0 && large_leaves && id * fan + 1 >= size) {
      Large leaf{visits + id, {}};
      leaf.values[Large::count - 1] = 1;
      block.spawn(leaf);
    } else if (block.thread() == 0) {
      ++visits[id];
    }
    for (std::uint32_t c = block.thread(); c < fan && id * fan + 1 + c < size;
         c += block.threads()) {
      block.spawn(Tree{visits, id * fan + 1 + c, size, fan, large_leaves});
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Counts words[0] down, and says in flag[0] whether it has reached 0.
struct Countdown {
  static constexpr auto name = "countdown";
  static constexpr bool writes_host_memory = false;
  int* words;
  int* flag;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (block.thread() == 0) {
      *flag = --words[0] == 0 ? 1 : 0;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Checks that a tile holds the round's number throughout, and writes the next one.
struct Tile {
  static constexpr auto name = "tile";
  static constexpr bool writes_host_memory = false;
  static constexpr int words = 512;
  std::uint32_t* tile;  // then the round, then the number of stale words seen

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    const std::uint32_t round = tile[words];
    for (int i = block.thread(); i < words; i += block.threads()) {
      if (tile[i] != round) {
        detail::fetch_add(tile[words + 1], 1);
      }
    }
    block.sync();
    for (int i = block.thread(); i <= words; i += block.threads()) {
      tile[words - i] = round + 1;
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Adds 1 to its words through a kept copy, and counts in `finds` how often that was still there.
struct Bump {
  static constexpr auto name = "bump";
  static constexpr bool writes_host_memory = false;
  static constexpr int kept_bytes = 4096;
  std::uint32_t* words;
  std::uint32_t* finds;  // by task
  std::uint32_t count;   // for each task

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    const auto own = block.keep(words + std::size_t{block.index()} * count, count);
    for (std::uint32_t i = block.thread(); i < count; i += block.threads()) {
      own.set(i, own[i] + 1);
    }
    if (block.thread() == 0 && own.found()) {
      ++finds[block.index()];
    }
  }
  void run_on_cpu(Core& core) const { run(core); }
};

/// Contributes what it makes of the total before, and of its own constant, which its prologue
/// fetches. With `spawns`, a child adds to its cell.
struct Relay {
  static constexpr auto name = "relay";
  static constexpr bool writes_host_memory = false;
  static constexpr bool reads_sums = true;
  const Sums* before;
  Sums* parts;
  const double* constants;
  std::uint32_t* cells;
  std::uint32_t count;  // of the parts before
  bool spawns;

  template <class Block>
  CAGTP_HOST_DEVICE double prologue(Block& block) const {
    return constants[block.index()];
  }
  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block, double constant) const {
    const Sums total = block.total(before, count);
    if (block.thread() == 0) {
      block.contribute(parts,
                       {{total.at[0] / count + constant, total.at[1] / count + 1, constant}});
      if (spawns) {
        block.spawn(Add{cells + block.index(), 1});
      }
    }
  }
  void run_on_cpu(Core& core, double constant) const { run(core, constant); }
};

/// A task of a random graph. It and all that it spawns form a family with a cell each, which counts
/// its runs. It poisons its cell unless the families that it waited for are one run ahead. It keeps
/// that cell, and its prologue fetches its own number from a table.
struct Member {
  static constexpr auto name = "member";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 32;
  static constexpr int kept_bytes = 16;
  static constexpr std::uint32_t poison = 1U << 30U;
  struct Family {
    std::uint32_t first;
    std::uint32_t size;
  };
  std::uint32_t* cells;  // followed by the numbers from 0
  Family own;
  Family after[2];
  std::uint32_t place;  // in the family, in heap order
  std::uint32_t cell_count;

  template <class Block>
  CAGTP_HOST_DEVICE std::uint32_t prologue(Block& /*block*/) const {
    return cells[cell_count + own.first + place];
  }
  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block, std::uint32_t number) const {
    const auto cell = block.keep(cells + number, 1);
    if (block.thread() != 0) {
      return;
    }
    std::uint32_t runs = cell[0] + 1;
    for (const Family& family : after) {
      for (std::uint32_t i = 0; i < family.size; ++i) {
        runs |= cells[family.first + i] != runs ? poison : 0;
      }
    }
    cell.set(0, runs);
    for (std::uint32_t child = 2 * place + 1; child <= 2 * place + 2 && child < own.size; ++child) {
      Member{cells, own, {{own.first + place, 1}, {}}, child, cell_count}.spawn_in(block);
    }
  }
  void run_on_cpu(Core& core, std::uint32_t number) const { run(core, number); }

  template <class Block>
  CAGTP_HOST_DEVICE void spawn_in(Block& block) const;
};

/// Too large for a message. Every third member is spawned as one.
struct LargeMember : Member {
  static constexpr auto name = "large-member";
  std::uint32_t unused[4];
};

template <class Block>
CAGTP_HOST_DEVICE void Member::spawn_in(Block& block) const {
  if (place % 3 == 0) {
    block.spawn(LargeMember{*this, {}});
  } else {
    block.spawn(*this);
  }
}

}  // namespace cagtp::test
