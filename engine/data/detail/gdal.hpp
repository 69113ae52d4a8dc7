#pragma once

#include <memory>
#include <string>

#include <gdal.h>

namespace cagtp::data::detail {

/// The first call loads GDAL, with only those drivers that read nothing but local files. Throws
/// InputError if that fails.
void* gdal_symbol(const char* name);

/// While it lives, GDAL's messages on this thread are kept instead of printed.
class GdalMessages {
 public:
  GdalMessages();
  GdalMessages(const GdalMessages&) = delete;
  GdalMessages& operator=(const GdalMessages&) = delete;
  ~GdalMessages();

  /// The first failure, without its full stop; empty if there was none.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Whether GDAL passed over a description that lies beyond the end of its file.
  [[nodiscard]] bool met_the_end() const { return met_the_end_; }

 private:
  // Written by GDAL's handler, also where the object is const.
  mutable std::string failure_;
  mutable bool met_the_end_ = false;
};

struct CloseDataset {
  void operator()(GDALDatasetH dataset) const;
};
using GdalDataset = std::unique_ptr<void, CloseDataset>;

}  // namespace cagtp::data::detail

/// GDAL's function of that name, with the type that its header declares.
#define GDAL(name) reinterpret_cast<decltype(&::name)>(cagtp::data::detail::gdal_symbol(#name))
