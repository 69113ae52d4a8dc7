#include "engine/pool/host/feeder.hpp"

#include <cstring>

#include "engine/pool/host/slot_stores.hpp"

namespace cagtp::detail {
namespace {

constexpr std::uint32_t report_shift = 13;

std::size_t data_bytes(const Message& message) {
  if ((message.flags & Message::evicted) != 0) {
    return 0;
  }
  return message.op == Op::spawn ? message.index
                                 : (message.op == Op::failure ? sizeof(FailureText) : 0);
}

}  // namespace

Feeder::Feeder(const FeederSetup& setup)
    : setup_{setup}, share_{setup.dispatcher.routes().shares()[setup.processor]} {
  common_ = {.host = make<HostWords>(Place::host),
             .device = make<DeviceWords>(Place::device),
             .reports = {make<Slot>(Place::host, std::size_t{1} << report_shift), report_shift},
             .sm_of = make<std::uint32_t>(Place::host, share_.workers()),
             .workers = share_.workers(),
             .processor = setup.processor,
             .shares_memory = setup.device.several()};
  const WorkerGroupSetup group{setup.device.processors()[setup.processor],
                               setup.tasks,
                               setup.options,
                               static_cast<int>(share_.sms),
                               static_cast<int>(share_.workers_per_sm),
                               setup.dispatcher.routes().has_lanes(),
                               *common_.host,
                               setup.host_events};
  worker_group_ = group.processor.gpu ? make_gpu_worker_group(group) : make_cpu_worker_group(group);
}

Allocation Feeder::allocate(Place place, std::size_t bytes) const {
  return Allocation::zeroed(memory_of(setup_.device.processors()[setup_.processor], place), bytes);
}

bool Feeder::read_reports() {
  const std::uint32_t first = reports_read_;
  // At most a quarter of the ring, so that busy reporters cannot keep the host here.
  for (Message message{}; reports_read_ - first < common_.reports.capacity() / 4 &&
                          common_.reports.read(reports_read_, message);) {
    if (reports_read_ != first) {
      __builtin_prefetch(
          &common_.reports.cells[common_.reports.place(reports_read_ + prefetch_distance)]);
    }
    ++reports_read_;
    std::memcpy(data_.data() + gathered_, &message.payload, inline_bytes);
    gathered_ += inline_bytes;
    if (const std::size_t bytes = data_bytes(message); gathered_ >= bytes) {
      gathered_ = 0;
      on_report(message, {data_.data(), bytes});
    }
  }
  if (reports_read_ == first) {
    return false;
  }
  store(common_.host->reports_read, reports_read_);
  return true;
}

}  // namespace cagtp::detail
