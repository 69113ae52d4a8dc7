// Breadth-first search from vertex 0. Run it with: cagtp run breadth_first.cu --input graph.mtx
#include <algorithm>
#include <cstdint>
#include <vector>

#include <cagtp/experiment.hpp>

// One round gives the next level to the unseen neighbours of the current level.
struct Search {
  int level;
  int found;  // whether this round has found a vertex
};

// One task: the edges that leave 256 vertices.
struct Expand {
  static constexpr auto name = "expand";
  static constexpr int vertices = 256;
  const std::uint32_t* row_starts;
  const std::uint32_t* column_of;
  int* levels;  // -1 until reached
  Search* search;
  int count;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const int first = block.index() * vertices;
    const int level = search->level;
    for (int v = first + block.thread(); v < first + vertices && v < count; v += block.threads()) {
      if (cagtp::atomic_load(&levels[v]) != level) {
        continue;
      }
      for (auto edge = row_starts[v]; edge < row_starts[v + 1]; ++edge) {
        if (cagtp::atomic_cas(&levels[column_of[edge]], -1, level + 1) == -1) {
          cagtp::atomic_max(&search->found, 1);
        }
      }
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

// The round's last task: moves on a level, and ends the search if nothing was found.
struct Advance {
  static constexpr auto name = "advance";
  Search* search;
  int* done;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    if (block.thread() == 0) {
      *done = search->found == 0;
      *search = {search->level + 1, 0};
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

// The reference: a plain search on the host.
std::vector<int> search_on_host(const cagtp::Matrix& graph, std::vector<int> levels) {
  std::vector<std::uint32_t> queue{0};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto v = queue[next];
    for (auto edge = graph.row_starts[v]; edge < graph.row_starts[v + 1]; ++edge) {
      if (const auto to = graph.column_of[edge]; levels[to] == -1) {
        levels[to] = levels[v] + 1;
        queue.push_back(to);
      }
    }
  }
  return levels;
}

void breadth_first(cagtp::Trial& trial) {
  trial.describe({.title = "Breadth-first search",
                  .summary = "Finds each vertex's distance from vertex 0, one level per round.",
                  .metrics = {{"depth", "Deepest level"}}});
  const cagtp::Matrix graph = trial.matrix();
  if (graph.rows == 0 || graph.rows != graph.columns) {
    throw cagtp::InputError{"A graph needs a square matrix with at least one row."};
  }
  const int count = graph.rows;
  std::vector<int> start(count, -1);
  start[0] = 0;
  const std::vector<int> expected = search_on_host(graph, start);

  // Before each run, every buffer gets back what it holds now.
  const cagtp::Buffer<std::uint32_t> row_starts{trial.device(), graph.row_starts};
  const cagtp::Buffer<std::uint32_t> column_of{trial.device(), graph.column_of};
  const cagtp::Buffer<int> levels{trial.device(), start};
  const cagtp::Buffer<Search> search{trial.device(), 1};
  const cagtp::Buffer<int> done{trial.device(), 1};

  cagtp::Plan plan;
  const auto expand =
      plan.add((count + Expand::vertices - 1) / Expand::vertices,
               Expand{row_starts.data(), column_of.data(), levels.data(), search.data(), count});
  plan.add(Advance{search.data(), done.data()}, {.after = {expand}});
  plan.repeat_until(done, count);

  const auto report = [&] {
    const std::vector<int> found = levels.read();
    const int depth = std::ranges::max(found);
    cagtp::Plot plot{.title = "Frontier",
                     .x_label = "Level",
                     .y_label = "Vertices",
                     .series = {{.name = "found"}}};
    for (int level = 0; level <= depth; ++level) {
      plot.series[0].x.push_back(level);
      plot.series[0].y.push_back(std::ranges::count(found, level));
    }
    trial.metric("depth", depth);
    trial.show(plot);
  };
  trial.run(plan, {.check = [&] { return levels.read() == expected; }, .report = report});
}

CAGTP_MAIN(breadth_first, Expand, Advance)
