#pragma once

#include <filesystem>
#include <functional>

/// The files and folders that must not outlive the process, however it ends.
namespace cagtp::temporaries {

/// Calls `make`, and notes the path that it returns. No clean-up comes between the two.
std::filesystem::path add(const std::function<std::filesystem::path()>& make);

/// Gives one its lasting name. Returns 0, or else `errno`, and then it is still temporary.
int keep_as(const std::filesystem::path& temporary, const std::filesystem::path& name);

/// With all that it holds.
void remove(const std::filesystem::path& temporary) noexcept;

/// Removes them all and exits, without destructors and whatever other threads are doing.
[[noreturn]] void exit(int status);

/// From now on SIGINT, SIGTERM and SIGHUP remove them all before they end the process. A signal
/// that is ignored, as under nohup, stays so. For a `main`: a library leaves signals to its user.
void remove_on_signals();

}  // namespace cagtp::temporaries
