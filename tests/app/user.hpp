#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <sys/wait.h>

#include "engine/base/child_process.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {

/// Somebody who runs `cagtp` in a folder of their own files.
class User : public testing::Test {
 protected:
  using Command = std::vector<std::string>;

  User() { std::filesystem::create_directory(scratch()); }

  [[nodiscard]] std::filesystem::path at(const std::string& name) const {
    return home_.path() / name;
  }
  /// The program's TMPDIR.
  [[nodiscard]] std::filesystem::path scratch() const { return aside_.path() / "tmp"; }
  [[nodiscard]] std::filesystem::path aside(const std::string& name) const {
    return aside_.path() / name;
  }

  [[nodiscard]] ChildProcess start(Command words,
                                   const std::filesystem::path& input = "/dev/null") const {
    words.insert(words.begin(), beside("cagtp"));
    return ChildProcess{words,
                        {.variables = {{"TMPDIR", scratch()}},
                         .folder = home_.path(),
                         .input = input,
                         .output = aside("out"),
                         .errors = aside("err")}};
  }

  /// The exit status.
  [[nodiscard]] int cagtp(const Command& words) const {
    const int status = start(words).wait();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] std::string said() const { return read_bytes(aside("err")); }

  static Command run(const std::string& experiment, Command more) {
    more.insert(more.begin(),
                {"run", experiment, "--device", "cpu:2", "--mode", "grid", "--repeats", "1"});
    return more;
  }

  /// The bytes of each, hidden ones included.
  [[nodiscard]] std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::directory_iterator{home_.path()}) {
      all[entry.path().filename()] = entry.is_regular_file() ? read_bytes(entry) : "";
    }
    return all;
  }

  /// With status 2 and that cause, and with every file as it was.
  [[nodiscard]] testing::AssertionResult is_refused(const Command& words,
                                                    const std::string& cause) const {
    const auto before = files();
    if (const int status = cagtp(words); status != 2 || said().find(cause) == std::string::npos) {
      return testing::AssertionFailure() << "status " << status << ": " << said();
    }
    return files() == before ? testing::AssertionSuccess()
                             : testing::AssertionFailure() << "a file has changed";
  }

  static bool eventually(const auto& holds) {
    for (int tries = 0; tries < 6000 && !holds(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return holds();
  }

 private:
  TemporaryFolder home_;
  TemporaryFolder aside_;
};

}  // namespace cagtp::test
