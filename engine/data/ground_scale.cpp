#include "engine/data/ground_scale.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "engine/base/errors.hpp"

namespace cagtp::data {
namespace {

constexpr auto wgs84 =
    R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
    R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]])";

/// In metres from the Earth's centre, which has no seam and no poles.
std::array<double, 3> geocentric(const std::array<double, 2>& place) {
  constexpr double radius = 6'378'137;
  constexpr double eccentricity_squared = 6.69437999014e-3;
  const double longitude = place[0] * std::numbers::pi / 180;
  const double latitude = place[1] * std::numbers::pi / 180;
  const double normal =
      radius / std::sqrt(1 - eccentricity_squared * std::pow(std::sin(latitude), 2));
  return {normal * std::cos(latitude) * std::cos(longitude),
          normal * std::cos(latitude) * std::sin(longitude),
          normal * (1 - eccentricity_squared) * std::sin(latitude)};
}

}  // namespace

GroundScale::GroundScale(Grid grid) : grid_{std::move(grid)} {
  if (grid_.on_the_ground() && !projection().empty()) {
    try {
      globe_.emplace(Grid{"the globe", 1, 1, {{0, 1, 0, 0, 0, 1}, wgs84}}, grid_);
    } catch (const InputError&) {
      globe_.reset();  // a local system, or another planet's
    }
  }
}

const std::string& GroundScale::projection() const {
  const Georeference& place = grid_.georeference;
  return place.transform.empty() ? place.control_projection : place.projection;
}

std::string GroundScale::system_name() const { return name_of_system(projection()); }

std::optional<std::array<double, 2>> GroundScale::map_place(double column, double row) const {
  const std::vector<double>& t = grid_.georeference.transform;
  if (t.empty() || !grid_.on_the_ground()) {
    return std::nullopt;
  }
  return std::array{t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

std::optional<std::array<double, 2>> GroundScale::globe_place(double column, double row) const {
  const Points place = globe_ ? globe_->to_first({{column}, {row}}) : Points{{NAN}, {NAN}};
  return std::isnan(place.x[0]) ? std::nullopt : std::optional{std::array{place.x[0], place.y[0]}};
}

GroundScale::Size GroundScale::pixel_size(std::size_t row) const {
  const double x = static_cast<double>(grid_.columns) / 2;
  const double y = static_cast<double>(row) + 0.5;
  const auto between = [&](double right, double down) {
    const auto from = globe_place(x - right, y - down);
    const auto to = globe_place(x + right, y + down);
    if (!from || !to) {
      return std::array<double, 3>{};
    }
    const auto [a, b] = std::pair{geocentric(*from), geocentric(*to)};
    return std::array{b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  };
  const auto u = between(0.5, 0);
  const auto v = between(0, 0.5);
  const double area =
      std::hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]);
  if (const std::vector<double>& t = grid_.georeference.transform; !t.empty()) {
    if (const double stated = std::abs(t[1] * t[5] - t[2] * t[4]);
        std::abs(stated - area) < 0.01 * area) {
      return {std::hypot(t[1], t[4]), stated, true};
    }
  }
  return {std::hypot(u[0], u[1], u[2]), area};
}

std::string name_of_system(const std::string& projection) {
  // WKT gives the name of the whole first, in quotes.
  const std::size_t quote = projection.find('"');
  return quote == std::string::npos
             ? ""
             : projection.substr(quote + 1, projection.find('"', quote + 1) - quote - 1);
}

}  // namespace cagtp::data
