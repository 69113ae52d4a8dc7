#include <algorithm>
#include <bit>
#include <deque>
#include <optional>

#include "engine/pool/host/feeder.hpp"
#include "engine/pool/host/slot_stores.hpp"
#include "engine/pool/host/stamp_reader.hpp"
#include "engine/pool/host/table_copy.hpp"
#include "engine/pool/overflow.hpp"
#include "engine/pool/protocol/succession.hpp"

namespace cagtp::detail {
namespace {

constexpr std::uint32_t feed_shift = 13;
constexpr std::uint32_t job_rows = 8192;
constexpr std::size_t smallest_queue = 16;
constexpr std::size_t largest_queue = std::size_t{1} << 22U;

Placing placing_of(Policy policy) {
  if (policy == Policy::least_loaded) {
    return Placing::shared;
  }
  return policy == Policy::round_robin ? Placing::rotating : Placing::fixed;
}

/// Feeds the device queue. Each plan or single task takes a row of the job table and one message in
/// the feed; the workers answer once, when all of it and all that it spawned has ended.
class QueueFeeder final : public Feeder {
 public:
  explicit QueueFeeder(const FeederSetup& setup)
      : Feeder{setup},
        homes_{setup.options.policy == Policy::least_loaded ? 1 : share_.workers()},
        first_queue_{setup.dispatcher.routes().queue_of(share_.first_worker)},
        cancelled_{allocate(Place::device, job_rows * sizeof(std::uint32_t))},
        marks_{make<std::uint32_t>(Place::host, job_rows)},
        rows_(job_rows),
        uses_(job_rows) {
    const std::size_t capacity = std::bit_ceil(
        std::clamp(setup.options.queue_capacity / homes_, smallest_queue, largest_queue));
    const std::size_t cells = capacity * homes_ * priority_levels;
    shared_ = {
        .common = common_,
        .feed = {make<Slot>(Place::host, std::size_t{1} << feed_shift), feed_shift},
        .homes = make<Home>(Place::device, homes_),
        .cells = {make<Slot>(Place::device, cells),
                  static_cast<std::uint32_t>(std::countr_zero(capacity))},
        .turns = make<std::uint32_t>(Place::device, cells),
        .jobs = make<JobRow>(Place::device, job_rows + 1),
        .cancelled = cancelled_.as<std::uint32_t>(),
        .worker_states = make<WorkerState>(Place::device, share_.workers()),
        .parked = make<Message>(Place::device, std::size_t{2} * share_.workers()),
        .children = make_child_store(capacity * homes_),
        .placing = placing_of(setup.options.policy),
        .writes_host_memory = std::ranges::any_of(setup.tasks.kinds, &Kind::writes_host_memory)};
    for (std::uint32_t row = job_rows; row-- > 0;) {
      free_rows_.push_back(static_cast<std::uint16_t>(row));
    }
    if (shared_.placing == Placing::shared && !setup.device.several()) {
      setup.dispatcher.follow_on_device([this](const Assignment& assignment, const Job& earlier) {
        return follow(assignment, earlier);
      });
    }
  }

  ~QueueFeeder() override { close_worker_group(); }

  bool collect() override {
    if (!busy()) {
      return false;
    }
    const trace::Time began = recorder_ != nullptr ? trace::now() : 0;
    const bool reported = read_reports();
    const bool dropped = in_doubt_ && drop_waiting();
    const bool sent = send_backlog();
    if (std::exchange(relays_, false) && recorder_ != nullptr) {
      recorder_->add_span(overflow_span, {.started = began, .ended = trace::now()});
    }
    return sent || reported || dropped;
  }

  bool fill(std::uint32_t round) override {
    // Alone, the queue takes all it can. Beside other processors it pulls only what it will need.
    const std::size_t limit =
        setup_.device.several() ? std::min(share_.workers() * (1 + 3 * round), job_rows) : job_rows;
    ReadyQueues& ready = setup_.dispatcher.ready_queues();
    const std::size_t before = free_rows_.size();
    for (std::uint32_t empty = 0;
         empty < homes_ && !ready.empty() && in_hand_ < limit && !free_rows_.empty();) {
      Assignment assignment;
      if (ready.take(first_queue_ + next_home_, assignment)) {
        hand_over(assignment, next_home_);
        empty = 0;
      } else {
        ++empty;
      }
      next_home_ = next_home_ + 1 < homes_ ? next_home_ + 1 : 0;
    }
    return send_backlog() || free_rows_.size() != before;
  }

