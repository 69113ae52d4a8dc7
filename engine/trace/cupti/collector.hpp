#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include "engine/base/shared_library.hpp"
#include "engine/trace/cupti/capture.hpp"

/// CUPTI's activity records as spans, for our own runs and for recorded programs.
namespace cagtp::trace::detail {

const cagtp::detail::SharedLibrary<>& cupti();
#define CAGTP_CUPTI(name) ::cagtp::trace::detail::cupti().find<decltype(name)>(#name)

/// Throws Error, saying why, if CUPTI is missing or another profiler holds it. `callback` is called
/// only for what the caller enables.
CUpti_SubscriberHandle start_activities(std::span<const CUpti_ActivityKind> kinds,
                                        std::size_t buffer_bytes,
                                        CUpti_CallbackFunc callback = nullptr);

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

std::string api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

}  // namespace cagtp::trace::detail
