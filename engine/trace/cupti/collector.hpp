#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include "engine/trace/cupti/capture.hpp"
#include "engine/trace/cupti/library.hpp"

/// CUPTI's activity records as spans, for our own runs and for recorded programs.
namespace cagtp::trace::detail {

#define CAGTP_CUPTI(name) ::cagtp::trace::detail::cupti().find<decltype(name)>(#name)

/// The lane of a migration of unified memory, which is a copy in no stream.
inline constexpr std::uint32_t no_stream = UINT32_MAX;

/// Throws Error, saying why, if CUPTI is missing or another profiler holds it. `callback` is called
/// only for what the caller enables. A `clock` replaces CUPTI's own, the wall clock, which can
/// step.
CUpti_SubscriberHandle start_activities(std::span<const CUpti_ActivityKind> kinds,
                                        std::size_t buffer_bytes,
                                        CUpti_CallbackFunc callback = nullptr,
                                        CUpti_TimestampCallbackFunc clock = nullptr);

/// Adds migrations to what is recorded. Call it once the driver has started, before there is a
/// context. Throws Error where CUPTI cannot record them.
void start_migrations();

/// Flushes all records, whether or not their kernels have ended.
void stop_activities(CUpti_SubscriberHandle subscriber, std::span<const CUpti_ActivityKind> kinds);

/// What CUPTI has delivered since the last call. `to_host` is left at 0.
Activities take_activities();

/// Records for which CUPTI has had no room since the last call.
std::size_t take_dropped();

/// Added to CUPTI's times, gives the steady clock's.
Time cupti_to_host();

/// "void ns::kernel<ns::Task>(ns::Arguments)" becomes "kernel<Task>" for our own namespaces.
std::string kernel_name(const char* mangled);

/// Calls that do no work, or that a waiting thread makes again and again.
bool is_noise(std::string_view call);

std::string api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

}  // namespace cagtp::trace::detail
