#include "engine/experiments/cholesky/schedule.hpp"

#include <algorithm>
#include <optional>
#include <type_traits>

#include "kernels/linalg/dense/cholesky.hpp"

namespace cagtp::experiments {
namespace {

using namespace kernels::dense;

template <class T>
class Scheduler {
 public:
  Scheduler(T* matrix, int size, int group, int workers)
      : matrix_{matrix},
        size_{size},
        tiles_{size / panel_width},
        group_{group},
        // A trailing update and a panel's own tasks.
        is_crowded_{tiles_ * tiles_ / 8 + 2 * tiles_ > workers},
        writers_(static_cast<std::size_t>(tiles_) * tiles_) {}

  /// Workers follow a task's successors in the order in which they were added, so the critical
  /// path goes first here too.
  void add_panel(int j) {
    const int recent = first_recent(j);
    const int newest = std::max(0, j - 1);
    if (recent < newest) {
      add<Syrk<T>>({task(j, j, recent, newest)}, Priority::urgent);
    }
    add<Potrf<T>>({task(j, j, newest, j)}, Priority::urgent);

    // The next potrf waits for the trsm just below this one. That tile therefore takes the newest
    // panel in a gemm beside this potrf, and took the other recent ones a panel ago.
    std::vector<TileTask<T>> updates;
    std::vector<TileTask<T>> solves;
    const auto update = [&](int row, int column, int first_panel, int end_panel) {
      if (row < tiles_ && first_panel < end_panel) {
        updates.push_back(task(row, column, first_panel, end_panel));
      }
    };
    update(j + 1, j, newest, j);
    update(j + 2, j + 1, first_recent(j + 1), j);
    for (int i = j + 1; i < tiles_; ++i) {
      if (i > j + 1) {
        update(i, j, recent, newest);
      }
      solves.push_back(task(i, j, i > j + 1 ? newest : j, j));
    }
    add<Gemm<T>>(updates, Priority::urgent);
    add<Trsm<T>>(solves, Priority::urgent);

    if (const int end = j + 1; end % group_ == 0) {
      add_trailing(end, end + group_, end + 2 * group_, Priority::high);
      add_trailing(end, end + 2 * group_, tiles_, Priority::normal);
    }
  }

  Schedule take() { return std::move(schedule_); }

 private:
  /// The first panel that no trailing update brings to this one.
  [[nodiscard]] int first_recent(int panel) const {
    return std::max(0, panel / group_ - 1) * group_;
  }

  [[nodiscard]] TileTask<T> task(int row, int column, int first_panel, int end_panel) const {
    const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
    return {matrix_, size_, narrow(row), narrow(column), narrow(first_panel), narrow(end_panel)};
  }

  void add_trailing(int end_panel, int first_column, int end_column, Priority priority) {
    std::vector<TileTask<T>> tasks;
    for (int j = first_column; j < std::min(end_column, tiles_); j += 2) {
      for (int i = j; i < tiles_; i += 2) {
        tasks.push_back(task(i, j, end_panel - group_, end_panel));
      }
    }
    add<Trailing<T>>(tasks, priority);
  }

  template <class Kind>
  void add(const std::vector<TileTask<T>>& tasks, Priority priority) {
    if (tasks.empty()) {
      return;
    }
    const Step batch =
        schedule_.plan.generate(tasks.size(),
                                [&](std::size_t i) {
                                  Kind typed{};
                                  static_cast<TileTask<T>&>(typed) = tasks[i];
                                  return typed;
                                },
                                {.priority = is_crowded_ ? priority : Priority::normal});
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      link(tasks[i], batch[i], std::is_same_v<Kind, Trailing<T>> ? 2 : 1,
           std::is_same_v<Kind, Trsm<T>>);
    }
  }

  /// A row's tiles end from left to right, so the last tile that a task reads stands for the rest.
  void link(const TileTask<T>& task, Step step, int extent, bool solves) {
    earlier_.clear();
    const int end_row = std::min(tiles_, task.row + extent);
    const int end_column = std::min(tiles_, task.column + extent);
    if (task.first_panel < task.end_panel) {
      for (int i = task.row; i < end_row; ++i) {
        wait_for(i, task.end_panel - 1);
      }
      for (int j = task.column; j < end_column && !solves; ++j) {
        wait_for(j, task.end_panel - 1);
      }
    }
    if (solves) {
      wait_for(task.column, task.column);  // which has itself waited for the rest of its row
    }
    for (int j = task.column; j < end_column; ++j) {
      for (int i = task.row; i < end_row; ++i) {
        wait_for(i, j);
        writer(i, j) = step;
      }
    }
    for (const Step before : earlier_) {
      schedule_.plan.order(before, step);
    }
    schedule_.block_of.push_back(task.row / 2 * pieces(tiles_, 2) + task.column / 2);
  }

  void wait_for(int i, int j) {
    if (const std::optional<Step> last = writer(i, j)) {
      const auto same = [&](Step s) { return s.batch == last->batch && s.task == last->task; };
      if (std::ranges::none_of(earlier_, same)) {
        earlier_.push_back(*last);
      }
    }
  }

  std::optional<Step>& writer(int i, int j) {
    return writers_[static_cast<std::size_t>(j) * tiles_ + i];
  }

  T* matrix_;
  int size_;
  int tiles_;
  int group_;
  bool is_crowded_;  // else no task waits for a worker, and without priorities a pool can use lanes
  std::vector<std::optional<Step>> writers_;  // the latest of each tile
  std::vector<Step> earlier_;
  Schedule schedule_;
};

}  // namespace

template <class T>
Schedule schedule_panels(T* matrix, int size, int group, int workers, int first, int end) {
  Scheduler<T> scheduler{matrix, size, group, workers};
  for (int panel = first; panel < end; ++panel) {
    scheduler.add_panel(panel);
  }
  return scheduler.take();
}

template Schedule schedule_panels(float*, int, int, int, int, int);
template Schedule schedule_panels(double*, int, int, int, int, int);

}  // namespace cagtp::experiments
