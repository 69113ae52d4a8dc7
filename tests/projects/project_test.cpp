#include "engine/datasets/project/project.hpp"

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "engine/base/errors.hpp"
#include "engine/datasets/project/label_editor.hpp"
#include "tests/support/files.hpp"

namespace cagtp::project {
namespace {

namespace fs = std::filesystem;

class Projects : public testing::Test {
 protected:
  Projects() {
    fs::create_directories(home / "data");
    test::write_bytes(home / "data/scene.tif", "");
    Project project{folder, {{.experiment = "classify", .input = home / "data/scene.tif"}}};
    project.finish_run({.number = project.begin_run(),
                        .settings = {.experiment = "classify", .parameters = {{"c", "3"}}},
                        .metrics = {{"accuracy", 0.5}, {"kappa", NAN}}});
    test::write_bytes(project.folder_of(1) / labels_file, "");
  }

  test::TemporaryFolder temporary;
  fs::path root = fs::canonical(temporary.path());
  fs::path home = root / "home";
  fs::path folder = home / "site.cagtp-project";
};

TEST_F(Projects, MoveWithTheirDataOrWithoutIt) {
  fs::rename(home, root / "there");
  const trace::Settings repeat = repeat_of(root / "there/site.cagtp-project/runs/1/");
  EXPECT_EQ(repeat.input, root / "there/data/scene.tif");
  EXPECT_EQ(repeat.labels, root / "there/site.cagtp-project/runs/1" / labels_file);
  EXPECT_EQ(repeat.parameters.at("c"), "3");
  fs::rename(root / "there", home);
  fs::rename(folder, root / "alone");
  EXPECT_EQ(read_state(root / "alone").settings.input, home / "data/scene.tif");
}

TEST_F(Projects, ACopyHasTheRunsAndReplacesNothing) {
  const Project project{folder};
  project.copy_to(root / "copy");
  EXPECT_EQ(Project{root / "copy"}.runs().at(0).metrics.at("accuracy"), 0.5);
  EXPECT_THROW(project.copy_to(home / "data"), InputError);
  EXPECT_THROW(project.copy_to(folder / "runs/copy"), InputError);
}

TEST_F(Projects, OpenOnceAtATime) {
  const Project first{folder};
  EXPECT_THROW(Project{folder}, InputError);
}

TEST_F(Projects, ADamagedRunIsNamedAndLeftAndALaterVersionRefused) {
  test::write_bytes(folder / "runs/1/run.json", R"({"format": "cagtp-run", "version": 1)");
  {
    Project project{folder};
    EXPECT_TRUE(project.runs().empty());
    EXPECT_NE(project.problems().at(0).find("run.json is damaged"), std::string::npos);
    EXPECT_EQ(project.begin_run(), 2);
  }
  test::write_bytes(folder / "project.json", R"({"format": "cagtp-project", "version": 2})");
  EXPECT_THROW(Project{folder}, InputError);
}

const data::Scene strokes_scene{.rows = 256, .columns = 256, .bands = 1};

struct Reached {
  std::atomic<std::uint64_t> strokes;  // that were begun
  std::atomic<std::size_t> runs;       // that were finished
};

/// Does what the window does, until it is killed. Stroke n labels the nth pixel.
[[noreturn]] void work_on(const fs::path& folder, Reached& reached) {
  Project project{folder};
  LabelEditor editor{data::read_class_layers(folder / labels_file, strokes_scene)};
  while (true) {
    const std::uint64_t n = editor.pixels_of(1);
    reached.strokes = n + 1;
    const std::uint64_t row = n / 256;
    const Point at{static_cast<double>(n % 256) + 0.5, static_cast<double>(row) + 0.5};
    editor.brush(at, at, 0.1, {1});
    editor.end_step();
    data::write_class_layers(folder / labels_file, editor.labels());
    State state = project.state();
    state.settings.parameters["seed"] = std::to_string(n);
    project.set_state(state);
    if (n % 3 == 0) {
      const int number = project.begin_run();
      data::write_class_layers(project.folder_of(number) / map_file, editor.labels());
      project.finish_run({.number = number});
      reached.runs = project.runs().size();
    }
  }
}

TEST_F(Projects, TwoHundredKillsLoseAtMostTheLastStroke) {
  fs::remove_all(folder / "runs");
  data::write_class_layers(folder / labels_file, editable_labels({strokes_scene}));
  auto* reached = new (::mmap(nullptr, sizeof(Reached), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Reached{};
  std::mt19937 random{22};
  int lost = 0;
  for (int kill = 0; kill < 200; ++kill) {
    reached->strokes = 0;
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      work_on(folder, *reached);
    }
    // One whole stroke tells how long they take on this disk.
    std::array<std::chrono::steady_clock::time_point, 2> began;
    for (std::uint64_t seen = 0; auto& time : began) {
      while (reached->strokes == seen) {
        ASSERT_EQ(::waitpid(child, nullptr, WNOHANG), 0);
        std::this_thread::sleep_for(std::chrono::microseconds{100});
      }
      seen = reached->strokes;
      time = std::chrono::steady_clock::now();
    }
    std::this_thread::sleep_for((began[1] - began[0]) * (random() % 200) / 100);
    ::kill(child, SIGKILL);
    ASSERT_EQ(::waitpid(child, nullptr, 0), child);

    const Project project{folder};
    ASSERT_TRUE(project.problems().empty());
    ASSERT_GE(project.runs().size(), reached->runs);
    if (!project.runs().empty()) {
      data::read_class_layers(project.folder_of(project.runs().back().number) / map_file,
                              strokes_scene);
    }
    const LabelEditor editor{data::read_class_layers(folder / labels_file, strokes_scene)};
    ASSERT_LE(reached->strokes - editor.pixels_of(1), 1);
    lost += editor.pixels_of(1) < reached->strokes ? 1 : 0;
    for (const auto& entry : fs::directory_iterator{folder}) {
      ASSERT_NE(entry.path().extension(), ".part");
    }
  }
  EXPECT_GT(lost, 0) << "No kill came while a stroke was being saved.";
  EXPECT_GT(reached->runs, 0);
  ::munmap(reached, sizeof(Reached));
}

}  // namespace
}  // namespace cagtp::project
