#include "ui/profile/timeline/lane_raster.hpp"

#include <atomic>
#include <cmath>
#include <future>
#include <span>

#include "ui/common/theme.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t mostRowsInPixel = 48;  // beyond that, an even sample stands for them
constexpr std::size_t linesWorthAThread = 24;
constexpr double namedWidth = 34;
constexpr int partedWidth = 5;  // from this many pixels, items that touch are told apart
constexpr int partsOfPixel = Scanline::parts;

/// The rows that begin in one line of pixels: either they are thinner than it, or they lie on top
/// of one another.
struct Line {
  std::span<const Row> rows;
  int top = 0;
  int bottom = 0;
};

/// What all the lines of an area share.
struct Frame {
  Frame(QImage& image, const TimelineLayout& shown, const trace::RunIndex& run, const Palette& inks)
      : layout(shown),
        palette(inks),
        ratio(image.devicePixelRatio()),
        left(qRound(shown.tracks.left() * ratio)),
        window(shown.windowOf(run, std::clamp(qRound(shown.tracks.width() * ratio), 1,
                                              std::max(1, image.width() - left)))),
        scale(window.pixels / static_cast<double>(window.to - window.from)),
        pixels(reinterpret_cast<QRgb*>(image.bits()) + left),
        pitch(image.bytesPerLine() / static_cast<qsizetype>(sizeof(QRgb))),
        shift(std::clamp(static_cast<int>(std::ceil(std::log2(1 / scale))), 0, 62)),
        firstBin(window.from >> shift) {
    for (trace::Time bin = firstBin; bin <= (window.to >> shift) + 1; ++bin) {
      edges.push_back((partOf(bin << shift) + partsOfPixel / 2) / partsOfPixel);
    }
  }

  /// In parts of a pixel, and within the line.
  [[nodiscard]] int partOf(trace::Time time) const {
    const trace::Time inside = std::min(std::max(time, window.from), window.to);
    return static_cast<int>(static_cast<double>(inside - window.from) * (scale * partsOfPixel));
  }

  const TimelineLayout& layout;
  const Palette& palette;
  double ratio;
  int left;
  trace::Window window;
  double scale;
  QRgb* pixels;
  qsizetype pitch;
  int shift;  // of the summaries' bins, which are then from one to two pixels wide
  trace::Time firstBin;
  std::vector<int> edges;  // the pixel at which each of them begins
};

/// One thread's.
class LinePainter {
 public:
  explicit LinePainter(const Frame& frame) : frame_(frame), line_(frame.window.pixels) {}

  void draw(const Line& line) {
    const bool thick = line.rows.front().height * frame_.ratio >= 2;
    // Where an SM's places for blocks lie on top of one another, together they count as one row.
    const bool stacked = line.rows.size() > 1 && line.rows[0].top == line.rows[1].top;
    const std::size_t stride =
        thick || stacked ? 1 : (line.rows.size() + mostRowsInPixel - 1) / mostRowsInPixel;
    overlaid_ = thick && line.rows.size() > 1;
    int count = 0;
    bool used = false;
    for (std::size_t index = 0; index < line.rows.size(); index += stride) {
      row_ = &line.rows[index];
      const bool beneath = index > 0 && row_->top == line.rows[index - 1].top;
      count += beneath ? 0 : 1;
      if (beneath && isHiddenByDensity()) {
        continue;
      }
      used = used || row_->worker != nullptr || row_->spans != nullptr;
      if (row_->worker != nullptr) {
        addTasks(*row_->worker);
      } else if (row_->spans != nullptr) {
        addSampled(*row_->spans, row_->spans->first_ending_from(frame_.window.from),
                   row_->spans->items().size());
      }
    }
    QRgb* first = frame_.pixels + line.top * frame_.pitch;
    const QRgb background = (used ? theme().sunken : theme().surface).rgb();
    line_.flush(first, thick ? 1 : count, thick ? 0.4F : 0.2F, background);
    for (const int x : partings_) {
      first[x] = background;
    }
    partings_.clear();
    for (int y = line.top + 1; y < line.bottom; ++y) {
      std::copy_n(first, frame_.window.pixels, frame_.pixels + y * frame_.pitch);
    }
  }

