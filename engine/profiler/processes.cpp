#include "engine/profiler/processes.hpp"

namespace cagtp::trace {

void Processes::add(const std::vector<ProcessInfo>& processes) {
  for (const ProcessInfo& process : processes) {
    described_[process.number] = process;
  }
}

const ProcessInfo* Processes::find(std::uint16_t number) const {
  const auto found = described_.find(number);
  return found != described_.end() ? &found->second : nullptr;
}

std::vector<ProcessInfo> Processes::all() const {
  std::vector<ProcessInfo> list;
  list.reserve(described_.size());
  for (const auto& [number, process] : described_) {
    list.push_back(process);
  }
  return list;
}

std::string Processes::suffix(std::uint16_t number) const {
  if (number == 0 && last() == 0) {
    return {};
  }
  const ProcessInfo* known = find(number);
  const ProcessInfo process = known != nullptr ? *known : ProcessInfo{};
  std::string text = process.rank >= 0  ? " · rank " + std::to_string(process.rank)
                     : process.pid != 0 ? " · process " + std::to_string(process.pid)
                                        : " · process #" + std::to_string(number);
  if (!process.name.empty()) {
    text.append(", ").append(process.name);
  }
  if (!process.host.empty()) {
    text.append(" on ").append(process.host);
  }
  return text;
}

std::string counter_title(const CounterKey& key, const RunBegin& run, const Processes& processes) {
  std::string title;
  if (key.device >= 0) {
    const auto device = static_cast<std::size_t>(key.device);
    title =
        device < run.devices.size() ? run.devices[device].id : "device " + std::to_string(device);
    title += " · ";
  }
  title += key.name;
  if (!key.unit.empty()) {
    title.append(" (").append(key.unit).append(")");
  }
  return title + processes.suffix(key.process);
}

}  // namespace cagtp::trace
