#include "ui/pool/mechanism/mechanism.hpp"

#include <QObject>
#include <algorithm>
#include <bitset>

#include "ui/common/run_text.hpp"

namespace cagtp::ui {
namespace {

using Route = Mechanism::Route;
using Kinds = std::bitset<256>;

constexpr std::size_t mostSlots = 2;
constexpr std::size_t mostListed = 12;       // of a queue
constexpr std::size_t mostScanned = 50'000;  // tasks ahead of an instant, in all lanes together
constexpr std::size_t tasksBehind = 4;

Route routeOf(const trace::RunBegin& begin) {
  return !begin.pool                    ? Route::launches
         : begin.mode == "direct"       ? Route::direct
         : begin.mode == "device-queue" ? Route::deviceQueue
                                        : Route::scheduler;
}

Kinds kindsOf(const trace::WorkerLane& lane) {
  constexpr std::size_t sampled = 64;
  Kinds kinds;
  for (std::size_t kind = 0; kind < std::min(lane.load_by_kind.size(), kinds.size()); ++kind) {
    kinds[kind] = lane.load_by_kind[kind] > 0;
  }
  const auto tasks = lane.tasks.items();
  for (std::size_t index = 0; index < tasks.size(); index += 1 + tasks.size() / sampled) {
    kinds.set(tasks[index].kind);
  }
  return kinds;
}

}  // namespace

Mechanism::Mechanism(trace::RunPtr run, std::size_t most, std::optional<UnitPick> first)
    : run_(std::move(run)), route_(routeOf(run_->begin())) {
  findGroups();
  const auto isFirst = [&](const trace::WorkerLane* lane) {
    return first == UnitPick{lane->device, lane->sm};
  };
  // The groups take turns, so that a small one leaves its places to the others.
  std::vector<std::ptrdiff_t> shares(groups_.size());
  for (std::size_t turn = 0, left = most; turn < most; ++turn) {
    for (std::size_t index = 0; index < groups_.size() && left > 0; ++index) {
      if (turn < groups_[index].lanes.size()) {
        ++shares[index];
        --left;
      }
    }
  }
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    Members& group = groups_[index];
    const std::ptrdiff_t count = shares[index];
    const auto chosen = std::ranges::find_if(group.lanes, isFirst);
    const auto from = chosen == group.lanes.end() ? group.lanes.begin()
                                                  : std::min(chosen, group.lanes.end() - count);
    group.followed.assign(from, from + count);
  }
}

/// A trace does not record partitions, so workers that ran a kind in common count as one.
void Mechanism::findGroups() {
  std::vector<std::pair<Kinds, Members>> found;
  for (const trace::WorkerLane& lane : run_->lanes()) {
    if (lane.tasks.items().empty()) {
      continue;
    }
    const Kinds kinds = isPartitioned() ? kindsOf(lane) : Kinds{1};
    const auto shares = [&](const auto& group) { return (group.first & kinds).any(); };
    auto own = std::ranges::find_if(found, shares);
    own = own == found.end() ? found.emplace(own) : own;
    own->first |= kinds;
    own->second.lanes.push_back(&lane);
    for (auto other = own + 1; (other = std::find_if(other, found.end(), shares)) != found.end();) {
      own->first |= other->first;
      std::ranges::copy(other->second.lanes, std::back_inserter(own->second.lanes));
      other = found.erase(other);
    }
  }
  const auto order = [](const trace::WorkerLane* lane) {
    return std::tuple{lane->device, lane->sm, lane->worker};
  };
  for (auto& [kinds, members] : found) {
    QStringList names;
    for (std::size_t kind = 0; isPartitioned() && kind < kinds.size(); ++kind) {
      if (kinds[kind]) {
        names << text(run_->kind_name(kind));
      }
    }
    members.kinds = names.join(", ");
    std::ranges::sort(members.lanes, {}, order);
    groups_.push_back(std::move(members));
  }
  std::ranges::sort(groups_, {}, [&](const Members& group) { return order(group.lanes.front()); });
}

std::size_t Mechanism::slotsPerWorker() const {
  return route_ == Route::deviceQueue || route_ == Route::launches
             ? 0
             : std::clamp<std::size_t>(run_->device(0).slots_per_worker, 1, mostSlots);
}

bool Mechanism::isPartitioned() const { return run_->begin().mode == "partitioned"; }

