#include "engine/data/class_map.hpp"

#include <string>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/scene.hpp"
#include "engine/trace/errors.hpp"
#include "engine/trace/output_file.hpp"

namespace cagtp::data {
namespace {

std::string to_csv(const GroundTruth& map) {
  std::string text;
  for (std::size_t pixel = 0; pixel < map.classes.size(); ++pixel) {
    text += std::to_string(map.classes[pixel]);
    text += (pixel + 1) % map.columns == 0 ? '\n' : ',';
  }
  return text;
}

auto encoder_for(const std::filesystem::path& path) {
  const std::string extension = detail::lowercase_extension(path);
  if (extension != ".npy" && extension != ".csv") {
    throw InputError("Cannot write a class map to " + path.string() +
                     ": the name's ending chooses the format. Use .npy or .csv.");
  }
  return extension == ".npy" ? detail::to_npy : to_csv;
}

}  // namespace

void write_class_map(const std::filesystem::path& path, const GroundTruth& map) {
  write_class_map(path, map, {});
}

void write_class_map(const std::filesystem::path& path, const GroundTruth& map,
                     const Georeference& /*georeference*/) {
  const std::string bytes = encoder_for(path)(map);
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_class_map_path(const std::filesystem::path& path) {
  encoder_for(path);
  check_writable(path);
}

void check_writable(const std::filesystem::path& path) {
  // Opening a pipe would wait for its reader, and closing it would end that reader's input.
  std::error_code ignored;
  if (!std::filesystem::is_fifo(path, ignored)) {
    const OutputFile never_committed(path);
  }
}

}  // namespace cagtp::data
