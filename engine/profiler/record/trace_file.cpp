#include "engine/profiler/record/trace_file.hpp"

#include <utility>

#include "engine/trace/stream.hpp"

namespace cagtp::trace::detail {

TraceFile::TraceFile(const std::filesystem::path& path)
    : file_(path, OutputFile::Mode::in_place),
      rewritable_(!is_stream(path)),
      before_run_(stream_header()) {}

void TraceFile::start() { file_.write(before_run_); }

void TraceFile::send(Event event) {
  const std::string frames = encode(event);
  begun_ = begun_ || std::holds_alternative<RunBegin>(event);
  if (!begun_) {
    before_run_ += frames;
  } else if (std::exchange(drafted_, false)) {
    file_.start_over();
    start();
  }
  file_.write(frames);
}

void TraceFile::draft(const Event& event) {
  if (rewritable_) {
    drafted_ = true;
    file_.write(encode(event));
  }
}

}  // namespace cagtp::trace::detail
