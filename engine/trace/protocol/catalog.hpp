#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cagtp::trace {

/// One line of a table of facts, ready to show: {"Memory", "79.2 GiB"}.
struct Fact {
  std::string name;
  std::string value;
  bool operator==(const Fact&) const = default;
};

enum class DatasetKind : std::uint8_t { none, scene, table, matrix };
inline constexpr std::array dataset_kind_names{"", "scene", "table", "matrix"};
constexpr const char* name_of(DatasetKind kind) {
  return dataset_kind_names.at(static_cast<std::size_t>(kind));
}

/// A figure that a run reports.
struct MetricInfo {
  /// The unit of a value from 0 to 1 that is shown in percent.
  static constexpr auto share = "share";

  std::string name;  // in JSON. A `*` in a declaration stands for any text, in the label too
  std::string label;
  std::string unit;  // empty for a plain number
  bool operator==(const MetricInfo&) const = default;
};

struct ModeInfo {
  std::string name;  // "double-slot"
  bool pool = false;
  std::string summary;
  std::string unavailable;  // why this device lacks the mode; empty if it has it
  bool operator==(const ModeInfo&) const = default;
};

struct DeviceInfo {
  std::string id;    // as `--device` takes it: "cpu", "cuda:0", "cuda:0,cuda:1"
  std::string name;  // "NVIDIA H100 80GB HBM3"
  bool gpu = false;
  std::uint32_t sms = 0;  // on a CPU, its workers
  std::vector<Fact> facts;
  std::vector<ModeInfo> modes;
  std::map<std::string, std::string> defaults;  // of parameters, where they differ on this device
  std::string simulates;                        // the kind of hardware; empty for a real device
  bool operator==(const DeviceInfo&) const = default;
};

/// A kind of file that an experiment reads or writes.
struct FileInfo {
  enum class Role : std::uint8_t {
    other,
    map,     // a class per pixel, so the dataset must be a scene
    labels,  // a class per pixel or row
    scores,
    model,
  };
  std::string ending;  // ".tif"
  std::string label;   // "Map as GeoTIFF"
  Role role = Role::other;
  std::vector<std::string> companions;     // added to its whole name: ".range"
  std::vector<std::string> other_endings;  // that mean the same
  bool operator==(const FileInfo&) const = default;
};

/// Holds if its subject has one of the values.
struct Condition {
  enum class Subject : std::uint8_t {
    parameter,  // the one that `name` gives
    dataset,    // its kind
    device,     // its id
    mode,       // the pool's variant
  };
  Subject subject = Subject::parameter;
  std::string name;
  std::vector<std::string> values;
  bool operator==(const Condition&) const = default;
};

/// The one declaration from which a parameter's form field, help text and JSON are made.
struct ParameterInfo {
  enum class Type : std::uint8_t {
    integer,
    real,
    choice,
    text,
    file,    // the path of one that the run reads
    region,  // of the scene: ROW,COLUMN,ROWS,COLUMNS
  };
  std::string name;   // as `--set` takes it
  std::string label;  // for a form
  std::string help;
  Type type = Type::integer;
  std::string default_value;
  std::string unit;
  double minimum = 0;
  double maximum = 0;
  std::vector<std::string> choices;
  bool pool = false;  // shapes the pool, not the experiment's work
  FileInfo file;
  bool zero_is_automatic = false;
  bool affects_reading = false;    // a change makes the dataset be read anew
  std::string group;               // its heading in a form; empty for the main ones
  std::vector<Condition> applies;  // it has no effect unless all of these hold
  bool operator==(const ParameterInfo&) const = default;
};

struct ExperimentInfo {
  std::string name;   // "kmeans"
  std::string title;  // "K-means on a scene"
  std::string group;  // "Dispatch", "Scenes"
  std::string summary;
  std::string look_for;  // what to watch in the views
  std::string input;     // the built-in input, if the experiment takes a dataset; else empty
  std::vector<ParameterInfo> parameters;
  DatasetKind input_kind = DatasetKind::none;  // a scene or a matrix, if it takes a dataset
  std::string library;       // what its `library` mode calls on a GPU; empty if it lacks that mode
  bool takes_table = false;  // in place of a scene
  bool takes_test = false;   // a second table, to score on
  bool takes_split = false;  // a mask of a scene's training and test pixels
  std::vector<FileInfo> outputs;  // what it can save
  std::vector<MetricInfo> metrics;
  bool long_runs = false;  // a run takes seconds or more, so by default one mode runs, once
  bool featured = false;   // a window begins with it, and prefers it for the datasets that it takes
  bool operator==(const ExperimentInfo&) const = default;

  [[nodiscard]] bool takes_dataset() const { return input_kind != DatasetKind::none; }
  [[nodiscard]] bool takes(DatasetKind kind) const {
    return kind == DatasetKind::table ? takes_table : kind == input_kind;
  }

  /// The output that a file's name asks for, by the longest ending that fits. Null if none does.
  [[nodiscard]] const FileInfo* output_for(std::string_view path) const;

  /// The declaration of a metric, with its `*` filled in. Nothing if it has none.
  [[nodiscard]] std::optional<MetricInfo> metric(const std::string& key) const;
};

/// The pool variant of a run that is given no other.
inline constexpr auto default_mode = "device-queue";

/// Everything that decides a run. Empty fields take their defaults.
struct Settings {
  std::string experiment;
  std::string device;
  std::string mode;     // a pool variant
  std::string against;  // a standard mode, "fastest" (the default) or "none"
  std::string input;    // path of the dataset
  std::string labels;   // path of its ground truth
  std::map<std::string, std::string> parameters;
  std::string test;   // path of a table to score on
  std::string split;  // path of a mask: 0 unused, 1 train, 2 test
  bool operator==(const Settings&) const = default;
};

}  // namespace cagtp::trace
