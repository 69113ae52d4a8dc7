#pragma once

#include <filesystem>
#include <optional>

#include "engine/base/temporary_folder.hpp"

/// An ENVI scene is two files, and the user may pick either.
namespace cagtp::data::detail {

/// The file itself if it ends in .hdr, or the header beside a data file.
std::optional<std::filesystem::path> header_of(const std::filesystem::path& path);

/// The data file beside a header, or beside EnMAP's metadata; any other file is its own.
std::optional<std::filesystem::path> data_of(const std::filesystem::path& path);

/// The header without blank lines, indentation or a title. Empty if it is not ENVI's. Throws
/// InputError past a limit.
std::string tidied(const std::filesystem::path& header);

/// The name under which GDAL opens a raster while this lives. GDAL wants a header to begin with
/// its first word, which editors undo, so such a header is given to it as a tidied copy.
class GdalName {
 public:
  /// `more` are lines to add to the header. Throws InputError.
  GdalName(const std::filesystem::path& data, const std::optional<std::filesystem::path>& header,
           const std::string& more = {});

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::optional<TemporaryFolder> temporary_;
};

}  // namespace cagtp::data::detail
