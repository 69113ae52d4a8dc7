#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cagtp {

/// One GPU, or a set of CPU threads.
struct Processor {
  bool gpu = false;
  int ordinal = 0;  // CUDA's
  int sms = 0;      // on a CPU, its workers
  bool watchdog = false;
  std::string id;
  std::string name;
  bool simulated = false;  // CPU threads stand in for other hardware, so times say nothing of it
};

/// Where tasks run: one processor, or several that share one pool.
class Device {
 public:
  explicit Device(std::vector<Processor> processors);

  [[nodiscard]] const std::vector<Processor>& processors() const { return processors_; }
  [[nodiscard]] bool several() const { return processors_.size() > 1; }
  [[nodiscard]] bool has_gpu() const;
  [[nodiscard]] bool simulated() const { return processors_.front().simulated; }
  /// As `device` takes it: "cuda:0,cpu".
  [[nodiscard]] std::string id() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] int sms() const;

 private:
  std::vector<Processor> processors_;
};

/// The host's processor, with one worker per core unless `workers` is given.
Device cpu(int workers = 0);

/// Throws InputError, with the reason, if there is no such GPU.
Device cuda(int ordinal = 0);

/// Parses "cpu", "cpu:4", "cuda:0" or a list of them. A GPU named n times is split n ways.
Device device(std::string_view id);

/// The first GPU, or else the CPU.
Device best_device();

/// The GPUs that can be used.
std::vector<Device> gpus();

/// Why `gpus` is empty; empty if it is not.
std::string no_gpu_reason();

}  // namespace cagtp