  [[nodiscard]] bool busy() const override { return in_hand_ > 0; }

  void pass_on_cancellations() override {
    bool any = false;
    for (Row& row : rows_) {
      if (row.assignment.job != nullptr && row.assignment.job->cancelled && !row.cancelled) {
        any = row.cancelled = true;
        if (row.earlier) {
          row.doubt = Doubt::to_ask;
          in_doubt_ = true;
        }
      }
    }
    if (any) {
      upload_cancellations();
    }
    while (in_doubt_ && drop_waiting()) {
    }
  }

  void record_to(Recorder* recorder) override {
    recorder_ = recorder;
    stamps_.reset();
    if (recorder != nullptr) {
      stamps_.emplace(shared_, setup_.device.processors()[setup_.processor], setup_.processor,
                      *recorder, setup_.next_id);
    }
  }

 private:
  /// Whether a cancelled follower still waits, and so can be ended at once.
  enum class Doubt : std::uint8_t { none, to_ask, asked };

  struct Row {
    Assignment assignment;
    bool cancelled = false;
    Doubt doubt = Doubt::none;
    bool in_lanes = false;
    std::optional<std::uint16_t> earlier;  // the row of the job that it follows
    std::uint16_t link = 0;
    // Of a follower that is over for the host, and that the workers have yet to pass over.
    PlanImage image;
    std::vector<Allocation> blocks;  // of large spawned tasks
  };

  /// What outlasts a row's job. The row is not free until its follower has ended too.
  struct RowUse {
    bool parity = false;  // see Succession
    bool marked = false;  // as cancelled, on the device
    std::optional<std::uint16_t> follower;
  };

  /// With a block for each of the queue's entries, if any type needs one.
  ChildStore make_child_store(std::size_t entries) {
    ChildStore store{.shift = static_cast<std::uint32_t>(std::bit_width(entries) - 1)};
    for (const Kind& kind : setup_.tasks.kinds) {
      store.largest = std::max(store.largest, kind.type->bytes);
    }
    store.chunks = chunks_for(store.largest);
    if (setup_.options.policy == Policy::least_loaded) {
      store.heirs =
          reserve<Child>(std::size_t{1 + store.chunks} * ChildStore::most_heirs * share_.workers());
    }
    if (store.largest > inline_bytes) {
      store.blocks = reserve<Chunk>(std::size_t{store.chunks} << store.shift);
      store.taken = make<std::uint32_t>(Place::device, std::size_t{1} << store.shift);
    }
    return store;
  }

  bool follow(const Assignment& assignment, const Job& earlier) {
    // Messages that wait on the host may overtake each other.
    if (!earlier.row || free_rows_.empty() ||
        !std::ranges::all_of(backlog_, [](const auto& queue) { return queue.empty(); })) {
      return false;
    }
    RowUse& use = uses_[*earlier.row];
    Row& row = rows_[free_rows_.back()];
    row.earlier = earlier.row;
    row.link = Succession::link(*earlier.row, use.parity);
    use.follower = free_rows_.back();
    ++followers_;
    hand_over(assignment, row.link);
    return true;
  }

