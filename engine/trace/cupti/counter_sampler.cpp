#include "engine/trace/cupti/counter_sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace {
namespace {

struct Metric {
  const char* name;
  const char* title;
  bool bytes = false;  // in a sample; otherwise a percentage of the peak
};

/// Sampling allows one pass, and these fit it.
constexpr auto metrics = std::to_array<Metric>({
    {"sm__cycles_active.avg.pct_of_peak_sustained_elapsed", "SMs active"},
    {"sm__inst_executed_realtime.avg.pct_of_peak_sustained_elapsed", "SM instructions"},
    {"sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed", "Tensor cores"},
    {"dram__read_throughput.avg.pct_of_peak_sustained_elapsed", "DRAM reads"},
    {"dram__write_throughput.avg.pct_of_peak_sustained_elapsed", "DRAM writes"},
    {"pcie__read_bytes.sum", "PCIe reads", true},
    {"pcie__write_bytes.sum", "PCIe writes", true},
});

constexpr std::size_t hardware_bytes = std::size_t{256} << 20U;
constexpr std::uint32_t samples_at_once = 1024;

void require(CUptiResult result) {
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw Error{
        "This user may not read the GPU's counters. Run as root (in a container, with "
        "CAP_SYS_ADMIN), or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0."};
  }
  if (result != CUPTI_SUCCESS) {
    const char* text = "unknown error";
    CAGTP_CUPTI(cuptiGetResultString)(result, &text);
    throw Error{fmt::format(
        "CUPTI cannot sample this GPU's counters: {}. That needs compute capability 8.6 or later, "
        "the right to read counters, and no other reader of them, such as DCGM or a second "
        "process.",
        text)};
  }
}

/// Calls the function with those fields of its parameters, and gives the parameters back.
#define CAGTP_PROFILER(function, Parameters, ...)                               \
  [&] {                                                                         \
    Parameters parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__}; \
    require(CAGTP_CUPTI(function)(&parameters));                                \
    return parameters;                                                          \
  }()

}  // namespace

