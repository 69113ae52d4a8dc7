#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "engine/base/errors.hpp"
#include "engine/datasets/json_fields.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/experiments/classify/model.hpp"
#include "engine/trace/detail/json.hpp"

namespace cagtp::experiments::classification {
namespace {

using Json = nlohmann::json;
using learning::fields::ascends, learning::fields::number, learning::fields::numbers,
    learning::fields::require;

constexpr auto format_name = "cagtp-classify-model";
constexpr int version = 2;
constexpr std::uintmax_t largest_file = std::uintmax_t{256} << 20U;

Preprocessing preprocessing_of(const Json& object, bool averaged) {
  Preprocessing own{number<std::uint32_t>(object.at("bands"), "bands"),
                    numbers<std::size_t>(object, "kept"),
                    number<int>(object.at("window"), "window"),
                    averaged,
                    {numbers<double>(object, "origins"), numbers<double>(object, "units")},
                    numbers<float>(object, "mean"),
                    numbers<float>(object, "axes")};
  const std::size_t kept = own.kept.size();
  require(kept > 0 && ascends(own.kept) && own.kept.back() < own.bands, "kept");
  require(own.window % 2 == 1 && own.window <= networks::max_window, "window");
  require(own.scaling.origins.empty() || own.scaling.origins.size() == kept, "origins");
  require(own.scaling.units.size() == own.scaling.origins.size(), "units");
  require(own.mean.size() == (own.axes.empty() ? 0 : kept), "mean");
  require(own.axes.empty() || own.axes.size() == kept * own.features(), "axes");
  return own;
}

Model model_of(const Json& file) {
  const std::string kind = file.at("model");
  Model model{preprocessing_of(file.at("preprocessing"), kind == "svm"),
              numbers<double>(file, "wavelengths"), file.at("wavelength_unit")};
  for (const Json& entry : file.at("classes")) {
    const auto id = number<ClassId>(entry.at("id"), "id");
    model.classes.push_back(id);
    if (entry.contains("name")) {
      model.names[id] = entry.at("name");
    }
    if (entry.contains("color")) {
      model.colors[id] = number<std::uint32_t>(entry.at("color"), "color") & 0xffffffU;
    }
  }
  require(model.classes.size() > 1 && model.classes[0] > 0 && ascends(model.classes), "classes");
  file.at("trained_on").get_to(model.origin);
  require(model.origin.units.has_value() == (file.at("version") != 1), "units");

  std::size_t features = model.preprocessing.features();
  if (kind != "svm") {
    const networks::Architecture shape{
        kind == "residual" ? networks::Model::residual : networks::Model::cube_cnn,
        static_cast<int>(features), static_cast<int>(model.classes.size()),
        model.preprocessing.window};
    shape.validate();
    auto weights = numbers<float>(file, "weights");
    require(weights.size() == shape.weight_count(), "weights");
    model.network = {shape, std::move(weights)};
    features = static_cast<std::size_t>(shape.features());
  }
  if (kind.ends_with("svm")) {
    svm::Model machine = svm::from_text(file.at("svm").get<std::string>(), "its 'svm'", features);
    require(machine.features == features &&
                std::ranges::all_of(machine.labels,
                                    [&](int label) {
                                      return label >= 0 &&
                                             static_cast<std::size_t>(label) < model.classes.size();
                                    }),
            "svm");
    model.machine = std::move(machine);
  }
  require(model.kind() == kind, "model");
  return model;
}

}  // namespace

void write_model(const std::filesystem::path& path, const Model& model) {
  const Preprocessing& own = model.preprocessing;
  Json file{{"format", format_name},
            {"version", model.origin.units ? version : 1},
            {"model", model.kind()},
            {"wavelengths", model.wavelengths},
            {"wavelength_unit", model.wavelength_unit},
            {"trained_on", model.origin},
            {"preprocessing",
             {{"bands", own.bands},
              {"kept", own.kept},
              {"window", own.window},
              {"origins", own.scaling.origins},
              {"units", own.scaling.units},
              {"mean", own.mean},
              {"axes", own.axes}}}};
  for (const ClassId id : model.classes) {
    Json& entry = file["classes"].emplace_back(Json{{"id", id}});
    if (model.names.contains(id)) {
      entry["name"] = model.names.at(id);
    }
    if (model.colors.contains(id)) {
      entry["color"] = model.colors.at(id);
    }
  }
  if (model.network) {
    file["weights"] = model.network->weights;
  }
  if (model.machine) {
    file["svm"] = svm::to_text(*model.machine);
  }
  learning::write_text(path, file.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

Model read_model(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& why) {
    return InputError{fmt::format("Cannot load the model {}: {}", path.string(), why)};
  };
  std::error_code error;
  if (const auto size = std::filesystem::file_size(path, error); error || size > largest_file) {
    throw refusal(error ? error.message() + '.' : "it is larger than the 256 MiB allowed.");
  }
  std::ifstream stream{path, std::ios::binary};
  if (!stream) {
    throw refusal("it cannot be opened for reading.");
  }
  try {
    const std::string text{std::istreambuf_iterator{stream}, {}};
    if (text.starts_with("svm_type")) {
      throw InputError{"it is a model of the experiment svm. Load it with `cagtp run svm`."};
    }
    trace::detail::check_structure(text);
    const Json file = Json::parse(text);
    if (!file.is_object() || file.value("format", "") != format_name) {
      throw InputError{"it was not saved by classify (--output NAME.model)."};
    }
    if (const int found = number<int>(file.at("version"), "version");
        found < 1 || found > version) {
      throw InputError{
          fmt::format("it is of version {}, and this program reads 1 to {}. Use a newer cagtp.",
                      found, version)};
    }
    return model_of(file);
  } catch (const Json::exception& damage) {
    const std::string_view what = damage.what();
    throw refusal(fmt::format("it is damaged, cut short or was not saved by classify ({:.200}).",
                              what.substr(what.find(' ') + 1)));
  } catch (const trace::detail::BadJson& damage) {
    throw refusal(fmt::format("{}, so classify did not save it.", damage.what()));
  } catch (const InputError& damage) {
    throw refusal(damage.what());
  }
}

}  // namespace cagtp::experiments::classification
