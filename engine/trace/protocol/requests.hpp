#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::trace {

/// A rectangle of a scene, in pixels.
struct Region {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  bool operator==(const Region&) const = default;
};

/// How to make a scene's false-colour picture.
struct Composite {
  std::uint32_t red = 0;  // bands, counted from 1; 0 leaves the choice open
  std::uint32_t green = 0;
  std::uint32_t blue = 0;
  double clip = 0.02;  // the share of pixels that saturates at each end of a band's stretch
  bool operator==(const Composite&) const = default;
};

/// What a client asks of `cagtp serve`: one JSON object per line on its standard input.
/// Requests are served in order, except `set` and `stop`, which act at once.
struct Request {
  enum class Verb : std::uint8_t {
    describe,    // answers Catalog
    measure,     // answers DeviceReport for settings.device and settings.experiment
    preview,     // answers Dataset, and Images: a scene and its ground truth, or a sparsity
    region,      // answers a Plot of the mean spectrum of `region`
    run,         // one pass, and a Comparison
    loop,        // passes until `stop`, each with a Comparison
    step,        // one iteration or phase as a pass of its own; after the last it starts over
    set,         // gives a running loop new settings; it begins a new pass with them
    stop,        // ends the request being served and those that wait, as Done::Status::stopped
    picture,     // answers the scene's Image, made as `composite` says
    save,        // writes the latest run's result to `path`, as `cagtp run --output` does
    synthesize,  // answers a Table and Plots of the FPGA design's resources
    draft,       // trains a quick model, untraced, and answers Images of `region`: its confidence,
                 // and then a map whose `classes` are ids. Any later request ends it as stopped
    refine,      // the same with the chosen model; no Images where that would take too long
  };
  std::uint64_t id = 0;
  Verb verb = Verb::describe;
  Settings settings;
  Region region;
  Composite composite;
  std::string path;
  bool counters = false;  // `run` and `step` add a GPU's hardware counters to their runs
  bool operator==(const Request&) const = default;
};

/// One line, with its newline.
std::string encode_request(const Request& request);

/// Throws InputError if the line is not a request.
Request decode_request(std::string_view line);

}  // namespace cagtp::trace