  std::vector<Caption> captions;

 private:
  [[nodiscard]] bool isTall() const { return row_->height >= 2; }
  [[nodiscard]] bool isNamed() const { return row_->height >= frame_.layout.lineHeight - 2; }

  /// Blocks fill the first free place, so with so many in a later one, the first has them too.
  [[nodiscard]] bool isHiddenByDensity() const {
    const auto spans = row_->spans != nullptr
                           ? row_->spans->overlapping(frame_.window.from, frame_.window.to)
                           : std::span<const trace::Span>{};
    return std::ssize(spans) > frame_.window.pixels / 8 &&
           spans.front().category == trace::Span::Category::block;
  }

  void addTasks(const trace::WorkerLane& lane) {
    const trace::Window& window = frame_.window;
    lane.summary.visit(
        frame_.shift, lane.tasks.first_ending_from(window.from),
        lane.tasks.first_starting_from(window.to),
        [&](trace::Time number, std::span<const trace::Bin> bins) {
          addBins(lane.tasks, number - frame_.firstBin, bins);
        },
        [&](std::size_t first, std::size_t end) {
          const auto tasks = lane.tasks.items().subspan(first, end - first);
          const int width =
              frame_.partOf(tasks.back().ended) - frame_.partOf(tasks.front().started);
          if (std::ssize(tasks) > std::ptrdiff_t{8} * (width / partsOfPixel + 4)) {
            return addSampled(lane.tasks, first, end);
          }
          for (const trace::TaskRecord& task : tasks) {
            add(task);
          }
        });
  }

  /// `offset` is the place of the first bin among the frame's.
  void addBins(const trace::Lane<trace::TaskRecord>& lane, trace::Time offset,
               std::span<const trace::Bin> bins) {
    const trace::Time begin = std::max<trace::Time>(offset, 0);
    const trace::Time end = std::min(offset + std::ssize(bins), std::ssize(frame_.edges) - 1);
    if (begin >= end) {
      return;
    }
    bins = bins.subspan(static_cast<std::size_t>(begin - offset),
                        static_cast<std::size_t>(end - begin));
    const int* edge = frame_.edges.data() + begin;
    Ink before{};
    for (const trace::Bin bin : bins) {
      const int cover = 2 * bin.busy + (bin.busy >> 6U) * 2;
      const Ink ink = frame_.palette.of(bin) * static_cast<float>(cover);
      line_.step(*edge++, ink - before);
      before = ink;
    }
    line_.step(*edge, -before);

    // A long task among short ones still gets its outline and its name.
    const auto parted = trace::grade_of(std::llround(partedWidth / frame_.scale));
    for (std::size_t index = 0; row_->height >= partedWidth && index < bins.size(); ++index) {
      if (bins[index].duration <= parted || bins[index].busy < trace::Bin::full) {
        continue;
      }
      const trace::Time first = frame_.firstBin + begin;
      const trace::Time time = (first + static_cast<trace::Time>(index)) << frame_.shift;
      const trace::TaskRecord* task = lane.nearest(time + (trace::Time{1} << frame_.shift) - 1, 0);
      if (task != nullptr && trace::grade_of(task->ended - task->started) > parted) {
        const int right = frame_.partOf(task->ended) / partsOfPixel;
        if (right + 1 < frame_.window.pixels) {
          partings_.push_back(right);
        }
        caption(*task, frame_.partOf(task->started) / partsOfPixel, right);
        index = std::max(index, static_cast<std::size_t>((task->ended >> frame_.shift) - first));
      }
    }
  }

  template <class Item>
  void addSampled(const trace::Lane<Item>& lane, std::size_t first, std::size_t end) {
    lane.sample(frame_.window, first, end, [&](const trace::Slice& slice) {
      const Item& item = lane.items()[slice.item];
      if (slice.count == 1) {
        return add(item);
      }
      const auto part = [this](double x) {
        return static_cast<int>(std::clamp<double>(x, 0, frame_.window.pixels) * partsOfPixel);
      };
      const int left = part(slice.left);
      line_.cover(left, std::max(part(slice.left + slice.busy), left + 1), frame_.palette.of(item));
    });
  }

