#include "engine/datasets/json_fields.hpp"
#include "engine/datasets/trained_on.hpp"

namespace cagtp::learning {

void to_json(nlohmann::json& object, const TrainedOn& model) {
  const data::Grid& grid = model.grid;
  object = {{"scene", grid.name}, {"fingerprint", model.fingerprint}, {"pixels", model.pixels}};
  if (grid.rows > 0) {
    object["hashes"] = model.hashes;
    object["bands"] = model.bands;
    object["classes_by_name"] = model.classes_by_name;
    object["guard"] = model.guard;
    object["grid"] = {{"rows", grid.rows},
                      {"columns", grid.columns},
                      {"transform", grid.georeference.transform},
                      {"projection", grid.georeference.projection}};
  }
  if (const auto& units = model.units) {
    object["units"] = {{"scale", units->declared.scale},
                       {"offset", units->declared.offset},
                       {"level", units->level},
                       {"stored_level", units->stored_level}};
  }
}

void from_json(const nlohmann::json& object, TrainedOn& model) {
  using fields::number, fields::numbers, fields::require;
  model = {.grid = {.name = object.at("scene")},
           .fingerprint = object.at("fingerprint"),
           .pixels = numbers<std::uint32_t>(object, "pixels")};
  if (object.contains("grid")) {
    const nlohmann::json& grid = object.at("grid");
    model.grid.rows = number<std::size_t>(grid.at("rows"), "rows");
    model.grid.columns = number<std::size_t>(grid.at("columns"), "columns");
    data::Georeference& place = model.grid.georeference;
    place.transform = numbers<double>(grid, "transform");
    place.projection = grid.at("projection");
    model.hashes = numbers<std::uint32_t>(object, "hashes");
    model.bands = numbers<std::size_t>(object, "bands");
    model.classes_by_name = object.at("classes_by_name");
    model.guard = number<std::size_t>(object.at("guard"), "guard");
    const std::size_t size = model.grid.rows * model.grid.columns;
    require(size > 0 && size <= INT32_MAX, "grid");
    require(place.transform.empty() || place.transform.size() == 6, "transform");
    require(fields::ascends(model.pixels) && !model.pixels.empty() && model.pixels.back() < size,
            "pixels");
    require(model.hashes.size() == model.pixels.size(), "hashes");
    require(fields::ascends(model.bands) && !model.bands.empty(), "bands");
    require(model.guard <= TrainedOn::widest_guard, "guard");
  }
  if (object.contains("units")) {
    const nlohmann::json& units = object.at("units");
    Calibration declared{numbers<double>(units, "scale"), numbers<double>(units, "offset")};
    require(declared.scale.size() == declared.offset.size(), "offset");
    model.units = Units{std::move(declared), number<double>(units.at("level"), "level"),
                        number<double>(units.at("stored_level"), "stored_level")};
  }
}

}  // namespace cagtp::learning
