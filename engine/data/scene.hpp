#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cagtp::data {

/// Reads a scene that stays on disk. One thread at a time may call it.
class SceneSource {
 public:
  virtual ~SceneSource() = default;
  /// Fills `values` as [row][column][band]. Throws InputError.
  virtual void read_rows(std::size_t first, std::size_t count, float* values) const = 0;
};

/// A place in the scene, in pixels from its corner, and the same on the ground.
struct ControlPoint {
  double column = 0;
  double row = 0;
  double x = 0;
  double y = 0;
  double z = 0;
  bool operator==(const ControlPoint&) const = default;
};

struct Georeference {
  std::vector<double> transform;  // GDAL's six numbers; empty if there are none
  std::string projection;         // as WKT
  std::vector<ControlPoint> control_points = {};
  std::string control_projection = {};
  std::vector<std::string> rpc = {};  // GDAL's NAME=VALUE of rational polynomial coefficients
};

struct Scene {
  std::string name;    // for people: the file's name, or "Indian Pines"
  std::string credit;  // of the built-in scene
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t bands = 0;
  std::vector<float> values;  // [row][column][band]; empty if `source` has them
  double sum = 0;             // of the finite values, at the precision in which they were stored
  std::vector<double> wavelengths = {};  // of each band, where they are known
  std::string wavelength_unit = {};
  std::vector<std::size_t> bad_bands = {};  // as the file lists them, counted from 0
  std::optional<float> no_data = {};        // `values` keeps it, as stored
  Georeference georeference = {};
  std::shared_ptr<const SceneSource> source = {};
  /// A band's physical value is stored × scale + offset. Both have a number for each band, or are
  /// empty if the file declares neither.
  std::vector<double> scale = {};
  std::vector<double> offset = {};

  [[nodiscard]] std::size_t pixels() const { return rows * columns; }

  /// Fills `out` as [row][column][band], whether the scene is in memory or on disk.
  void read_rows(std::size_t first, std::size_t count, float* out) const;
};

/// A class per pixel, with the ids that the file gave them. 0 is unlabelled.
struct GroundTruth {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<std::uint16_t> classes;                  // [row][column]
  std::map<std::uint16_t, std::string> names;          // where they are known
  std::map<std::uint16_t, std::uint32_t> colors = {};  // 0xRRGGBB, where they are known
};

/// Reads a raster, a MATLAB or a .npy file; an array of two dimensions is a scene of one band.
/// `variable` chooses among several arrays, and `axes` gives the order of an array's sides, as in
/// "bands,rows,columns". What a file masks is NaN. Throws InputError, naming the file and the
/// cause.
Scene read_scene(const std::filesystem::path& path, const std::string& variable = {},
                 const std::string& axes = {});

/// The classes that `read_labels` gives where the file leaves no choice.
GroundTruth read_ground_truth(const std::filesystem::path& path, const Scene& scene);

/// Indian Pines, which is compiled into the program.
Scene sample_scene();
GroundTruth sample_ground_truth();

/// Writes a class per pixel as .npy (uint16, rows × columns) or .csv, by the name's ending.
void write_class_map(const std::filesystem::path& path, const GroundTruth& map);

}  // namespace cagtp::data
