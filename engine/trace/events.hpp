#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "engine/trace/protocol/catalog.hpp"
#include "engine/trace/records.hpp"
#include "engine/trace/results.hpp"

/// The event stream. Down a pipe it is the live view; on disk it is a .cagtp file.
///
/// A *run* is one traced execution in one mode: RunBegin, then Tasks, Spans, Occupancy and Gap in
/// any order, then RunEnd. A *pass* is the runs that are shown side by side, the pool's first.
namespace cagtp::trace {

/// The answer to `describe`. The best device comes first.
struct Catalog {
  std::string version;
  std::vector<DeviceInfo> devices;
  std::vector<ExperimentInfo> experiments;
  std::string no_gpu;  // why there is no GPU among the devices; empty if there is one
  bool operator==(const Catalog&) const = default;
};

/// The answer to `measure`: copy bandwidths, and what limits the pool's workers per SM.
struct DeviceReport {
  std::string device;
  std::vector<Fact> facts;
  bool operator==(const DeviceReport&) const = default;
};

/// What a dataset holds, as it was read.
struct Dataset {
  std::string name;
  std::string credit;
  std::vector<Fact> facts;
  DatasetKind kind = DatasetKind::none;
  std::vector<std::uint64_t> shape;  // rows, columns, and a scene's bands
  bool operator==(const Dataset&) const = default;
};

struct RunDevice {
  std::string id;
  std::string name;
  bool gpu = false;
  std::uint32_t sms = 0;             // of the whole device, used or not; on a CPU, its workers
  std::uint32_t workers_per_sm = 0;  // 0 in standard modes, whose lanes appear as blocks overlap
  std::uint32_t slots_per_worker = 1;
  std::uint16_t process = 0;  // whose workers these are: ProcessInfo::number
  bool operator==(const RunDevice&) const = default;
};

struct RunBegin {
  std::uint32_t run = 0;  // unique in the stream
  std::uint32_t pass = 0;
  Time time = 0;
  std::string experiment;  // or the name that a user's program gave its trace
  std::string mode;
  bool pool = false;
  std::vector<RunDevice> devices;
  std::vector<std::string> kinds;
  std::map<std::string, std::string> parameters;
  bool cycles = false;  // the run is simulated, and its times count clock cycles
  bool operator==(const RunBegin&) const = default;
};

/// Records of one lane arrive in the order in which they started.
struct Tasks {
  std::uint32_t run = 0;
  std::vector<TaskRecord> records;
  bool operator==(const Tasks&) const = default;
};

/// A fact about a span, such as a kernel's grid or an operator's shapes.
struct Argument {
  using Value = std::variant<std::int64_t, double, std::string>;
  std::string name;
  Value value;
  bool operator==(const Argument&) const = default;
};

using Arguments = std::vector<Argument>;

/// Spans arrive in no order, and CUPTI's may begin before RunBegin::time.
struct Spans {
  std::uint32_t run = 0;
  std::vector<std::string> names;
  std::vector<Span> spans;
  std::vector<Arguments> arguments;  // each list once, however many spans share it
  bool operator==(const Spans&) const = default;
};

/// Names the lane of the spans that have this category, device, lane and process.
struct LaneName {
  Span::Category category = Span::Category::host;
  std::uint8_t device = 0;
  std::uint32_t lane = 0;
  std::string name;
  std::uint16_t process = 0;
  bool operator==(const LaneName&) const = default;
};

/// A run with one process need not describe it. A later description replaces an earlier one.
struct ProcessInfo {
  std::uint16_t number = 0;  // within the run, since two hosts may use the same pid
  std::int64_t pid = 0;      // 0 if unknown
  std::string name;
  std::string host;
  std::int32_t rank = -1;  // negative outside a parallel job
  bool operator==(const ProcessInfo&) const = default;
};

/// Names lanes, and the processes to which they belong.
struct Lanes {
  std::uint32_t run = 0;
  std::vector<LaneName> names;
  std::vector<ProcessInfo> processes;
  bool operator==(const Lanes&) const = default;
};

/// What the tasks of one started plan waited for. Round r has the ids from first + r × period, and
/// waits for the whole of the round before.
struct Dependencies {
  std::uint32_t run = 0;
  std::uint64_t first = 0;
  std::uint64_t period = 0;
  std::uint32_t rounds = 1;  // at most
  std::vector<Link> links;   // with ids counted from the round's first
  bool operator==(const Dependencies&) const = default;
};

/// Samples of a quantity, each holding until the next. Later events add to it if they have
/// the same name, unit, device and process.
struct Counter {
  std::uint32_t run = 0;
  std::string name;
  std::vector<Time> times;
  std::vector<double> values;
  std::string unit;          // "B", "%", "B/s"; empty for a plain number
  std::int16_t device = -1;  // indexes RunBegin::devices; negative for none
  std::uint16_t process = 0;
  bool operator==(const Counter&) const = default;
};

/// Sent up to 30 times per second, and at the end of a run. Workers that ran nothing are left out.
struct Occupancy {
  std::uint32_t run = 0;
  Time from = 0;
  Time to = 0;
  std::uint64_t queued = 0;  // tasks submitted and not yet ended, at `to`
  std::vector<WorkerLoad> workers;
  bool operator==(const Occupancy&) const = default;
};

/// Tasks that ran in this interval and whose records were not kept.
struct Gap {
  std::uint32_t run = 0;
  Time from = 0;
  Time to = 0;
  std::uint64_t dropped = 0;
  bool operator==(const Gap&) const = default;
};

struct RunEnd {
  std::uint32_t run = 0;
  Time time = 0;
  std::uint64_t tasks = 0;          // exact, the dropped ones included
  Time clock_error = 0;             // how far device times may lie from the host's and CUPTI's
  double clock_drift = 0;           // of the device's clock, in ns per second, already corrected
  std::uint64_t unknown_spans = 0;  // CUPTI records that were lost or had no time
  bool operator==(const RunEnd&) const = default;
};

/// A picture of a dataset or a result. A later map replaces an earlier one; playback picks one by
/// its time.
struct Image {
  enum class Role : std::uint8_t { scene, truth, map, sparsity, confidence, split };
  std::uint32_t run = 0;  // 0 for a dataset's own pictures
  Time time = 0;
  Role role = Role::map;
  std::string caption;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  /// Row by row. A scene has red, green and blue; the others have one class a pixel, 0 for none.
  /// A map's classes are matched to the ground truth's, so the same value takes the same colour.
  /// In a matrix's sparsity, 0 is a block of zeros, 1 to 254 are its largest magnitude on a
  /// logarithmic scale and 255 is NaN or infinity; `classes` says what 1, 254 and 255 stand for.
  /// Confidence goes from 0 to 255. A split has 0 for unused, 1 for training and 2 for test.
  std::vector<std::uint8_t> pixels;
  std::map<std::uint8_t, std::string> classes;
  std::map<std::uint8_t, std::string> colors;  // "#rrggbb", where the dataset gives a class one
  std::vector<std::uint32_t> bands;            // of a scene: those in red, green and blue, from 1
  bool operator==(const Image&) const = default;
};

/// Which tasks of a run write which tile of a matrix. Sent between its RunBegin and its RunEnd, it
/// replaces the run's earlier tiles.
struct Tiles {
  std::uint32_t run = 0;
  std::string caption;
  std::uint32_t rows = 0;  // of tiles
  std::uint32_t columns = 0;
  std::uint32_t tile_rows = 0;  // elements in a whole tile
  std::uint32_t tile_columns = 0;
  std::vector<std::uint32_t> tile_of;   // row × columns + column, by TaskRecord::id
  std::vector<std::uint32_t> finished;  // tiles that earlier steps completed
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::uint32_t most = 1U << 24;  // tiles, and tasks in `tile_of`
  bool operator==(const Tiles&) const = default;
};

struct Series {
  std::string name;        // series of one name share a colour; a mode's name gives its colour
  bool predicted = false;  // by the model, not measured
  std::vector<double> x;
  std::vector<double> y;
  bool operator==(const Series&) const = default;
};

/// Replaces the experiment's earlier plot of the same title.
struct Plot {
  std::string title;
  std::string x_label;  // with the unit
  std::string y_label;
  bool log_x = false;
  bool log_y = false;
  std::vector<Series> series;
  std::string note;  // what the plot shows, in a sentence or two
  bool operator==(const Plot&) const = default;
};

/// One mode's untraced, interleaved repeats.
struct ModeResult {
  std::string mode;
  bool pool = false;
  std::string unavailable;  // if not empty, the mode did not run, and this says why
  double seconds = 0;       // the median
  double fastest = 0;
  double slowest = 0;
  std::uint32_t repeats = 0;
  std::uint64_t tasks = 0;
  bool verified = false;
  std::string problem;           // what the check found, if not verified
  double predicted_seconds = 0;  // by the model; 0 where there is none
  std::map<std::string, double> metrics;
  std::string tuning;       // the fastest way found to run the mode, where several were timed
  double tuning_ratio = 0;  // its time over that of the plain way
  bool operator==(const ModeResult&) const = default;
};

/// Replaces the earlier comparison. A loop keeps the modes that it has left in it.
struct Comparison {
  std::string experiment;
  std::string device;
  std::vector<ModeResult> modes;
  std::string pool;  // the two modes of the headline; empty if either is missing or wrong
  std::string standard;
  double speedup = 0;               // the standard mode's time over the pool's; below 1 is a loss
  std::string headline;             // "double-slot is 1.8× as fast as graph, the fastest launches…"
  std::string reason;               // one sentence on why
  std::vector<MetricInfo> metrics;  // of those that the modes have
  bool tie = false;                 // the headline's two modes differ by no more than their spread
  std::string beside;  // a further standard mode that the headline names, such as the library
  bool operator==(const Comparison&) const = default;
};

struct Progress {
  std::string text;
  double fraction = -1;  // negative when unknown
  bool operator==(const Progress&) const = default;
};

struct Notice {
  enum class Level : std::uint8_t { info, warning, error };
  Level level = Level::info;
  std::string text;
  bool operator==(const Notice&) const = default;
};

/// The next bytes of a file that a `save` has made for a client on another machine.
struct FilePiece {
  std::uint64_t request = 0;
  std::string name;
  std::vector<std::uint8_t> bytes;
  bool operator==(const FilePiece&) const = default;
};

/// What a loop sends from here on comes from the settings of this request: the `loop` itself or a
/// `set`. If the loop refuses them, it goes back to an earlier one.
struct Adopted {
  std::uint64_t request = 0;
  bool operator==(const Adopted&) const = default;
};

/// The last event of a request. Every request gets exactly one.
struct Done {
  enum class Status : std::uint8_t { ok, stopped, bad_input, failed };
  std::uint64_t request = 0;
  Status status = Status::ok;
  std::string message;
  bool operator==(const Done&) const = default;
};

/// Sent by `cagtp serve` twice per second, whatever else it does.
struct Heartbeat {
  bool operator==(const Heartbeat&) const = default;
};

using Event =
    std::variant<Catalog, DeviceReport, Dataset, RunBegin, Tasks, Spans, Occupancy, Gap, RunEnd,
                 Image, Plot, Comparison, Progress, Notice, Done, Heartbeat, Tiles, Table, Scatter,
                 HeatMap, Lanes, Dependencies, Counter, FilePiece, Adopted>;

/// Where events go. `send` may be called from any thread.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void send(Event event) = 0;
};

}  // namespace cagtp::trace
