#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <regex>
#include <string>

#include "engine/profiler/record/inject/blocks/sanitizer.hpp"
#include "engine/profiler/record/options.hpp"
#include "engine/trace/cupti/launch_shape.hpp"

namespace cagtp::trace::detail {

struct Module {
  CUmodule handle = nullptr;
  CUcontext context = nullptr;
  std::atomic<bool> patched{false};
  std::atomic<bool> exits{false};     // its threads stamp their exits too
  std::atomic<bool> pinned{false};    // a graph holds its code, and would fault if that changed
  std::atomic<bool> too_slow{false};  // the exits distort one of its kernels
};

struct Function {
  std::string name;
  bool chosen = true;  // to show its blocks
  std::shared_ptr<Module> module;
  std::atomic<std::uint32_t> registers{0};  // 0 until the driver has been asked
  std::atomic<std::uint32_t> shared_memory{0};
  std::atomic<std::uint32_t> wide_launches{0};
};

/// About what the patches add to a launch, from measurements on an H100.
Time watching_cost(const LaunchShape& shape, bool exits, int sms);

/// The program's code, and which patches each module has. Any thread may call it.
///
/// A module begins with both patches, and loses that of exits for good once it would distort one of
/// its kernels.
class Modules {
 public:
  explicit Modules(const RecordOptions& options) : ends_(options.ends), chosen_(options.kernels) {}

  /// Whether the launch has so many warps that exits are not worth a try.
  [[nodiscard]] bool is_wide(const LaunchShape& shape) const;

  /// `wide` says that it is loaded for such a launch.
  void add(CUmodule handle, CUcontext context, bool wide);
  void remove(CUmodule handle);
  void remove_all_of(CUcontext context);

  /// Calls no driver function, so it suits any callback.
  std::shared_ptr<Function> function(CUfunction handle, CUmodule module, const char* symbol);
  /// Loads it, and asks for its resources. `handle` may be a CUkernel. Null if the driver refuses.
  std::shared_ptr<Function> load(CUfunction handle);
  static void ask_resources(CUfunction handle, Function& function);

  /// Marks the module as too slow.
  void give_up_exits(Module& module);
  /// For a kernel that is going into a graph, after which its module cannot change. A library's
  /// small kernel may be launched wide later, so its module gives its exits up now.
  void prepare_for_graph(const Function& function, const LaunchShape& shape);
  void pin_all();

  [[nodiscard]] bool has_changes(CUcontext context);
  /// Takes the exits from those that are too slow. Nothing of the context may run or be launched.
  void apply_changes(CUcontext context);

 private:
  void patch(Module& module, bool exits);

  RecordOptions::Ends ends_;
  std::regex chosen_;
  std::atomic<bool> changes_{false};
  std::mutex patching_;
  std::mutex mutex_;  // is never held across a call of CUDA, which may call back
  std::map<CUmodule, std::shared_ptr<Module>> modules_;
  std::map<CUfunction, std::shared_ptr<Function>> functions_;
};

}  // namespace cagtp::trace::detail
