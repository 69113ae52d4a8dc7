#include "ui/model/session.hpp"

#include <algorithm>

namespace cagtp::ui {
namespace {

constexpr trace::History::Bound liveBound{
    .passes = 32, .records = 4'000'000, .run_records = 16'000'000};
constexpr int refreshMs = 33;
constexpr int readingRefreshMs = 300;
// A run that ends sooner than this replaces the earlier one whole, instead of growing from nothing.
constexpr int shortRunMs = 400;

bool sameSubject(const trace::Pass& a, const trace::Pass& b) {
  const trace::RunBegin& first = a.runs.front()->begin();
  const trace::RunBegin& second = b.runs.front()->begin();
  return first.experiment == second.experiment &&
         std::ranges::equal(first.devices, second.devices, {}, &trace::RunDevice::id,
                            &trace::RunDevice::id);
}

}  // namespace

Session::Session() : live_(liveBound) {
  refreshTimer_.setSingleShot(true);
  refreshTimer_.setInterval(refreshMs);
  connect(&refreshTimer_, &QTimer::timeout, this, &Session::refresh);
  sinceRunBegan_.start();
}

void Session::addLive(const trace::Event& event) {
  if (const auto* catalog = std::get_if<trace::Catalog>(&event)) {
    for (const trace::ExperimentInfo& experiment : catalog->experiments) {
      if (!experiment.takes_dataset()) {
        withoutDataset_.insert(experiment.name);
      }
    }
  } else if (std::holds_alternative<trace::RunBegin>(event)) {
    sinceRunBegan_.restart();
  }
  if (live_.add(event) && !file_) {
    refreshSoon();
  }
}

void Session::beginRequest(bool compares) {
  compares_ = compares;
  showLive();
  pin(0);
}

void Session::interrupt() {
  std::erase_if(interrupted_, [](const auto& run) { return run.expired(); });
  for (const auto& pass : live_.passes()) {
    for (const trace::RunPtr& run : pass->runs) {
      if (live_.is_open(*run)) {
        interrupted_.emplace_back(run);
      }
    }
  }
}

void Session::endRequest(bool cutShort) {
  compares_ = compares_ && cutShort;
  live_.end_stream();
  refresh();
}

void Session::startAfresh(bool showsDataset) {
  showsDataset_ = showsDataset;
  hiddenUpTo_ = live_.passes().empty() ? 0 : live_.passes().back()->number;
  live_.clear_results();
  if (!file_) {
    pinned_ = nullptr;
    refresh();
    emit subjectChanged();
  }
}

void Session::setReading(bool reading) {
  refreshTimer_.setInterval(reading ? readingRefreshMs : refreshMs);
}

void Session::showFile(std::shared_ptr<trace::History> file) {
  file_ = std::move(file);
  pinned_ = nullptr;
  refresh();
  emit subjectChanged();
}

void Session::addFromFile(const trace::Event& event) {
  if (file_ && file_->add(event)) {
    refreshSoon();
  }
}

void Session::showLive() {
  if (file_) {
    file_ = nullptr;
    pinned_ = nullptr;
    refresh();
    emit subjectChanged();
  }
}

void Session::pin(std::uint32_t number) {
  if (!pinned_ || pinned_->number != number) {
    const auto& passes = history().passes();
    const auto found = std::ranges::find(passes, number, &trace::Pass::number);
    pinned_ = found == passes.end() ? nullptr : *found;
  }
  refresh();
}

void Session::pinPass(std::shared_ptr<const trace::Pass> pass) {
  pinned_ = std::move(pass);
  refresh();
}

bool Session::isArriving(const trace::RunIndex& run) const { return history().is_open(run); }

bool Session::wasInterrupted(const trace::RunIndex& run) const {
  return std::ranges::any_of(interrupted_,
                             [&](const auto& other) { return other.lock().get() == &run; });
}

trace::Time Session::duration() const {
  trace::Time longest = 0;
  for (const trace::RunPtr& run : shown_.runs) {
    longest = std::max(longest, run->last());
  }
  return longest;
}

int Session::colorIndex(const trace::RunIndex& run, std::size_t kind) const {
  if (shown_.runs.empty()) {
    return static_cast<int>(kind);
  }
  const trace::RunIndex& first = *shown_.runs.front();
  const std::vector<std::string>& names = first.begin().kinds;
  const auto found = std::ranges::find(names, run.kind_name(kind));
  if (found != names.end()) {
    return static_cast<int>(found - names.begin());
  }
  return static_cast<int>(&run == &first ? kind : names.size() + kind);
}

std::vector<trace::Pass> Session::snapshot(bool allPasses) const {
  std::vector<trace::Pass> passes;
  if (allPasses) {
    for (const auto& pass : history().passes()) {
      passes.push_back(*pass);
      passes.back().results = withoutUnusedDataset(*pass);
    }
  } else if (!shown_.runs.empty()) {
    passes.push_back(shown_);
    // For a moment a new dataset is shown beside the last pass, whose maps are not of it.
    const auto own = std::ranges::find(history().passes(), shown_.number, &trace::Pass::number);
    if (own != history().passes().end() && (*own)->results.dataset != shown_.results.dataset) {
      passes.back().results = withoutUnusedDataset(**own);
    }
  }
  for (trace::Pass& pass : passes) {
    for (trace::RunPtr& run : pass.runs) {
      if (isArriving(*run)) {
        run = std::make_shared<const trace::RunIndex>(*run);
      }
    }
  }
  return passes;
}

void Session::refresh() {
  refreshTimer_.stop();
  if (pinned_) {
    // Pinning the pass in view must not take away the run that it has borrowed.
    const bool keepsCarried =
        carried_ != nullptr && shown_.number == pinned_->number && pinned_->runs.size() == 1;
    const trace::RunPtr borrowed = keepsCarried ? shown_.runs.back() : nullptr;
    shown_ = *pinned_;
    carried_ = borrowed.get();
    if (borrowed) {
      shown_.runs.push_back(borrowed);
    }
  } else {
    showNewest();
  }
  shown_.results = withoutUnusedDataset(shown_);
  emit changed();
}

void Session::refreshSoon() {
  if (!refreshTimer_.isActive()) {
    refreshTimer_.start();
  }
}

void Session::showNewest() {
  const auto& passes = history().passes();
  const auto fromEnd = [&](std::size_t back) -> const trace::Pass* {
    const trace::Pass* pass =
        back < passes.size() ? passes[passes.size() - 1 - back].get() : nullptr;
    return pass != nullptr && (file_ || pass->number > hiddenUpTo_) ? pass : nullptr;
  };
  const std::size_t back = fromEnd(1) != nullptr && !isPresentable(*passes.back()->runs[0]) ? 1 : 0;
  const trace::Pass* pass = fromEnd(back);
  const auto canLend = [this](const trace::Pass& lender) {
    return lender.runs.size() > 1 && !wasInterrupted(*lender.runs.back());
  };
  const trace::Pass* before = fromEnd(back + 1);
  for (std::size_t further = back + 2; before != nullptr && !canLend(*before); ++further) {
    before = file_ ? nullptr : fromEnd(further);
  }

  shown_ = pass != nullptr ? *pass : trace::Pass{};
  shown_.results = history().results();
  carried_ = nullptr;
  if (pass == nullptr || before == nullptr || file_ || !compares_ || !sameSubject(*pass, *before)) {
    return;
  }
  if (shown_.runs.size() == 1 || !isPresentable(*shown_.runs.back())) {
    shown_.runs.resize(1);
    shown_.runs.push_back(before->runs.back());
    carried_ = shown_.runs.back().get();
  }
}

bool Session::isPresentable(const trace::RunIndex& run) const {
  return file_ || !isArriving(run) || sinceRunBegan_.elapsed() > shortRunMs;
}

trace::Results Session::withoutUnusedDataset(const trace::Pass& pass) const {
  const bool used = pass.runs.empty()
                        ? showsDataset_
                        : !withoutDataset_.contains(pass.runs.front()->begin().experiment);
  if (file_ || used) {
    return pass.results;
  }
  trace::Results found{.plots = pass.results.plots,
                       .comparison = pass.results.comparison,
                       .tables = pass.results.tables,
                       .heat_maps = pass.results.heat_maps};
  // One of no kind says that the results come from the user's files.
  if (const auto& dataset = pass.results.dataset;
      dataset && dataset->kind == trace::DatasetKind::none) {
    found.dataset = dataset;
  }
  std::erase_if(found.tables, [](const auto& table) { return table->of_dataset; });
  return found;
}

}  // namespace cagtp::ui
