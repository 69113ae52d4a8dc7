// NVTX is served here and not by CUPTI, which misses ranges that begin before CUDA starts, and
// holds them back behind a running kernel.

#include <cwchar>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include <unistd.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/counters.hpp"
#include "engine/profiler/record/inject/gpu.hpp"
#include "engine/profiler/record/inject/payload.hpp"
#include "engine/profiler/record/inject/stacks.hpp"

namespace cagtp::trace::detail {
namespace {

using Attributes = const nvtxEventAttributes_t*;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* text) try {
  return text != nullptr ? std::filesystem::path{std::u32string(text, text + std::wcslen(text))}
                         : "";
} catch (const std::filesystem::filesystem_error&) {
  return "";
}

/// The handle of a domain or a registered string is the address of its text.
template <class Handle, class Text>
Handle handle_for(Text text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(texts.insert(text_of(text)).first->c_str()));
}

/// Of an event or a resource.
template <class Described>
  requires requires(Described described) { described.messageType; }
std::string text_of(const Described* event) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(reinterpret_cast<const char*>(event->message.registered));
    default:
      return "";
  }
}

std::uint32_t this_thread() { return static_cast<std::uint32_t>(gettid()); }

/// PyTorch writes "aten::mm, seq = 7, op_id = 52, sizes = [[8, 4], [4, 2]], input_op_ids = …" for
/// an operator, and the same with no number in a sequence for a record_function.
void read_pytorch_fields(OpenRanges::Range& range) {
  const std::string_view text = range.name;
  const std::size_t id = text.find(", op_id = ");
  if (id == std::string_view::npos) {
    return;
  }
  const auto field = [&](std::string_view key, std::size_t end) {
    const std::size_t at = text.find(key);
    return at < end ? text.substr(at + key.size(), end - at - key.size()) : std::string_view{};
  };
  range.sequence = parse<std::int64_t>(field(", seq = ", id)).value_or(-1);
  range.sizes = field(", sizes = ", std::min(text.size(), text.find(", input_op_ids = ")));
  range.name.resize(std::min(id, text.find(", seq = ")));
  range.is_operator = range.sequence >= 0 || range.name.find("::") != std::string::npos ||
                      range.name.starts_with("triton_") || range.name == "detach" ||
                      range.name == "detach_";
}

/// A range that has begun may open the capture.
void start_if_trigger(OpenRanges::Range& range) {
  Agent& agent = Agent::get();
  if (agent.options.trigger == RecordOptions::Trigger::range && range.name == agent.options.range) {
    range.is_trigger = true;
    agent.gate.enter(range.span.started);
    counters_follow_gate();
  }
}

OpenRanges::Range begin(nvtxDomainHandle_t domain, const auto* message) {
  std::string name = text_of(message);
  if (name.empty()) {
    name = "unnamed range";
  }
  if (domain != nullptr) {
    name.insert(0, text_of(reinterpret_cast<const char*>(domain)) + ": ");
  }
  OpenRanges::Range range{
      {.started = now(), .lane = this_thread(), .category = Span::Category::range},
      std::move(name)};
  read_pytorch_fields(range);
  return range;
}

void finish(OpenRanges::Range range) {
  range.span.ended = now();
  Agent::get().add(range);
  if (range.is_trigger) {
    Agent::get().gate.leave(range.span.ended);
  }
}

template <class Message>
void instant(nvtxDomainHandle_t domain, Message message) {
  finish(begin(domain, message));
}

template <class Message>
int push(nvtxDomainHandle_t domain, Message message) {
  OpenRanges& ranges = Agent::get().ranges;
  OpenRanges::Range range = begin(domain, message);
  start_if_trigger(range);
  std::string python = range.sequence >= 0 ? python_stack() : "";
  const std::scoped_lock lock(ranges.mutex);
  if (!python.empty()) {
    ranges.forward_stack(range.sequence) = std::move(python);
  }
  auto& stack = ranges.pushed[{range.span.lane, domain}];
  // Around a backward operator, the engine sums gradients in a range that has no number.
  if (!stack.empty() && stack.back().sequence < 0 &&
      stack.back().name.starts_with("autograd::engine::evaluate_function")) {
    stack.back().sequence = range.sequence;
  }
  stack.push_back(std::move(range));
  return static_cast<int>(stack.size()) - 1;
}