QString Mechanism::nameOf(const trace::WorkerLane& lane) const {
  const QString unit = unitText(*run_, lane.device, lane.sm);
  return run_->device(lane.device).gpu && route_ != Route::launches
             ? QObject::tr("worker %1 on %2").arg(lane.worker).arg(unit)
             : unit;
}

QString Mechanism::explanation() const {
  switch (route_) {
    case Route::launches:
      return run_->device(0).gpu
                 ? QObject::tr(
                       "No worker is resident: the host launches kernels, and the GPU "
                       "starts a block for each task.")
                 : QObject::tr(
                       "There is no pool: the host starts threads or a parallel loop for "
                       "the tasks.");
    case Route::deviceQueue:
      return QObject::tr(
          "The queue is on the workers' side, and they take tasks without the host.");
    case Route::direct:
    case Route::scheduler:
      break;
  }
  QString words =
      route_ == Route::direct
          ? QObject::tr("The host's own thread fills the slots, and waits for a free one.")
      : isPartitioned() ? QObject::tr(
                              "Each group has its own queue. The dashed groups are inferred "
                              "from the kinds that their workers ran.")
      : slotsPerWorker() > 1
          ? QObject::tr("A scheduler thread fills one slot while the worker runs the other.")
          : QObject::tr("A scheduler thread refills a slot once it has seen its task end.");
  if (!groups_.empty() && groups_[0].lanes[0]->tasks.items()[0].filled() == 0) {
    words += QObject::tr(" This trace does not say when slots were filled.");
  }
  return words;
}

/// The host's and the device's clocks differ a little, which must not put a task's events out of
/// order.
std::optional<trace::Time> Mechanism::timeOf(const trace::TaskRecord& task, Phase phase) const {
  const trace::Time origin = run_->origin();
  const bool slotted = slotsPerWorker() > 0;
  switch (phase) {
    case Phase::released:
      return std::min(task.submitted - origin, leavesQueue(task));
    case Phase::filled:
      return slotted && task.filled() != 0 ? std::optional{leavesQueue(task)} : std::nullopt;
    case Phase::started:
      return task.started - origin;
    case Phase::ended:
      return task.ended - origin;
    case Phase::collected:
      break;
  }
  return slotted && task.collected() != 0
             ? std::optional{std::max(task.collected(), task.ended) - origin}
             : std::nullopt;
}

trace::Time Mechanism::leavesQueue(const trace::TaskRecord& task) const {
  const bool filled = slotsPerWorker() > 0 && task.filled() != 0;
  return (filled ? std::min(task.filled(), task.started) : task.started) - run_->origin();
}

std::span<const trace::TaskRecord> Mechanism::around(const trace::WorkerLane& lane,
                                                     trace::Time time) const {
  const std::size_t next = lane.tasks.first_starting_from(run_->origin() + time);
  const auto rest = lane.tasks.items().subspan(next - std::min(next, tasksBehind));
  const std::size_t ahead = run_->task_count() <= mostScanned
                                ? mostScanned
                                : std::max(mostListed, mostScanned / run_->lanes().size());
  return rest.first(std::min(rest.size(), tasksBehind + ahead));
}

Mechanism::State Mechanism::stateAt(trace::Time time) const {
  State state;
  const trace::Time instant = run_->origin() + time;
  const auto leaves = [this](const trace::TaskRecord& task) {
    return std::pair{leavesQueue(task), task.id};
  };
  for (const Members& members : groups_) {
    Group& group = state.groups.emplace_back(Group{members.kinds});
    for (const trace::WorkerLane* lane : members.lanes) {
      state.ended += lane->tasks.first_ending_from(instant + 1);
      const auto tasks = around(*lane, time);
      state.countsAll = state.countsAll && &tasks.back() == &lane->tasks.items().back();
      for (const trace::TaskRecord& task : tasks) {
        if (task.submitted > instant || leavesQueue(task) <= time) {
          continue;
        }
        ++group.waitingCount;
        if (group.waiting.size() < mostListed || leaves(task) < leaves(group.waiting.back())) {
          group.waiting.insert(std::ranges::upper_bound(group.waiting, leaves(task), {}, leaves),
                               task);
          group.waiting.resize(std::min(group.waiting.size(), mostListed));
        }
      }
    }
    for (const trace::WorkerLane* lane : members.followed) {
      Worker& worker = group.workers.emplace_back(Worker{lane});
      worker.held.resize(slotsPerWorker());
      for (const trace::TaskRecord& task : around(*lane, time)) {
        worker.running = task.started <= instant && instant < task.ended ? &task : worker.running;
        if (!worker.held.empty() && leavesQueue(task) <= time &&
            instant < std::max(task.collected(), task.ended)) {
          worker.held[task.slot % worker.held.size()] = &task;
        }
      }
    }
  }
  return state;
}

