#include "engine/harness/followers.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include <fmt/format.h>

#include "engine/base/launcher.hpp"
#include "engine/data/strips.hpp"
#include "engine/harness/joint_trace.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::followers {
namespace {

using Kind = RankFailure::Kind;

/// All ranks return the same.
std::optional<RankFailure> attempt(const Ranks& ranks, const std::function<void()>& work) try {
  try {
    work();
  } catch (const RankFailure&) {
    throw;
  } catch (const Cancelled& stop) {
    ranks.fail(Kind::stopped, stop.what());
  } catch (const InputError& error) {
    ranks.fail(Kind::input, error.what());
  } catch (const DeviceError& error) {
    ranks.fail(Kind::device, error.what());
  } catch (const Timeout& error) {
    ranks.fail(Kind::device, error.what());
  } catch (const std::bad_alloc&) {
    ranks.fail(Kind::other, "The host ran out of memory. Use more ranks, or a smaller input.");
  } catch (const std::exception& error) {
    ranks.fail(Kind::other, error.what());
  }
  ranks.barrier();
  return std::nullopt;
} catch (const RankFailure& failure) {
  return failure;
}

/// `text` is a mode, or the settings of what is to be made.
void announce(const Ranks& ranks, Order& order, std::string& text) {
  ranks.broadcast(order);
  ranks.broadcast(text);
}

void lead(const Ranks& ranks, Order order, std::string text, const std::function<void()>& own) {
  announce(ranks, order, text);
  if (const auto failure = attempt(ranks, own)) {
    switch (failure->kind) {
      case Kind::stopped:
        throw Cancelled{};
      case Kind::input:
        throw InputError{failure->what()};
      case Kind::device:
        throw DeviceError{failure->what()};
      case Kind::other:
        throw Error{failure->what()};
    }
  }
}

/// The ranks of one machine take its GPUs in turn, from the one that the leader has.
std::string own_device(const std::string& leaders) {
  const std::vector<Device> all = leaders.starts_with("cuda") ? gpus() : std::vector<Device>{};
  const auto named = std::ranges::find(all, leaders, &Device::id);
  if (named == all.end()) {
    return leaders;
  }
  const auto place = named - all.begin() + launch_of().value_or(Launch{}).local_rank;
  return all[static_cast<std::size_t>(place) % all.size()].id();
}

Dataset open_part(const RunConfig& config, const Order& order) {
  Dataset dataset{.ranks = Ranks::world()};
  if (order.scene[0] == 0) {
    return dataset;
  }
  const DatasetFiles files = config.files();
  if (std::error_code ignored;
      !files.input.empty() && !std::filesystem::exists(files.input, ignored)) {
    throw InputError{fmt::format(
        "{} is not there. Every rank reads its part of the scene itself, so keep the scene in a "
        "folder that all machines share.",
        files.input)};
  }
  const data::Scene& scene = dataset.scene =
      files.input.empty() ? data::sample_scene()
                          : data::open_scene(files.input, files.variable, 0, files.axes);
  if (const std::array shape{scene.rows, scene.columns, scene.bands}; shape != order.scene) {
    throw InputError{fmt::format("{} is {} here, but {} on rank 0. Give all ranks the same file.",
                                 files.input, fmt::join(shape, " × "),
                                 fmt::join(order.scene, " × "))};
  }
  return dataset;
}

/// One rank's part of a trial. Results reach the leader through collectives, so its sink is deaf.
class Follower final : trace::Sink {
 public:
  Follower(const Registry& registry, const trace::Settings& settings, const Order& order)
      : config_{registry, settings},
        dataset_{open_part(config_, order)},
        part_{config_.experiment->part(
            {config_.device, config_.parameters, &dataset_, *this, never_, *config_.experiment})} {}

  void obey(const Order& order, const std::string& mode) {
    switch (order.verb) {
      case Verb::reset:
        part_->reset(turn_to(mode), order.purpose);
        turn_to(mode).wake();
        break;
      case Verb::advance:
        if (trace_) {
          trace_->begin();
        }
        if (!part_->advance(turn_to(mode))) {
          turn_to(mode).rest();
        }
        break;
      case Verb::snapshot:
        part_->snapshot();
        break;
      case Verb::check:
        part_->check();
        break;
      case Verb::trace:
        trace_.reset();
        turn_to(mode).rest();
        trace_.emplace(dataset_.ranks, turn_to(mode), config_.device, order.recorder);
        break;
      default:
        if (trace_) {
          trace_->hand_over();
        }
        trace_.reset();
    }
  }

 private:
  void send(trace::Event /*event*/) override {}

  /// The other modes leave the device.
  Executor& turn_to(const std::string& mode) {
    for (const auto& [name, executor] : executors_) {
      if (name != mode) {
        executor->rest();
      }
    }
    if (!executors_.contains(mode)) {
      executors_.emplace(mode, config_.open(mode));
    }
    return *executors_.at(mode);
  }

  RunConfig config_;
  Dataset dataset_;
  Interrupt never_;
  std::unique_ptr<Instance> part_;
  std::map<std::string, std::unique_ptr<Executor>> executors_;  // they close before its buffers
  std::optional<FollowerTrace> trace_;
};

}  // namespace

void order(const Ranks& ranks, const Order& order, const Executor* executor,
           const std::function<void()>& own) {
  if (ranks.alone() || !ranks.leads()) {
    own();
  } else {
    lead(ranks, order, executor != nullptr ? executor->describe().mode : "", own);
  }
}

std::unique_ptr<Instance> make(const RunConfig& config, const Setup& setup) {
  if (setup.dataset == nullptr || setup.dataset->ranks.alone()) {
    return config.experiment->make(setup);
  }
  const data::Scene& scene = setup.dataset->scene;
  const trace::Settings settings{
      .experiment = config.experiment->info.name,
      .device = config.device.id(),
      .input = config.input.empty() ? "" : std::filesystem::absolute(config.input).string(),
      .parameters = config.parameters.all()};
  std::unique_ptr<Instance> instance;
  lead(setup.dataset->ranks,
       {.verb = Verb::make, .scene = {scene.rows, scene.columns, scene.bands}},
       trace::encode_request({.settings = settings}),
       [&] { instance = config.experiment->make(setup); });
  return instance;
}

void follow(const Registry& registry) {
  const Ranks ranks = Ranks::world();
  std::optional<Follower> follower;
  Order order;
  std::string text;
  while (announce(ranks, order, text), order.verb != Verb::leave) {
    // The leader has a failure too, and reports it.
    attempt(ranks, [&] {
      if (order.verb == Verb::make) {
        trace::Settings settings = trace::decode_request(text).settings;
        settings.device = own_device(settings.device);
        follower.emplace(registry, settings, order);
      } else if (follower) {
        follower->obey(order, text);
      }
    });
  }
  follower.reset();
  Ranks::leave_world();
}

void dismiss() {
  Order order;
  std::string text;
  announce(Ranks::world(), order, text);
  Ranks::leave_world();
}

}  // namespace cagtp::followers
