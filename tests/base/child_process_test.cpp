#include "engine/base/child_process.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include "engine/base/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

TEST(ChildProcess, GetsItsFolderVariablesAndStreams) {
  const TemporaryFolder folder;
  write_bytes(folder.path() / "in", "read ");
  write_bytes(folder.path() / "out", "an older and longer file");
  ChildProcess child{{"sh", "-c", "cat; echo $HOME; echo complaint >&2; exit 3"},
                     {.variables = {{"HOME", "elsewhere"}},
                      .folder = folder.path(),
                      .input = "in",
                      .output = "out",
                      .errors = "err"}};
  EXPECT_EQ(WEXITSTATUS(child.wait()), 3);
  EXPECT_EQ(read_bytes(folder.path() / "out"), "read elsewhere\n");
  EXPECT_EQ(read_bytes(folder.path() / "err"), "complaint\n");
}

TEST(ChildProcess, IsWaitedForAndMayWriteBothStreamsToOneFile) {
  const TemporaryFolder folder;
  const auto log = folder.path() / "log";
  {
    const ChildProcess child{{"sh", "-c", "echo one; echo two >&2; echo three"},
                             {.output = log, .errors = log}};
  }
  EXPECT_EQ(read_bytes(log), "one\ntwo\nthree\n");
}

TEST(ChildProcess, RunsUntilASignalEndsIt) {
  ChildProcess child{{"sleep", "60"}};
  EXPECT_FALSE(child.poll());
  child.send(SIGKILL);
  const int status = child.wait();
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(child.poll(), status);
}

TEST(ChildProcess, MissingProgramIsNamedWithTheRemedy) {
  try {
    const ChildProcess child{{"cagtp-no-such-program"}, {.remedy = "Install it."}};
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(),
                 "Cannot start cagtp-no-such-program: No such file or directory. Install it.");
  }
}

}  // namespace
}  // namespace cagtp::test