void Mechanism::forEachEvent(trace::Time time, const auto& visit) const {
  for (const Members& members : groups_) {
    for (const trace::WorkerLane* lane : members.followed) {
      for (const trace::TaskRecord& task : around(*lane, time)) {
        for (const Phase phase :
             {Phase::released, Phase::filled, Phase::started, Phase::ended, Phase::collected}) {
          if (const std::optional<trace::Time> at = timeOf(task, phase)) {
            visit(*at, *lane, task, phase);
          }
        }
      }
    }
  }
}

std::optional<trace::Time> Mechanism::eventBeside(trace::Time time, bool after) const {
  std::optional<trace::Time> nearest;
  forEachEvent(time, [&](trace::Time at, const auto&...) {
    if (after ? at > time && at <= nearest.value_or(at) : at < time && at >= nearest.value_or(at)) {
      nearest = at;
    }
  });
  return nearest;
}

QString Mechanism::caption(trace::Time time, qsizetype mostSentences) const {
  QStringList sentences;
  std::uint64_t untold = 0;
  forEachEvent(time, [&](trace::Time at, const auto& lane, const auto& task, Phase phase) {
    if (at == time && sentences.size() < mostSentences) {
      sentences << sentence(lane, task, phase);
    } else if (at == time) {
      ++untold;
    }
  });
  if (untold > 0) {
    sentences << QObject::tr("And %1 at this time.").arg(countText(untold, "more event"));
  }
  return sentences.join(' ');
}

QString Mechanism::sentence(const trace::WorkerLane& lane, const trace::TaskRecord& task,
                            Phase phase) const {
  const QString id = taskLabel(task);
  const QString worker = nameOf(lane);
  const QString host =
      route_ == Route::direct ? QObject::tr("The host") : QObject::tr("The scheduler");
  const QString slot = slotsPerWorker() > 1
                           ? QObject::tr("slot %1 of %2").arg(task.slot % mostSlots).arg(worker)
                           : QObject::tr("the slot of %1").arg(worker);
  switch (phase) {
    case Phase::released:
      // In the device queue a worker may go on to a task that was never queued.
      return QObject::tr("Task %1 is free to run, and %2.")
          .arg(id, route_ == Route::launches      ? QObject::tr("waits to be started")
                   : route_ == Route::direct      ? QObject::tr("waits for a slot")
                   : route_ == Route::deviceQueue ? QObject::tr("waits for a worker")
                                                  : QObject::tr("joins the queue"));
    case Phase::filled:
      return QObject::tr("%1 fills %2 with task %3.").arg(host, slot, id);
    case Phase::ended:
      return QObject::tr("Task %1 ends on %2, after %3.")
          .arg(id, worker, durationText(*run_, task.ended - task.started));
    case Phase::collected:
      return QObject::tr("%1 sees that task %2 has ended, which frees %3.").arg(host, id, slot);
    case Phase::started:
      break;
  }
  QString words = QObject::tr("Task %1 starts on %2").arg(id, worker);
  const auto tasks = lane.tasks.items();
  if (const auto index = static_cast<std::size_t>(&task - tasks.data()); index > 0) {
    const trace::Time free = tasks[index - 1].ended;
    words +=
        QObject::tr(", %1 after the last one there").arg(durationText(*run_, task.started - free));
    if (slotsPerWorker() > 1 && task.filled() != 0 && task.filled() <= free) {
      words += QObject::tr(": it was already in its slot");
    }
  }
  return words + '.';
}

trace::Time Mechanism::typicalTime(bool latest) const {
  if (groups_.empty()) {
    return 0;
  }
  const Members& first = groups_.front();
  const auto tasks = (first.followed.empty() ? first.lanes : first.followed).front()->tasks.items();
  return tasks[latest ? tasks.size() - 1 : tasks.size() / 2].started - run_->origin();
}

}  // namespace cagtp::ui
