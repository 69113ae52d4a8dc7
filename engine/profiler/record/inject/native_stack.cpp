#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <unordered_map>

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <unistd.h>

#include "engine/base/shared_library.hpp"
#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/stacks.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

struct Frame {
  std::string place;  // "main.cu:41", or else the library
  std::string function;
};

std::string file_name(const char* path) {
  return std::filesystem::path{path != nullptr ? path : ""}.filename();
}

bool begins_with_any(std::string_view text, std::initializer_list<std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](auto each) { return text.starts_with(each); });
}

#define CAGTP_ELFUTILS(name) library_.find<decltype(name)>(#name)

/// Reads this process's own symbols and lines. It never asks a server for them.
class Symbols {
 public:
  /// The frames at a return address, with those that were inlined there, from the innermost.
  const std::vector<Frame>& frames_at(void* address) {
    const auto [entry, fresh] = known_.try_emplace(address);
    if (fresh) {
      entry->second = look_up(reinterpret_cast<Dwarf_Addr>(address) - 1);
    }
    return entry->second;
  }

 private:
  Dwfl_Module* module_at(Dwarf_Addr address) {
    if (CAGTP_ELFUTILS(dwfl_addrmodule)(session_, address) == nullptr) {
      CAGTP_ELFUTILS(dwfl_report_begin)(session_);
      CAGTP_ELFUTILS(dwfl_linux_proc_report)(session_, getpid());
      CAGTP_ELFUTILS(dwfl_report_end)(session_, nullptr, nullptr);
    }
    return CAGTP_ELFUTILS(dwfl_addrmodule)(session_, address);
  }

  std::vector<Frame> look_up(Dwarf_Addr address) {
    Dwfl_Module* module = module_at(address);
    const std::string library = file_name(CAGTP_ELFUTILS(dwfl_module_info)(
        module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
    if (module == nullptr || begins_with_any(library, {"libcuda", "libcupti", "libsanitizer",
                                                       "libcagtp_record", "libc.so"})) {
      return {};
    }
    std::vector<Frame> frames{{library, ""}};
    int line = 0;
    if (Dwfl_Line* found = CAGTP_ELFUTILS(dwfl_module_getsrc)(module, address)) {
      const char* file =
          CAGTP_ELFUTILS(dwfl_lineinfo)(found, nullptr, &line, nullptr, nullptr, nullptr);
      frames[0].place = fmt::format("{}:{}", file_name(file), line);
      add_callers(module, address, frames);
    }
    const char* symbol = CAGTP_ELFUTILS(dwfl_module_addrname)(module, address);
    frames.back().function = symbol != nullptr ? kernel_name(symbol) : "";
    return frames;
  }

  void add_callers(Dwfl_Module* module, Dwarf_Addr address, std::vector<Frame>& frames) {
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = CAGTP_ELFUTILS(dwfl_module_addrdie)(module, address, &bias);
    Dwarf_Files* files = nullptr;
    if (unit == nullptr || CAGTP_ELFUTILS(dwarf_getsrcfiles)(unit, &files, nullptr) != 0) {
      return;
    }
    // The scopes of an address end at what was inlined. Those of the innermost scope go on.
    const auto own = [](Dwarf_Die* list) {
      return std::unique_ptr<Dwarf_Die, void (*)(void*)>{list, std::free};
    };
    Dwarf_Die* scopes = nullptr;
    if (CAGTP_ELFUTILS(dwarf_getscopes)(unit, address - bias, &scopes) <= 0) {
      return;
    }
    const auto innermost = own(std::exchange(scopes, nullptr));
    const int count = CAGTP_ELFUTILS(dwarf_getscopes_die)(innermost.get(), &scopes);
    const auto all = own(scopes);
    for (Dwarf_Die& scope : std::span{scopes, static_cast<std::size_t>(std::max(count, 0))}) {
      const auto number = [&](unsigned name) {
        Dwarf_Attribute attribute;
        Dwarf_Word value = 0;
        CAGTP_ELFUTILS(dwarf_formudata)(CAGTP_ELFUTILS(dwarf_attr)(&scope, name, &attribute),
                                        &value);
        return value;
      };
      if (CAGTP_ELFUTILS(dwarf_tag)(&scope) == DW_TAG_inlined_subroutine) {
        const char* name = CAGTP_ELFUTILS(dwarf_diename)(&scope);
        frames.back().function = name != nullptr ? name : "";
        const char* file =
            CAGTP_ELFUTILS(dwarf_filesrc)(files, number(DW_AT_call_file), nullptr, nullptr);
        frames.push_back({fmt::format("{}:{}", file_name(file), number(DW_AT_call_line)), ""});
      }
    }
  }

  cagtp::detail::SharedLibrary<> library_{"elfutils", "libdw.so.1", "Install libdw1."};
  Dwfl_Callbacks callbacks_{.find_elf = CAGTP_ELFUTILS(dwfl_linux_proc_find_elf),
                            .find_debuginfo = [](auto...) { return -1; }};
  Dwfl* session_ = CAGTP_ELFUTILS(dwfl_begin)(&callbacks_);
  std::unordered_map<void*, std::vector<Frame>> known_;
};

/// What the compiler puts between <<<>>> and the driver, and the runtime where it is linked in.
bool is_launch_code(const Frame& frame) {
  return frame.place.find(".stub.c") != std::string::npos ||
         begins_with_any(frame.function,
                         {"__device_stub", "__wrapper__device_stub", "cudaLaunch", "__cudaLaunch",
                          "cudaGraphLaunch", "libcudart_static", "__cudart", "_start"});
}

}  // namespace

std::vector<void*> native_stack() {
  std::vector<void*> addresses(48);
  addresses.resize(backtrace(addresses.data(), static_cast<int>(addresses.size())));
  return addresses;
}

std::string native_stack_text(const std::vector<void*>& addresses) {
  static Symbols* const symbols = []() -> Symbols* {
    try {
      return new Symbols;
    } catch (const Error& error) {
      Agent::get().warn(std::string{"Native stacks are not recorded. "} + error.what());
      return nullptr;
    }
  }();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::vector<std::string> lines;
  for (void* address : symbols != nullptr ? std::span{addresses} : std::span<void* const>{}) {
    for (const Frame& frame : symbols->frames_at(address)) {
      if (lines.size() < most_frames && !frame.function.empty() && !is_launch_code(frame)) {
        lines.push_back(frame.place + ' ' + frame.function);
      }
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace cagtp::trace::detail