  void hand_over(const Assignment& assignment, std::uint32_t home) {
    Message message{};
    message.job = free_rows_.back();
    free_rows_.pop_back();
    ++in_hand_;
    rows_[message.job].assignment = assignment;
    assignment.job->row = message.job;
    message.home = static_cast<std::uint16_t>(home);
    message.flags = Message::opening;
    if (assignment.work != nullptr) {
      message.op = Op::task;
      message.node = static_cast<std::uint32_t>(assignment.id);
      const Work& work = *assignment.work;
      Payload remote;
      std::memcpy(&message.payload, work.payload(assignment.index, remote), inline_bytes);
      message.index = assignment.index;
      message.kind = work.kind;
      message.priority = static_cast<std::uint8_t>(work.priority);
      message.flags |= work.flags();
    } else {
      const Job& job = *assignment.job;
      message.op = Op::token;
      message.flags |= Message::in_plan;
      message.payload.round = {.nodes = job.image.memory.as<Node>(),
                               .flag = job.plan->flag,
                               .first_id = job.first_id,
                               .node_count = job.prepared->graph.last() + 1,
                               .epoch = job.image.epoch + 1,
                               .last_epoch = job.image.epoch + job.plan->rounds};
      // Lanes wait for each other, so two plans in lanes would only take turns.
      if (const auto& lanes = job.image.lanes;
          !lanes.batch_of.empty() && in_hand_ - followers_ == 1) {
        rows_[message.job].in_lanes = true;
        Round& round = message.payload.round;
        round.nodes += lanes.first_node;
        round.node_count = static_cast<std::uint32_t>(lanes.batch_of.size());
        round.epoch = lanes.epoch + 1;
        round.last_epoch = lanes.epoch + job.plan->rounds;
      }
    }
    enqueue(message);
  }

  /// What outranks normal work does not wait behind an overflow of it.
  void enqueue(const Message& message) { backlog_.at(message.priority).push_back(message); }

  bool send_backlog() {
    const std::uint32_t before = fed_;
    for (std::size_t priority = backlog_.size(); priority-- > 0;) {
      for (auto& queue = backlog_[priority]; !queue.empty() && has_room(); queue.pop_front()) {
        prefetch_to_write(shared_.feed.cells[shared_.feed.place(fed_ + prefetch_distance)]);
        shared_.feed.write(fed_++, queue.front());
      }
    }
    if (fed_ == before) {
      return false;
    }
    store(common_.host->fed, fed_);
    worker_group().notify();
    return true;
  }

  bool has_room() {
    if (fed_ - admitted_ >= shared_.feed.capacity()) {
      admitted_ = load(common_.host->admitted);
    }
    return fed_ - admitted_ < shared_.feed.capacity();
  }

  /// While a stream waits for the pool, a copy may be held up.
  [[nodiscard]] bool may_wait_for_copies() const {
    return !setup_.dispatcher.waiting_room().holds_streams();
  }

  /// Also clears the marks of rows whose jobs have ended, which makes those free again.
  void upload_cancellations() {
    const bool may_wait = may_wait_for_copies();
    Memory& memory = *cancelled_.memory();
    auto* marks = memory.host_reaches() ? cancelled_.as<std::uint32_t>() : marks_;
    for (std::uint32_t row = 0; row < job_rows; ++row) {
      store(marks[row], rows_[row].cancelled ? 1 : 0);
    }
    if (!memory.host_reaches()) {
      may_wait ? memory.copy(cancelled_.as(), marks, cancelled_.bytes())
               : memory.copy_soon(cancelled_.as(), marks, cancelled_.bytes());
    }
    if (may_wait) {
      free_rows_.insert(free_rows_.end(), stale_rows_.begin(), stale_rows_.end());
      stale_rows_.clear();
    }
  }

  /// Ends the cancelled followers that cannot start any more, and all that follow them, so that no
  /// worker need be free for that. False while the answer is on its way.
  bool drop_waiting() {
    if (!table_) {
      table_.emplace(*cancelled_.memory(), shared_.jobs, job_rows,
                     allocate(Place::host, (job_rows + 1) * sizeof(JobRow)));
    }
    TableCopy& table = *table_;
    if (!table.arrived()) {
      return false;
    }
    in_doubt_ = false;
    for (std::uint16_t number = 0; number < job_rows; ++number) {
      Row& row = rows_[number];
      if (row.doubt == Doubt::to_ask) {
        row.doubt = Doubt::asked;
        in_doubt_ = true;
      } else if (std::exchange(row.doubt, Doubt::none) == Doubt::asked &&
                 Succession::still_waits(row.link, table.meeting(row.earlier.value_or(0)))) {
        drop(number);
      }
    }
    if (in_doubt_) {
      table.request(may_wait_for_copies());
    }
    return true;
  }

