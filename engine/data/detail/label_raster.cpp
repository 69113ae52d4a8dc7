#include "engine/data/detail/label_raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "engine/data/class_map.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/source.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::size_t most_colours = 255;

std::array<double, 3> channels_of(std::uint32_t colour) {
  return {static_cast<double>(colour >> 16U), static_cast<double>(colour >> 8U & 255U),
          static_cast<double>(colour & 255U)};
}

bool is_grey(std::uint32_t colour) { return colour == (colour & 255U) * 0x010101U; }

std::string colour_name(std::uint32_t colour) { return fmt::format("#{:06x}", colour); }

/// Whether it is a mixture of the other two, within rounding.
bool lies_between(std::uint32_t colour, std::uint32_t one, std::uint32_t other) {
  const auto at = channels_of(colour);
  const auto from = channels_of(one);
  const auto to = channels_of(other);
  double along = 0;
  double length = 0;
  for (std::size_t c = 0; c < at.size(); ++c) {
    along += (at[c] - from[c]) * (to[c] - from[c]);
    length += (to[c] - from[c]) * (to[c] - from[c]);
  }
  const double share = along / length;
  bool near = share > 0 && share < 1;
  for (std::size_t c = 0; c < at.size(); ++c) {
    near = near && std::abs(from[c] + share * (to[c] - from[c]) - at[c]) <= 1.5;
  }
  return near;
}

}  // namespace

LabelRaster::LabelRaster(std::filesystem::path path, const Scene& scene, Content content,
                         const std::string& array)
    : path_{std::move(path)},
      content_{content},
      map_{{.rows = scene.rows, .columns = scene.columns}} {
  const std::string ending = lowercase_extension(path_);
  if (ending != ".mat") {
    file_ = open_on_disk(path_, {}, &map_.truth);
  } else {
    file_ = array.empty() ? read_mat_labels(path_, scene) : read_mat_scene(path_, array);
  }
  file_.name = path_.filename();
  if (file_.bands != 1 && (file_.bands != 3 || content == Content::uses)) {
    refuse(path_,
           fmt::format("is {} × {} × {}, but {}. Choose the file that belongs to {}.", file_.rows,
                       file_.columns, file_.bands,
                       content == Content::uses ? "a mask has one band"
                                                : "ground truth has one band, or three of colour",
                       scene.name));
  }
  // Programs that shrink a picture give it a palette in any order, so its entry 0 may be a class.
  const auto& palette = map_.truth.colors;
  by_palette_ =
      content == Content::classes && (ending == ".png" || ending == ".gif" || ending == ".bmp") &&
      map_.truth.names.empty() && palette.contains(0) && !is_grey(palette.at(0)) && !lacks(0);
}

bool LabelRaster::lacks(float value) const { return std::isnan(value) || value == file_.no_data; }

std::optional<std::uint16_t> LabelRaster::id_of_number(float value) {
  if (lacks(value)) {
    return 0;
  }
  const float highest = content_ == Content::uses ? 2 : UINT16_MAX;
  if (value != std::floor(value) || value > highest) {
    return std::nullopt;
  }
  if (value < 0) {
    negative_ = negative_.value_or(value);
    return value == negative_ ? std::optional<std::uint16_t>{0} : std::nullopt;
  }
  has_zero_ = has_zero_ || value == 0;
  const auto id = static_cast<std::uint16_t>(value);
  return by_palette_ ? id_of_colour(map_.truth.colors[id]) : id;
}

std::optional<std::uint16_t> LabelRaster::id_of_channels(std::span<const float> channels) {
  if (std::ranges::all_of(channels, [&](float value) { return lacks(value); })) {
    return 0;
  }
  std::uint32_t colour = 0;
  for (const float value : channels) {
    if (value != std::floor(value) || value < 0 || value > 255) {
      return std::nullopt;
    }
    colour = colour << 8U | static_cast<std::uint32_t>(value);
  }
  return id_of_colour(colour);
}

std::uint16_t LabelRaster::id_of_colour(std::uint32_t colour) {
  const auto [entry, fresh] = ids_.try_emplace(colour, static_cast<std::uint16_t>(colours_.size()));
  if (fresh) {
    if (colours_.size() > most_colours) {
      refuse(path_, fmt::format("has more than {} colours, so it is a photograph, or was smoothed "
                                "or saved as JPEG. Save the labels as PNG, with one colour per "
                                "class.",
                                most_colours));
    }
    colours_.push_back(colour);
  }
  return entry->second;
}

