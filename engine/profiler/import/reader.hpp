#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "engine/profiler/import/blocks.hpp"
#include "engine/profiler/import/open.hpp"

namespace cagtp::trace::detail {

/// One format of trace. A new one is a function that gives its Reader, and a line in `readers`.
struct Reader {
  std::string_view name;
  std::vector<std::string_view> endings;  // the usual ones, in lower case

  /// By the file's first block, unpacked.
  bool (*recognises)(std::string_view first);

  /// `tell` takes the share done, and throws to cancel. Throws InputError, naming the file.
  Opened (*read)(Blocks& file, const std::function<void(Event)>& consume,
                 const std::function<void(double)>& tell);
};

Reader stream_reader();
Reader chrome_reader();
Reader nsight_reader();
Reader perfetto_reader();

}  // namespace cagtp::trace::detail
