#include "engine/service/terminal.hpp"

#include <algorithm>
#include <cstdio>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engine/base/printable.hpp"
#include "engine/service/devices.hpp"
#include "engine/service/results_stream.hpp"

namespace cagtp::service {
namespace {

std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; }));
}

/// Breaks `text`, which starts in column `start`, between words where the terminal ends. Output
/// to a file or a pipe keeps its lines whole.
std::string wrapped(const std::string& text, std::size_t start) {
  constexpr std::size_t narrowest = 24;
  winsize terminal{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_col < start + narrowest) {
    return text;
  }
  std::string lines;
  std::size_t column = start;
  std::istringstream words{text};
  for (std::string word; std::getline(words, word, ' ');) {
    if (column > start && column + width_of(word) > terminal.ws_col) {
      lines.back() = '\n';
      lines.append(start, ' ');
      column = start;
    }
    lines += word + ' ';
    column += width_of(word) + 1;
  }
  return lines;
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "\r\033[K{}", printable(text));
  }
}

template <class Result>
void keep(std::vector<Result>& kept, const Result& latest) {
  const auto same = std::ranges::find(kept, latest.title, &Result::title);
  (same != kept.end() ? *same : kept.emplace_back()) = latest;
}

}  // namespace

void print_json(const Json& object, int indent) {
  fmt::print(results_stream(), "{}\n",
             object.dump(indent, ' ', false, Json::error_handler_t::replace));
}

void print_table(Rows rows, const char* indent) {
  for (auto& row : rows) {
    for (std::string& cell : row) {
      std::ranges::replace_if(cell, [](char c) { return c == '\n' || c == '\t'; }, ' ');
      cell = printable(cell);
    }
  }
  // A row's last cell may run on, so a long remark does not widen a column.
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c + 1 < row.size(); ++c) {
      widths[c] = std::max(widths[c], width_of(row[c]));
    }
  }
  for (const auto& row : rows) {
    std::string line = indent;
    for (std::size_t c = 0; c < row.size(); ++c) {
      line += c + 1 < row.size() ? row[c] + std::string(widths[c] + 2 - width_of(row[c]), ' ')
                                 : wrapped(row[c], width_of(line));
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

Device chosen_device(const Registry& registry, const std::string& id) {
  if (!id.empty()) {
    return registry.device(id);
  }
  if (const auto reason = gpu_problem(registry); !reason.empty()) {
    say(reason + " Running on the cpu device.");
  }
  return best_device();
}

void TerminalSink::send(trace::Event event) {
  const std::lock_guard lock{mutex_};
  if (const auto* progress = std::get_if<trace::Progress>(&event)) {
    show_progress(time_left_.added_to(progress->text, progress->fraction) + "…");
    return;
  }
  if (const auto* notice = std::get_if<trace::Notice>(&event)) {
    show_progress("");
    say(notice->text);
  } else if (const auto* plot = std::get_if<trace::Plot>(&event)) {
    keep(plots_, *plot);
  } else if (const auto* map = std::get_if<trace::HeatMap>(&event)) {
    keep(heat_maps_, *map);
  } else if (const auto* table = std::get_if<trace::Table>(&event);
             table != nullptr && !table->of_dataset) {
    keep(tables_, *table);
  }
  if (file_ != nullptr) {
    file_->send(std::move(event));
  }
}

void TerminalSink::clear_progress() {
  const std::lock_guard lock{mutex_};
  show_progress("");
}

}  // namespace cagtp::service