/// A payload at the end of a range may give it another name.
using NewName = std::optional<std::string>;

void finish(OpenRanges::Range range, nvtxDomainHandle_t domain, const NewName& name) {
  if (name) {
    range.name = begin(domain, name->c_str()).name;
  }
  finish(std::move(range));
}

int pop_as(nvtxDomainHandle_t domain, const NewName& name) {
  OpenRanges& ranges = Agent::get().ranges;
  const std::scoped_lock lock(ranges.mutex);
  auto& stack = ranges.pushed[{this_thread(), domain}];
  if (stack.empty()) {
    return -1;
  }
  finish(std::move(stack.back()), domain, name);
  stack.pop_back();
  return static_cast<int>(stack.size());
}

int pop(nvtxDomainHandle_t domain) { return pop_as(domain, {}); }

template <class Message>
nvtxRangeId_t start(nvtxDomainHandle_t domain, Message message) {
  OpenRanges& ranges = Agent::get().ranges;
  OpenRanges::Range range = begin(domain, message);
  start_if_trigger(range);
  const std::scoped_lock lock(ranges.mutex);
  ranges.started[++ranges.last_id] = std::move(range);
  return ranges.last_id;
}

void end_as(nvtxDomainHandle_t domain, nvtxRangeId_t id, const NewName& name) {
  OpenRanges& ranges = Agent::get().ranges;
  const std::scoped_lock lock(ranges.mutex);
  if (auto entry = ranges.started.extract(id)) {
    finish(std::move(entry.mapped()), domain, name);
  }
}

void end(nvtxDomainHandle_t domain, nvtxRangeId_t id) { end_as(domain, id, {}); }

/// The same function, for NVTX's calls whose payloads hold the name.
template <auto Function>
auto with_payloads(nvtxDomainHandle_t domain, const payload::Data* payloads, std::size_t count) {
  return Function(domain,
                  payload::name_of(domain, {payloads, payloads != nullptr ? count : 0}).c_str());
}

int pop_with_payloads(nvtxDomainHandle_t domain, const payload::Data* payloads, std::size_t count) {
  return pop_as(domain, payload::message_of(domain, {payloads, payloads != nullptr ? count : 0}));
}

void end_with_payloads(nvtxDomainHandle_t domain, nvtxRangeId_t id, const payload::Data* payloads,
                       std::size_t count) {
  end_as(domain, id, payload::message_of(domain, {payloads, payloads != nullptr ? count : 0}));
}

template <class Text>
void name_stream_with(CUstream stream, Text name) {
  name_stream(stream, text_of(name));
}

nvtxResourceHandle_t name_resource(nvtxDomainHandle_t /*domain*/,
                                   const nvtxResourceAttributes_t* resource) {
  if (resource != nullptr && (resource->identifierType == NVTX_RESOURCE_TYPE_CUDA_STREAM ||
                              resource->identifierType == NVTX_RESOURCE_TYPE_CUDART_STREAM)) {
    name_stream_with(static_cast<CUstream>(const_cast<void*>(resource->identifier.pValue)),
                     resource);
  }
  return nullptr;
}

template <class Text>
void name_thread(std::uint32_t thread, Text name) {
  Lanes lanes;
  for (const auto category : {Span::Category::api, Span::Category::range}) {
    lanes.names.push_back({category, 0, thread, lane_name(category, thread, text_of(name))});
  }
  Agent::get().link.send(std::move(lanes));
}

template <class Text>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, Text text) {
  return handle_for<nvtxStringHandle_t>(text);
}

/// The same function, for NVTX's calls that name no domain.
template <auto Function, class... Arguments>
auto plain(Arguments... arguments) {
  return Function(nullptr, arguments...);
}

class Functions {
 public:
  Functions(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    callbacks.GetModuleFunctionTable(module, &table_, &size_);
  }