std::vector<std::uint16_t> LabelRaster::read(const PixelBox& box) {
  const std::size_t width = file_.columns * file_.bands;
  const std::size_t step = rows_a_read(width);
  std::vector<float> values(step * width);
  std::vector<std::uint16_t> ids;
  ids.reserve(box.size());
  for (std::size_t r = 0; r < box.rows; ++r) {
    if (r % step == 0) {
      file_.read_rows(box.top + r, std::min(step, box.rows - r), values.data());
    }
    for (std::size_t column = box.left; column < box.left + box.columns; ++column) {
      const std::span pixel{&values[r % step * width + column * file_.bands], file_.bands};
      const auto id = file_.bands == 1 ? id_of_number(pixel[0]) : id_of_channels(pixel);
      if (!id) {
        const char* rule = file_.bands == 1
                               ? "Classes must be whole numbers from 1 to 65535, with 0, NaN or "
                                 "one negative number for unlabelled pixels."
                               : "A colour's three bands must be whole numbers from 0 to 255.";
        refuse(path_, fmt::format("holds {} at row {}, column {} (from 0). {}",
                                  fmt::join(pixel, ", "), box.top + r, column,
                                  content_ == Content::uses
                                      ? "A mask holds 0 for unused, 1 for training and 2 for test."
                                      : rule));
      }
      ids.push_back(*id);
    }
  }
  if (!std::ranges::all_of(colours_, is_grey)) {
    refuse_blends(ids, box);
  }
  return ids;
}

/// Smoothing leaves seams of mixed colours, each of which would pass for a class. A seam is never
/// two pixels thick, and has its colour from the areas that it touches.
void LabelRaster::refuse_blends(const std::vector<std::uint16_t>& ids, const PixelBox& box) const {
  const std::size_t count = colours_.size();
  std::vector<bool> solid(count);
  std::vector<bool> touch(count * count);
  for (std::size_t p = 0; p + box.columns + 1 < ids.size(); ++p) {
    if ((p + 1) % box.columns == 0) {
      continue;
    }
    bool alike = true;
    for (const std::size_t other : {ids[p + 1], ids[p + box.columns], ids[p + box.columns + 1]}) {
      if (other != ids[p]) {
        touch[ids[p] * count + other] = touch[other * count + ids[p]] = true;
        alike = false;
      }
    }
    solid[ids[p]] = solid[ids[p]] || alike;
  }
  for (std::size_t seam = 1; seam < count; ++seam) {
    for (std::size_t a = 0; a < count && !solid[seam]; ++a) {
      for (std::size_t b = 0; b < a && solid[a] && touch[seam * count + a]; ++b) {
        if (solid[b] && touch[seam * count + b] &&
            lies_between(colours_[seam], colours_[a], colours_[b])) {
          refuse(path_, fmt::format("has a seam of {} between {} and {}, so it was smoothed. Save "
                                    "the labels without anti-aliasing, or as one band of numbers.",
                                    colour_name(colours_[seam]), colour_name(colours_[b]),
                                    colour_name(colours_[a])));
        }
      }
    }
  }
}

LabelMap LabelRaster::finish(std::vector<std::uint16_t> ids) {
  if (negative_ == -1.0F && has_zero_ && content_ == Content::classes) {
    refuse(path_,
           "holds both -1 and 0, so 0 may be a class or mean unlabelled. If it is a class, add 1 "
           "to every label; if not, replace -1 with 0.");
  }
  GroundTruth& truth = map_.truth;
  truth.classes = std::move(ids);
  if (file_.bands == 3 && std::ranges::all_of(colours_, is_grey)) {
    // One band of ids, saved as three.
    for (std::uint16_t& id : truth.classes) {
      id = static_cast<std::uint16_t>(colours_[id] & 255U);
    }
  } else if (colours_.size() > 1) {
    map_.by_name = true;
    for (const auto& [colour, id] : ids_) {
      truth.names[id] = colour_name(colour);
      truth.colors[id] = colour;
    }
    map_.notes.emplace_back("Each colour is a class, and black is unlabelled.");
  }
  // A palette has an entry for every value that a pixel could have.
  const auto unused = [used = ids_in(truth)](const auto& at) { return !used.contains(at.first); };
  std::erase_if(truth.names, unused);
  std::erase_if(truth.colors, unused);
  return std::move(map_);
}

}  // namespace cagtp::data::detail
