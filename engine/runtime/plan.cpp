#include "engine/runtime/plan.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/runtime/errors.hpp"
#include "engine/runtime/plan_data.hpp"

namespace cagtp {
namespace {

constexpr std::size_t max_tasks = std::size_t{1} << 30U;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

void require_step(const detail::PlanData& plan, Step step) {
  if (step.batch >= plan.batches.size()) {
    throw InputError{fmt::format("The plan has no batch {}.", step.batch)};
  }
  if (const auto count = plan.batches[step.batch].count;
      step.task != Step::whole && step.task >= count) {
    throw InputError{
        fmt::format("Batch {} has {} tasks, so it has no task {}.", step.batch, count, step.task)};
  }
}

void add_dependency(detail::PlanData& plan, Step earlier, Step later) {
  const bool covered = plan.batches[later.batch].sums_from == earlier.batch;
  (covered ? plan.beside_sums : plan.dependencies).push_back({earlier, later});
}

Step append(detail::PlanData& plan, detail::Batch batch, const std::vector<Step>& after) {
  for (const Step earlier : after) {
    require_step(plan, earlier);
  }
  const Step step{static_cast<std::uint32_t>(plan.batches.size())};
  batch.position = plan.tasks;
  plan.tasks += batch.count;
  plan.batches.push_back(batch);
  if (batch.sums_from != detail::Batch::none) {
    plan.dependencies.push_back({{batch.sums_from}, step});
  }
  for (const Step earlier : after) {
    add_dependency(plan, earlier, step);
  }
  return step;
}

}  // namespace

Plan::Plan() : data_{std::make_shared<detail::PlanData>()} {}

Plan::Plan(const Device& device) : Plan{} {
  data_->descriptors = detail::Descriptors{detail::memory_of(device, Place::host)};
}

detail::PlanData& Plan::edit() {
  if (data_.use_count() > 1) {
    data_ = std::make_shared<detail::PlanData>(*data_);
  }
  data_->cache.clear();
  return *data_;
}

Plan::BatchStorage Plan::add_batch(const TaskType& type, std::size_t count, bool descriptor_each,
                                   const BatchOptions& options) {
  auto& plan = edit();
  if (count > max_tasks - plan.tasks) {
    throw InputError{fmt::format(
        "A plan holds at most {} tasks per round. Split it, or use repeat.", max_tasks)};
  }
  if (options.sums_from) {
    require_step(plan, *options.sums_from);
    if (options.sums_from->task != Step::whole) {
      throw InputError{"sums_from names a whole batch, not one of its tasks."};
    }
  }
  // Workers fetch descriptors in words of four bytes.
  const std::size_t stride = round_up(type.bytes, 4);
  const std::size_t offset = round_up(plan.descriptors.size(), 16);
  plan.descriptors.resize(offset + stride * (descriptor_each ? count : 1));
  const Step step =
      append(plan,
             {.type = &type,
              .offset = offset,
              .stride = descriptor_each ? static_cast<std::uint32_t>(stride) : 0,
              .count = static_cast<std::uint32_t>(count),
              .completion_queue = options.completion_queue,
              .affinity = options.affinity,
              .priority = options.priority,
              .even = options.even,
              .keeps = options.keeps,
              .overwrites_kept = options.overwrites_kept,
              .sums_from = options.sums_from.value_or(Step{detail::Batch::none}).batch},
             options.after);
  return {step, plan.descriptors.data() + offset, stride};
}

Step Plan::add_host_step(std::function<void()> function, const std::vector<Step>& after) {
  auto& plan = edit();
  const Step step = append(plan, {.offset = plan.host_steps.size()}, after);
  plan.host_steps.push_back(std::move(function));
  return step;
}

void Plan::order(Step earlier, Step later) {
  auto& plan = edit();
  require_step(plan, earlier);
  require_step(plan, later);
  if (earlier.batch >= later.batch) {
    throw InputError{fmt::format(
        "Batch {} cannot wait for batch {}: a task waits only for batches added before its own.",
        later.batch, earlier.batch)};
  }
  add_dependency(plan, earlier, later);
}

void Plan::repeat(std::uint32_t rounds) {
  if (rounds == 0) {
    throw InputError{"A plan runs at least one round."};
  }
  auto& plan = edit();
  plan.rounds = rounds;
  plan.flag = nullptr;
}

void Plan::repeat_until(const Buffer<int>& flag, std::uint32_t max_rounds) {
  if (flag.size() == 0) {
    throw InputError{"repeat_until needs a flag, but its buffer is empty."};
  }
  repeat(max_rounds);
  data_->flag = flag.data();
  data_->flag_memory = flag.allocation().memory();
}

void Plan::clear() {
  if (data_.use_count() > 1) {
    detail::Memory& memory = data_->descriptors.memory();
    data_ = std::make_shared<detail::PlanData>();
    data_->descriptors = detail::Descriptors{memory};
  }
  repeat(1);
  data_->batches.clear();
  data_->dependencies.clear();
  data_->beside_sums.clear();
  data_->descriptors.resize(0);
  data_->host_steps.clear();
  data_->tasks = 0;
}

std::size_t Plan::tasks() const { return data_->tasks; }

detail::Descriptors::Descriptors() : Descriptors{memory_of(Processor{}, Place::host)} {}

detail::Descriptors::Descriptors(const Descriptors& other) : Descriptors{other.memory()} {
  resize(other.size_);
  block_.write(0, other.data(), size_);
}

void detail::Descriptors::resize(std::size_t size) {
  if (size + padding > block_.bytes()) {
    Allocation larger{memory(), std::max({size + padding, 2 * block_.bytes(), std::size_t{256}})};
    larger.write(0, data(), size_);
    block_ = std::move(larger);
  }
  size_ = size;
}

void detail::PlanData::clear_flag() const {
  if (flag != nullptr) {
    flag_memory->clear(flag, sizeof *flag);
  }
}

bool detail::PlanData::flag_is_set() const {
  int value = 0;
  if (flag != nullptr) {
    flag_memory->copy(&value, flag, sizeof value);
  }
  return value != 0;
}

std::vector<std::vector<std::uint32_t>> detail::PlanData::batch_predecessors() const {
  std::vector<std::vector<std::uint32_t>> lists(batches.size());
  for (const auto& [earlier, later] : dependencies) {
    if (auto& list = lists[later.batch]; list.empty() || list.back() != earlier.batch) {
      list.push_back(earlier.batch);
    }
  }
  for (auto& list : lists) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return lists;
}

}  // namespace cagtp
