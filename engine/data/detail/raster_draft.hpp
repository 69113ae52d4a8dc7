#pragma once

#include <atomic>
#include <string>

#include <cpl_vsi.h>
#include <fmt/core.h>

#include "engine/data/detail/gdal.hpp"

namespace cagtp::data::detail {

/// A folder in GDAL's memory, so that only whole files reach the disk.
class Draft {
 public:
  Draft() {
    static std::atomic<unsigned> drafts;
    folder_ = fmt::format("/vsimem/cagtp-{}/", drafts++);
    GDAL(VSIMkdir)(folder_.c_str(), 0700);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { remove_(folder_.c_str()); }

  [[nodiscard]] const std::string& folder() const { return folder_; }

  [[nodiscard]] std::string bytes(const char* name) const {
    vsi_l_offset size = 0;
    const GByte* first = GDAL(VSIGetMemFileBuffer)((folder_ + name).c_str(), &size, 0);
    return first != nullptr ? std::string(first, first + size) : "";
  }

 private:
  int (*remove_)(const char*) = GDAL(VSIRmdirRecursive);
  std::string folder_;
};

}  // namespace cagtp::data::detail
