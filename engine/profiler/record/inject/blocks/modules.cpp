#include "engine/profiler/record/inject/blocks/modules.hpp"

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

/// About one wave. The blocks of a kernel with much shared memory last long, and bear more.
constexpr std::uint64_t wide_warps = 8192;
constexpr std::uint64_t wide_warps_of_large_kernels = 131072;
constexpr std::uint32_t much_shared_memory = 32768;
constexpr unsigned kernels_of_a_library = 16;
constexpr std::size_t longest_searched_name = 4096;  // std::regex recurses for each letter

bool is_changing(const Module& module, CUcontext context) {
  return module.context == context && module.too_slow && module.exits && !module.pinned;
}

}  // namespace

Time watching_cost(const LaunchShape& shape, bool exits, int sms) {
  const auto warps_per_sm = static_cast<Time>(shape.warps() / std::max(sms, 1));
  return exits ? 600 + 160 * warps_per_sm : 100 + 2 * warps_per_sm;
}

bool Modules::is_wide(const LaunchShape& shape) const {
  return ends_ == RecordOptions::Ends::automatic &&
         shape.warps() >
             (shape.shared_memory > much_shared_memory ? wide_warps_of_large_kernels : wide_warps);
}

void Modules::patch(Module& module, bool exits) {
  const std::scoped_lock lock(patching_);
  try {
    if (module.patched.exchange(false)) {
      check(CAGTP_SANITIZER(sanitizerUnpatchModule)(module.handle));
    }
    const auto insert = CAGTP_SANITIZER(sanitizerPatchInstructions);
    check(insert(SANITIZER_INSTRUCTION_BLOCK_ENTER, module.handle, "cagtp_block_enter"));
    if (exits) {
      check(insert(SANITIZER_INSTRUCTION_BLOCK_EXIT, module.handle, "cagtp_block_exit"));
    }
    check(CAGTP_SANITIZER(sanitizerPatchModule)(module.handle));
    module.exits = exits;
    module.patched = true;
  } catch (const Error& error) {
    module.exits = false;
    static std::once_flag once;
    std::call_once(once, [&] {
      Agent::get().warn(std::string{"Some kernels cannot be watched, and are left out. "} +
                        error.what());
    });
  }
}

void Modules::add(CUmodule handle, CUcontext context, bool wide) {
  const auto module = std::make_shared<Module>(handle, context);
  patch(*module, ends_ != RecordOptions::Ends::inferred && !wide);
  const std::scoped_lock lock(mutex_);
  modules_[handle] = module;
}

void Modules::remove(CUmodule handle) {
  const std::scoped_lock lock(mutex_);
  modules_.erase(handle);
  std::erase_if(functions_,
                [&](const auto& each) { return each.second->module->handle == handle; });
}

void Modules::remove_all_of(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(modules_, [&](const auto& each) { return each.second->context == context; });
  std::erase_if(functions_,
                [&](const auto& each) { return each.second->module->context == context; });
}

std::shared_ptr<Function> Modules::function(CUfunction handle, CUmodule module,
                                            const char* symbol) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Function>& function = functions_[handle];
  if (!function) {
    function = std::make_shared<Function>(kernel_name(symbol != nullptr ? symbol : "kernel"));
    function->chosen = std::regex_search(function->name.substr(0, longest_searched_name), chosen_);
    const auto found = modules_.find(module);
    function->module = found != modules_.end() ? found->second : std::make_shared<Module>(module);
  }
  return function;
}

void Modules::ask_resources(CUfunction handle, Function& function) {
  const auto get = [&](CUfunction_attribute attribute) {
    int value = 0;
    CAGTP_DRIVER(cuFuncGetAttribute)(&value, attribute, handle);
    return static_cast<std::uint32_t>(value);
  };
  if (function.registers == 0) {
    function.shared_memory = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    function.registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
  }
}

std::shared_ptr<Function> Modules::load(CUfunction handle) {
  CUmodule module = nullptr;
  const char* symbol = nullptr;
  const auto find_module = [&] {
    return CAGTP_DRIVER(cuFuncGetModule)(&module, handle) == CUDA_SUCCESS;
  };
  if (!find_module() && (CAGTP_DRIVER(cuKernelGetFunction)(
                             &handle, reinterpret_cast<CUkernel>(handle)) != CUDA_SUCCESS ||
                         !find_module())) {
    return nullptr;
  }
  CAGTP_DRIVER(cuFuncGetName)(&symbol, handle);
  std::shared_ptr<Function> found = function(handle, module, symbol);
  ask_resources(handle, *found);
  return found;
}

void Modules::give_up_exits(Module& module) {
  if (ends_ == RecordOptions::Ends::automatic && module.exits && !module.too_slow.exchange(true)) {
    changes_ = true;
  }
}

void Modules::prepare_for_graph(const Function& function, const LaunchShape& shape) {
  Module& module = *function.module;
  const bool small = shape.registers <= 64 && shape.shared_memory <= much_shared_memory;
  unsigned kernels = 0;
  if (module.exits && small) {
    CAGTP_DRIVER(cuModuleGetFunctionCount)(&kernels, module.handle);
  }
  if (is_wide(shape) || kernels > kernels_of_a_library) {
    give_up_exits(module);
  }
}

void Modules::pin_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, module] : modules_) {
    module->pinned = true;
  }
}

bool Modules::has_changes(CUcontext context) {
  if (!changes_.exchange(false)) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  bool here = false;
  for (const auto& [handle, module] : modules_) {
    if (is_changing(*module, module->context)) {
      changes_ = true;
      here = here || module->context == context;
    }
  }
  return here;
}

void Modules::apply_changes(CUcontext context) {
  std::unique_lock lock(mutex_);
  const auto modules = modules_;
  lock.unlock();
  for (const auto& [handle, module] : modules) {
    if (is_changing(*module, context)) {
      patch(*module, false);
    }
  }
}

}  // namespace cagtp::trace::detail