struct CounterSampler::State {
  explicit State(int ordinal) : device{static_cast<std::size_t>(ordinal)} {
    std::ranges::transform(metrics, names.begin(), &Metric::name);
    last.fill(NAN);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    try {
      set_running(false);
      if (sampler != nullptr) {
        CAGTP_PROFILER(cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params,
                       .pPmSamplingObject = sampler);
      }
      if (host != nullptr) {
        CAGTP_PROFILER(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                       .pHostObject = host);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the GPU may have gone already
    }
  }

  void open_host() {
    CAGTP_PROFILER(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
    const auto chip = CAGTP_PROFILER(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                     .deviceIndex = device);
    const auto ask = [&] {
      return CAGTP_PROFILER(cuptiPmSamplingGetCounterAvailability,
                            CUpti_PmSampling_GetCounterAvailability_Params, .deviceIndex = device,
                            .counterAvailabilityImageSize = available.size(),
                            .pCounterAvailabilityImage = available.data());
    };
    available.resize(ask().counterAvailabilityImageSize);
    ask();
    host =
        CAGTP_PROFILER(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                       .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING, .pChipName = chip.pChipName,
                       .pCounterAvailabilityImage = available.data())
            .pHostObject;
  }

  void configure(Time interval) {
    longest_sample = 4 * static_cast<std::uint64_t>(interval);
    // In one call, since each call makes a pass of its own.
    CAGTP_PROFILER(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                   .pHostObject = host, .ppMetricNames = names.data(), .numMetrics = names.size());
    config.resize(CAGTP_PROFILER(cuptiProfilerHostGetConfigImageSize,
                                 CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host)
                      .configImageSize);
    CAGTP_PROFILER(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                   .pHostObject = host, .configImageSize = config.size(),
                   .pConfigImage = config.data());
    sampler =
        CAGTP_PROFILER(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params, .deviceIndex = device)
            .pPmSamplingObject;
    CAGTP_PROFILER(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params,
                   .pPmSamplingObject = sampler, .configSize = config.size(),
                   .pConfig = config.data(), .hardwareBufferSize = hardware_bytes,
                   .samplingInterval = static_cast<std::uint64_t>(interval),
                   .triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
    image.resize(CAGTP_PROFILER(cuptiPmSamplingGetCounterDataSize,
                                CUpti_PmSampling_GetCounterDataSize_Params,
                                .pPmSamplingObject = sampler, .pMetricNames = names.data(),
                                .numMetrics = names.size(), .maxSamples = samples_at_once)
                     .counterDataSize);
  }

  void set_running(bool wanted) {
    if (wanted && !running) {
      CAGTP_PROFILER(cuptiPmSamplingStart, CUpti_PmSampling_Start_Params,
                     .pPmSamplingObject = sampler);
    } else if (running && !wanted) {
      CAGTP_PROFILER(cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params,
                     .pPmSamplingObject = sampler);
    }
    running = wanted;
    has_run = has_run || wanted;
  }

  /// Fills the image, and returns its number of samples.
  std::size_t decode(Samples& samples) {
    CAGTP_PROFILER(cuptiPmSamplingCounterDataImageInitialize,
                   CUpti_PmSampling_CounterDataImage_Initialize_Params,
                   .pPmSamplingObject = sampler, .counterDataSize = image.size(),
                   .pCounterData = image.data());
    CUpti_PmSampling_DecodeData_Params decoded{
        .structSize = CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE,
        .pPmSamplingObject = sampler,
        .pCounterDataImage = image.data(),
        .counterDataImageSize = image.size()};
    const CUptiResult result = CAGTP_CUPTI(cuptiPmSamplingDecodeData)(&decoded);
    samples.overflowed = decoded.overflow != 0 || result == CUPTI_ERROR_OUT_OF_MEMORY;
    require(samples.overflowed ? CUPTI_SUCCESS : result);
    samples.more =
        decoded.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    return CAGTP_PROFILER(cuptiPmSamplingGetCounterDataInfo,
                          CUpti_PmSampling_GetCounterDataInfo_Params,
                          .pCounterDataImage = image.data(), .counterDataImageSize = image.size())
        .numCompletedSamples;
  }

  void evaluate(std::size_t index, std::vector<Counter>& counters) {
    const auto when = CAGTP_PROFILER(
        cuptiPmSamplingCounterDataGetSampleInfo, CUpti_PmSampling_CounterData_GetSampleInfo_Params,
        .pPmSamplingObject = sampler, .pCounterDataImage = image.data(),
        .counterDataImageSize = image.size(), .sampleIndex = index);
    // The first sample after a start has no true beginning.
    if (when.endTimestamp <= when.startTimestamp ||
        when.endTimestamp - when.startTimestamp > longest_sample) {
      return;
    }
    std::array<double, metrics.size()> values{};
    CAGTP_PROFILER(cuptiProfilerHostEvaluateToGpuValues,
                   CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host,
                   .pCounterDataImage = image.data(), .counterDataImageSize = image.size(),
                   .rangeIndex = index, .ppMetricNames = names.data(), .numMetrics = names.size(),
                   .pMetricValues = values.data());
    const double seconds = 1e-9 * static_cast<double>(when.endTimestamp - when.startTimestamp);
    for (std::size_t at = 0; at < metrics.size(); ++at) {
      // Further digits are noise, and would fill the file.
      const double value = metrics[at].bytes ? std::round(values[at] / seconds / 1e6) * 1e6
                                             : std::round(values[at] * 8) / 8;
      if (std::exchange(last[at], value) != value) {
        counters[at].times.push_back(static_cast<Time>(when.startTimestamp));
        counters[at].values.push_back(value);
      }
    }
  }

  std::size_t device;
  std::array<const char*, metrics.size()> names{};
  std::array<double, metrics.size()> last{};
  CUpti_Profiler_Host_Object* host = nullptr;
  CUpti_PmSampling_Object* sampler = nullptr;
  std::vector<std::uint8_t> available;  // CUPTI goes on reading this and the next
  std::vector<std::uint8_t> config;
  std::vector<std::uint8_t> image;
  std::uint64_t longest_sample = 0;
  bool running = false;
  bool has_run = false;
  std::mutex mutex;
};

CounterSampler::CounterSampler(int device, Time interval)
    : state_{std::make_unique<State>(device)} {
  state_->open_host();
  state_->configure(interval);
}

CounterSampler::~CounterSampler() = default;

void CounterSampler::set_running(bool running) {
  const std::scoped_lock lock(state_->mutex);
  state_->set_running(running);
}

CounterSampler::Samples CounterSampler::take() {
  Samples samples;
  for (const Metric& metric : metrics) {
    samples.counters.push_back({.name = metric.title,
                                .unit = metric.bytes ? "B/s" : "%",
                                .device = static_cast<std::int16_t>(state_->device)});
  }
  const std::scoped_lock lock(state_->mutex);
  const std::size_t count = state_->has_run ? state_->decode(samples) : 0;
  // Decoding may stop for a reason that it does not name.
  samples.more = count != 0 && (samples.more || count > samples_at_once / 2);
  for (std::size_t index = 0; index < count; ++index) {
    state_->evaluate(index, samples.counters);
  }
  std::erase_if(samples.counters, [](const Counter& counter) { return counter.times.empty(); });
  return samples;
}

}  // namespace cagtp::trace
