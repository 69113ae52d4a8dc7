#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/base/descriptor.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/printable.hpp"
#include "tests/app/user.hpp"

namespace cagtp::test {
namespace {

class Outputs : public User {
 protected:
  Outputs() {
    write_bytes(at("birds.csv"), "2,7,wren\n3,5,wren\n40,61,crow\n42,58,crow\n");
    // A shell makes a job in the background ignore it, and the program would inherit that.
    std::signal(SIGINT, SIG_DFL);
  }

  static Command svm(Command more) {
    more.insert(more.end(), {"--input", "birds.csv"});
    return run("svm", more);
  }

  [[nodiscard]] bool has_a_part() const {
    return std::ranges::any_of(files(), [](auto& file) { return file.first.ends_with(".part"); });
  }

  static void expect_end_by(ChildProcess& child, int signal) {
    child.send(signal);
    const int status = child.wait();
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << status;
  }
};

TEST_F(Outputs, ATraceTakesNoNameThatIsNotATraces) {
  write_bytes(at("fit.R"), "library(e1071)\n");
  EXPECT_TRUE(is_refused(run("chain", {"--trace", "fit.R"}), "must end in .cagtp"));
  EXPECT_TRUE(is_refused({"record", "-o", "fit.R", "--", "true"}, "must end in .cagtp"));
  EXPECT_TRUE(is_refused(svm({"--trace", "y.csv", "--output", "y.csv"}), "y.csv"));
  EXPECT_EQ(cagtp(run("chain", {"--set", "tasks=3", "--trace", "/dev/null"})), 0) << said();
}

TEST_F(Outputs, TwoOutputsShareNoFileUnderAnyName) {
  std::filesystem::create_symlink("y.csv", at("link.cagtp"));
  EXPECT_TRUE(is_refused(svm({"--trace", "link.cagtp", "--output", "y.csv"}), "Two outputs"));
  EXPECT_TRUE(is_refused(svm({"--output", "y.csv", "--output", "./y.csv"}), "Two outputs"));
}

TEST_F(Outputs, AnInputIsKnownUnderAnyName) {
  std::filesystem::create_hard_link(at("birds.csv"), at("copy.csv"));
  EXPECT_TRUE(is_refused(svm({"--output", "copy.csv"}), "copy.csv is an input"));
  write_bytes(at("t.json"), R"([{"ph":"X","ts":2,"dur":3}])");
  EXPECT_TRUE(is_refused({"export", "t.json", "-o", "./t.json"}, "is an input"));
  write_bytes(at("x.csv"), "2,7\n3,5\n40,61\n42,58\n");
  write_bytes(at("b.model.labels"), "4\n4\n6\n6\n");
  EXPECT_TRUE(is_refused(
      run("svm", {"--input", "x.csv", "--labels", "b.model.labels", "--output", "b.model"}),
      "b.model.labels is an input"));
}

TEST_F(Outputs, AModelReplacesOnlyTheCompanionsOfAnEarlierModel) {
  const Command plain = svm({"--set", "scale=none", "--output", "b.model"});
  write_bytes(at("b.model.range"), "x\n-1 1\n1 0 44\n");
  EXPECT_TRUE(is_refused(plain, "b.model.range"));
  write_bytes(at("b.model"), "svm_type c_svc\nSV\n1 1:0.5 \n");  // as svm-train writes it
  EXPECT_TRUE(is_refused(plain, "b.model.range"));
  std::filesystem::remove(at("b.model.range"));

  ASSERT_EQ(cagtp(svm({"--set", "scale=standard", "--output", "b.model"})), 0) << said();
  ASSERT_TRUE(exists(at("b.model.range")));
  ASSERT_EQ(cagtp(plain), 0) << said();
  EXPECT_FALSE(exists(at("b.model.range")));

  write_bytes(at("b.model.labels"), "Notes on who labelled what\n");
  EXPECT_TRUE(is_refused(plain, "b.model.labels"));
}

TEST_F(Outputs, AFileThatIsGrowingIsRefusedToOthersUntilItsWriterEnds) {
  const Command traced = run("chain", {"--set", "tasks=3", "--trace", "live.cagtp"});
  {
    OutputFile growing{at("live.cagtp"), OutputFile::Mode::in_place};
    growing.write("so far");
    EXPECT_TRUE(is_refused({"record", "-o", "live.cagtp", "--", "touch", "ran"}, "is writing it"));
    EXPECT_TRUE(is_refused(traced, "is writing it"));
  }
  EXPECT_EQ(cagtp(traced), 0) << said();
}

TEST_F(Outputs, ASignalEndsARunAndLeavesTheEarlierTraceAlone) {
  write_bytes(at("t.cagtp"), "earlier");
  const auto before = files();
  for (const int signal : {SIGINT, SIGTERM}) {
    ChildProcess child = start({"run", "dispatch", "--device", "cpu:1", "--set", "task-us=100000",
                                "--set", "tasks=1000", "--trace", "t.cagtp"});
    EXPECT_TRUE(eventually([&] {
      return child.poll() || std::ranges::any_of(files(), [](const auto& file) {
               return file.first.ends_with(".part") && !file.second.empty();
             });
    }));
    expect_end_by(child, signal);
    EXPECT_EQ(files(), before) << said();
  }
}

TEST_F(Outputs, ASignalEndsAnExportAndLeavesNoPart) {
  ASSERT_EQ(mkfifo(at("slow.json").c_str(), 0600), 0);
  ChildProcess child = start({"export", "slow.json", "-o", "t.csv"});
  EXPECT_TRUE(eventually([&] { return child.poll() || has_a_part(); }));
  expect_end_by(child, SIGTERM);
  EXPECT_FALSE(has_a_part());
  EXPECT_FALSE(exists(at("t.csv")));
}

TEST_F(Outputs, ASignalEndsTheServerAndLeavesNoFileThatItWasSent) {
  ASSERT_EQ(mkfifo(aside("requests").c_str(), 0600), 0);
  const Descriptor requests{open(aside("requests").c_str(), O_RDWR | O_CLOEXEC)};
  for (const int signal : {SIGINT, SIGTERM}) {
    ChildProcess child = start({"serve"}, aside("requests"));
    EXPECT_GT(dprintf(requests.get(), "@file 3 5 4\nb.csv1,2\n"), 0);
    EXPECT_TRUE(eventually([&] { return !is_empty(scratch()); }));
    expect_end_by(child, signal);
    EXPECT_TRUE(is_empty(scratch()));
  }
}

TEST_F(Outputs, NamesFromAFileCannotSteerTheTerminal) {
  const std::string name = "w\033[2J\a\xc2\x9bz";
  const auto expect_escaped = [&](const std::string& text) {
    EXPECT_NE(text.find(R"(w\x1b[2J\x07\xc2\x9bz)"), std::string::npos) << printable(text);
    EXPECT_EQ(text.find_first_of("\033\a\x9b"), std::string::npos) << printable(text);
  };
  write_bytes(at(name + ".csv"), "p,q,r\n1,2," + name + "\n3,1," + name + "\n9,8,b\n7,9,b\n");
  ASSERT_EQ(cagtp({"inspect", name + ".csv"}), 0) << said();
  expect_escaped(read_bytes(aside("out")));
  ASSERT_EQ(cagtp(run("kmeans", {"--input", name + ".csv", "--set", "label=r"})), 0);
  expect_escaped(said());
  EXPECT_EQ(cagtp({"inspect", name + ".mat"}), 2);
  expect_escaped(said());
  EXPECT_EQ(cagtp({"inspect", "birds.csv", name}), 2);
  expect_escaped(said());
  EXPECT_EQ(printable("µ × 语\t\n\r\x7f\xff\xe8\xaf"), "µ × 语\t\n\\x0d\\x7f\\xff\\xe8\\xaf");
}

}  // namespace
}  // namespace cagtp::test