  template <class Function>
  void set(unsigned id, Function* function) const {
    if (table_ != nullptr && id < size_ && table_[id] != nullptr) {
      *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

template <class Message>
void serve(const Functions& core, unsigned mark_id, unsigned start_id, unsigned push_id) {
  core.set(mark_id, &plain<instant<Message>, Message>);
  core.set(start_id, &plain<start<Message>, Message>);
  core.set(push_id, &plain<push<Message>, Message>);
}

void serve(const NvtxExportTableCallbacks& callbacks) {
  const Functions core{callbacks, NVTX_CB_MODULE_CORE};
  serve<Attributes>(core, NVTX_CBID_CORE_MarkEx, NVTX_CBID_CORE_RangeStartEx,
                    NVTX_CBID_CORE_RangePushEx);
  serve<const char*>(core, NVTX_CBID_CORE_MarkA, NVTX_CBID_CORE_RangeStartA,
                     NVTX_CBID_CORE_RangePushA);
  serve<const wchar_t*>(core, NVTX_CBID_CORE_MarkW, NVTX_CBID_CORE_RangeStartW,
                        NVTX_CBID_CORE_RangePushW);
  core.set(NVTX_CBID_CORE_RangeEnd, &plain<end, nvtxRangeId_t>);
  core.set(NVTX_CBID_CORE_RangePop, &plain<pop>);
  core.set(NVTX_CBID_CORE_NameOsThreadA, &name_thread<const char*>);
  core.set(NVTX_CBID_CORE_NameOsThreadW, &name_thread<const wchar_t*>);

  const Functions domains{callbacks, NVTX_CB_MODULE_CORE2};
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, &instant<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &start<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, &end);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &push<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, &pop);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, &handle_for<nvtxDomainHandle_t, const char*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, &handle_for<nvtxDomainHandle_t, const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainResourceCreate, &name_resource);

  const Functions of_driver{callbacks, NVTX_CB_MODULE_CUDA};
  of_driver.set(NVTX_CBID_CUDA_NameCuStreamA, &name_stream_with<const char*>);
  of_driver.set(NVTX_CBID_CUDA_NameCuStreamW, &name_stream_with<const wchar_t*>);
  const Functions of_runtime{callbacks, NVTX_CB_MODULE_CUDART};
  of_runtime.set(NVTX_CBID_CUDART_NameCudaStreamA, &name_stream_with<const char*>);
  of_runtime.set(NVTX_CBID_CUDART_NameCudaStreamW, &name_stream_with<const wchar_t*>);
}

/// These share the stacks of the plain calls: a range that one kind pushes, the other may pop.
void serve(const payload::Module& module) {
  const auto set = [&segment = *module.segments](payload::Slot slot, auto* function) {
    if (const auto at = static_cast<std::size_t>(slot); at < segment.count) {
      segment.slots[at] = reinterpret_cast<std::intptr_t>(function);
    }
  };
  if (module.compatibility == payload::known_compatibility) {
    set(payload::Slot::register_schema, &payload::register_schema);
  }
  set(payload::Slot::mark, &with_payloads<instant<const char*>>);
  set(payload::Slot::push, &with_payloads<push<const char*>>);
  set(payload::Slot::pop, &pop_with_payloads);
  set(payload::Slot::start, &with_payloads<start<const char*>>);
  set(payload::Slot::end, &end_with_payloads);
}

}  // namespace
}  // namespace cagtp::trace::detail

/// Called once by each library of the program that uses NVTX.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const void* callbacks = export_table(NVTX_ETID_CALLBACKS);
  if (callbacks == nullptr) {
    return 0;
  }
  cagtp::trace::detail::serve(*static_cast<const NvtxExportTableCallbacks*>(callbacks));
  return 1;
}

/// Called once for each extension of NVTX, by each library that uses it.
extern "C" int InitializeInjectionNvtxExtension(
    const cagtp::trace::detail::payload::Module* module) {
  if (module->id == cagtp::trace::detail::payload::module_id && module->count != 0) {
    cagtp::trace::detail::serve(*module);
  }
  return 1;
}