  void drop(std::uint16_t first) {
    for (std::optional number{first}; number && rows_[*number].assignment.job != nullptr;
         number = uses_[*number].follower) {
      Row& row = rows_[*number];
      row.image = std::move(row.assignment.job->image);
      setup_.dispatcher.finish(std::exchange(row.assignment, {}), true);
    }
  }

  void release(std::uint16_t number) {
    (uses_[number].marked ? stale_rows_ : free_rows_).push_back(number);
  }

  void finish(std::uint16_t number, bool spoiled) {
    const Row row = std::exchange(rows_[number], {});
    --in_hand_;
    RowUse& use = uses_[number];
    use.parity = !use.parity;
    use.marked = row.cancelled;
    if (use.follower) {
      --followers_;
    } else {
      release(number);
    }
    if (row.earlier) {
      uses_[*row.earlier].follower.reset();
      release(*row.earlier);
    }
    if (stale_rows_.size() > job_rows / 4) {
      upload_cancellations();
    }
    if (row.assignment.job != nullptr) {
      setup_.dispatcher.finish(row.assignment, spoiled);
    }
  }

  AnySharedState shared_state() override { return shared_; }

  void on_report(const Message& report, std::span<const std::byte> data) override {
    Message message = report;
    if ((message.flags & Message::evicted) != 0) {
      message.flags &= ~Message::evicted;
      relays_ = true;
      enqueue(message);
      return;
    }
    const bool spoiled = (message.flags & Message::spoiled) != 0;
    if (message.op == Op::finished) {
      if ((message.flags & Message::in_plan) != 0 && !spoiled) {
        PlanImage& image = rows_[message.job].assignment.job->image;
        (rows_[message.job].in_lanes ? image.lanes.epoch : image.epoch) =
            message.payload.round.epoch;
      }
      finish(message.job, spoiled);
      return;
    }
    Row& row = rows_[message.job];
    Job& job = *row.assignment.job;
    const std::uint32_t batch = row.assignment.work != nullptr ? row.assignment.work->batch
                                : row.in_lanes ? job.image.lanes.batch_of[message.node]
                                               : job.prepared->graph.nodes()[message.node].batch;
    Dispatcher& dispatcher = setup_.dispatcher;
    if (message.op == Op::failure) {
      dispatcher.blame(job, message.kind, batch, message.index, failure_text(data));
    } else if (message.op == Op::completed) {
      dispatcher.complete(job, job.prepared->works[batch], message.index, spoiled);
    } else if (message.op == Op::spawn) {
      // Too large for a message, and the device had no block for it.
      relays_ = true;
      const Allocation& block = row.blocks.emplace_back(allocate(Place::host, data.size() + 3));
      block.write(0, data.data(), data.size());
      message.op = Op::spawned;
      message.flags |= Message::remote;
      message.payload.remote = {block.as(), 0, static_cast<std::uint32_t>(data.size())};
      enqueue(message);
    } else {
      dispatcher.call_host({&job, batch, [this, message](bool failed) mutable {
                              message.op = Op::token;
                              message.flags |= Message::skip | (failed ? Message::spoiled : 0);
                              enqueue(message);
                            }});
    }
  }

  std::uint32_t homes_;
  std::uint32_t first_queue_;
  std::uint32_t next_home_ = 0;
  Allocation cancelled_;
  std::uint32_t* marks_;  // its pinned source
  QueueSharedState shared_{};
  std::vector<Row> rows_;
  std::vector<RowUse> uses_;
  std::size_t in_hand_ = 0;
  std::size_t followers_ = 0;  // of those, the ones that wait for another
  std::vector<std::uint16_t> free_rows_;
  std::vector<std::uint16_t> stale_rows_;  // still marked as cancelled on the device
  std::array<std::deque<Message>, priority_levels> backlog_;
  std::uint32_t fed_ = 0;
  std::uint32_t admitted_ = 0;
  std::optional<TableCopy> table_;
  bool in_doubt_ = false;
  Recorder* recorder_ = nullptr;
  bool relays_ = false;  // the latest reports held tasks that the device had no room for
  std::optional<StampReader> stamps_;
};

}  // namespace

std::unique_ptr<Feeder> make_queue_feeder(const FeederSetup& setup) {
  return std::make_unique<QueueFeeder>(setup);
}

}  // namespace cagtp::detail
