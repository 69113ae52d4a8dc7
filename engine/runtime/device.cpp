#include "engine/runtime/device.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <sched.h>

#include "engine/runtime/errors.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp {
namespace {

constexpr int max_cpu_workers = 1024;
constexpr std::size_t max_processors = 64;

int usable_cores() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

std::string cpu_name() {
  std::ifstream info{"/proc/cpuinfo"};
  for (std::string line; std::getline(info, line);) {
    if (const auto colon = line.find(": "); line.starts_with("model name") && colon != line.npos) {
      return line.substr(colon + 2);
    }
  }
  return "CPU";
}

Processor parse_processor(std::string text) {
  std::erase(text, ' ');
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto colon = std::min(text.find(':'), text.size());
  const std::string family = text.substr(0, colon);
  int number = 0;
  bool valid = family == "cpu" || family == "cuda";
  if (colon < text.size()) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, number);
    valid = valid && parsed.ec == std::errc{} && parsed.ptr == end;
  }
  if (!valid) {
    throw InputError{fmt::format(
        "'{}' is not a device. Use cpu, cpu:WORKERS, cuda:NUMBER or a list such as cuda:0,cuda:1.",
        text)};
  }
  return (family == "cpu" ? cpu(number) : cuda(number)).processors().front();
}

}  // namespace

Device::Device(std::vector<Processor> processors) : processors_{std::move(processors)} {
  if (processors_.empty() || processors_.size() > max_processors) {
    throw InputError{fmt::format("A device has 1 to {} processors, not {}.", max_processors,
                                 processors_.size())};
  }
}

bool Device::has_gpu() const { return std::ranges::any_of(processors_, &Processor::gpu); }

std::string Device::id() const {
  std::string id;
  for (const auto& processor : processors_) {
    id += (id.empty() ? "" : ",") + processor.id;
  }
  return id;
}

std::string Device::name() const {
  std::string name;
  for (const auto& processor : processors_) {
    name += (name.empty() ? "" : " + ") + processor.name;
  }
  return name;
}

int Device::sms() const {
  int sms = 0;
  for (const auto& processor : processors_) {
    sms += processor.sms;
  }
  return sms;
}

Device cpu(int workers) {
  if (workers < 0 || workers > max_cpu_workers) {
    throw InputError{
        fmt::format("A cpu device has 1 to {} workers, not {}.", max_cpu_workers, workers)};
  }
  static const std::string name = cpu_name();
  return Device{{{.sms = workers > 0 ? workers : usable_cores(),
                  .id = workers > 0 ? fmt::format("cpu:{}", workers) : "cpu",
                  .name = name}}};
}

Device cuda(int ordinal) {
  const auto& survey = detail::survey_gpus();
  const auto found = std::ranges::find(survey.gpus, ordinal, &Processor::ordinal);
  if (found == survey.gpus.end()) {
    throw InputError{fmt::format(
        "There is no cuda:{}. {}", ordinal,
        survey.gpus.empty() ? survey.problem : "`cagtp devices` lists the GPUs that can be used.")};
  }
  return Device{{*found}};
}

Device device(std::string_view id) {
  std::vector<Processor> processors;
  std::istringstream list{std::string{id} + ","};
  for (std::string item; std::getline(list, item, ',');) {
    processors.push_back(parse_processor(item));
  }
  for (auto& processor : processors) {
    if (processor.gpu) {
      const auto shares = std::ranges::count(processors, processor.id, &Processor::id);
      processor.sms = std::max(1, processor.sms / static_cast<int>(shares));
    }
  }
  return Device{std::move(processors)};
}

Device best_device() {
  const auto all = gpus();
  return all.empty() ? cpu() : all.front();
}

std::vector<Device> gpus() {
  std::vector<Device> all;
  for (const auto& gpu : detail::survey_gpus().gpus) {
    all.emplace_back(std::vector{gpu});
  }
  return all;
}

std::string no_gpu_reason() { return detail::survey_gpus().problem; }

}  // namespace cagtp