  template <class Item>
  void add(const Item& item) {
    int left = frame_.partOf(item.started);
    int right = std::max(frame_.partOf(item.ended), left + 1);
    if (right - left >= partedWidth * partsOfPixel && isTall()) {
      // Whole pixels, less one.
      left = (left + partsOfPixel / 2) / partsOfPixel * partsOfPixel;
      right =
          ((right + partsOfPixel / 2) / partsOfPixel - (item.ended < frame_.window.to ? 1 : 0)) *
          partsOfPixel;
      caption(item, left / partsOfPixel, right / partsOfPixel);
    }
    line_.cover(left, right, frame_.palette.of(item));
  }

  template <class Item>
  void caption(const Item& item, int left, int right) {
    constexpr bool task = std::is_same_v<Item, trace::TaskRecord>;
    Caption result{.task = task, .overlaid = overlaid_};
    const double width = (right - left) / frame_.ratio;
    if constexpr (task) {
      result.marked = (item.flags & trace::TaskRecord::failed) != 0;
      // They stand at the start, so they leave the view with it.
      if (item.started >= frame_.window.from && width >= smallestMarkedTask.width() &&
          row_->height >= smallestMarkedTask.height()) {
        result.marks = item.flags & markedFlags;
      }
      result.name = item.kind;
    } else {
      result.marked = frame_.palette.isStall(item);
      result.name = item.name;
    }
    if ((isNamed() && width >= namedWidth) || result.marks != 0 || (!task && result.marked)) {
      result.rect = {frame_.layout.tracks.left() + left / frame_.ratio, row_->top, width,
                     row_->height};
      result.background = rgbOf(frame_.palette.of(item));
      captions.push_back(result);
    }
  }

  const Frame& frame_;
  Scanline line_;
  std::vector<int> partings_;
  const Row* row_ = nullptr;
  bool overlaid_ = false;
};

std::vector<Line> linesOf(std::span<const Row> rows, const QRect& area, const QImage& image) {
  const double ratio = image.devicePixelRatio();
  const auto pixelOf = [ratio](double y) { return static_cast<int>(std::floor(y * ratio + 1e-6)); };
  int ceiling = std::max(pixelOf(area.top()), 0);
  const int floor = std::min(pixelOf(area.bottom() + 1), image.height());
  std::vector<Line> lines;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const int top = pixelOf(rows[first].top);
    while (end < rows.size() && pixelOf(rows[end].top) == top) {
      ++end;
    }
    const Row& last = rows[end - 1];
    int bottom = std::max(top + 1, pixelOf(last.top + last.height));
    if (last.height >= 6 && end < rows.size() && pixelOf(rows[end].top) == bottom) {
      --bottom;
    }
    if (std::max(top, ceiling) < std::min(bottom, floor)) {
      lines.push_back(
          {rows.subspan(first, end - first), std::max(top, ceiling), std::min(bottom, floor)});
      ceiling = bottom;  // so that no two threads write one pixel
    }
  }
  return lines;
}

}  // namespace

std::vector<Caption> rasterize(QImage& image, const TimelineLayout& layout,
                               const trace::RunIndex& run, const Palette& palette,
                               const std::vector<Band>& bands, const QRect& area) {
  std::vector<Row> rows;
  for (const Band& band : bands) {
    rows.insert(rows.end(), band.rows.begin(), band.rows.end());
  }
  const std::vector<Line> lines = linesOf(rows, area, image);
  const Frame frame{image, layout, run, palette};
  if (lines.empty() || frame.left >= image.width()) {
    return {};
  }

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    LinePainter painter{frame};
    for (std::size_t line = next++; line < lines.size(); line = next++) {
      painter.draw(lines[line]);
    }
    return std::move(painter.captions);
  };
  auto helper = std::async(
      lines.size() >= linesWorthAThread ? std::launch::async : std::launch::deferred, work);
  std::vector<Caption> captions = work();
  std::ranges::copy(helper.get(), std::back_inserter(captions));
  return captions;
}

}  // namespace cagtp::ui
