#include <array>

#include <sys/wait.h>
#include <unistd.h>

#include "engine/experiments/registry.hpp"
#include "engine/service/commands.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "engine/trace/stream.hpp"
#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

/// `serve_command` in a child of this program, so that a sanitizer sees its threads too.
class ServeDeathTest : public testing::Test {
 protected:
  void start(const Registry& registry) {
    std::array<int, 2> requests{};
    std::array<int, 2> events{};
    ASSERT_EQ(pipe(requests.data()) | pipe(events.data()), 0);
    std::fflush(nullptr);
    child_ = fork();
    if (child_ == 0) {
      dup2(requests[0], STDIN_FILENO);
      dup2(events[1], STDOUT_FILENO);
      close(requests[1]);
      std::_Exit(service::serve_command(registry));
    }
    close(requests[0]);
    close(events[1]);
    to_ = requests[1];
    from_ = events[0];
  }

  void request(const trace::Request& request) const {
    const std::string line = trace::encode_request(request);
    ASSERT_EQ(write(to_, line.data(), line.size()), std::ssize(line));
  }

  /// Throws if the child ends first.
  template <class Wanted>
  Wanted next() {
    while (true) {
      while (const auto event = decoder_.next()) {
        if (const auto* wanted = std::get_if<Wanted>(&*event)) {
          return *wanted;
        }
      }
      std::array<char, 4096> bytes{};
      const ssize_t count = read(from_, bytes.data(), bytes.size());
      if (count <= 0) {
        throw std::runtime_error{"The server has ended."};
      }
      decoder_.feed({bytes.data(), static_cast<std::size_t>(count)});
    }
  }

  /// Its wait status, once its input is closed.
  [[nodiscard]] int finish() const {
    close(to_);
    for (std::array<char, 4096> rest{}; read(from_, rest.data(), rest.size()) > 0;) {
    }
    close(from_);
    int status = -1;
    waitpid(child_, &status, 0);
    return status;
  }

 private:
  pid_t child_ = 0;
  int to_ = -1;
  int from_ = -1;
  trace::Decoder decoder_;
};

TEST_F(ServeDeathTest, ALoopIsChangedAndStoppedThroughThePipes) {
  start(experiments::built_in());
  trace::Settings settings{
      .experiment = "chain", .device = "cpu:2", .against = "grid", .parameters = {{"tasks", "20"}}};
  request({1, trace::Request::Verb::loop, settings});
  EXPECT_EQ(next<trace::Comparison>().pool, "queue");
  settings.mode = "direct";
  request({2, trace::Request::Verb::set, settings});
  while (next<trace::Comparison>().pool != "direct") {
  }
  request({3, trace::Request::Verb::stop});
  trace::Done done;
  while ((done = next<trace::Done>()).request != 1) {
  }
  EXPECT_EQ(done.status, trace::Done::Status::stopped);
  EXPECT_EQ(finish(), 0);
}

TEST_F(ServeDeathTest, OnlyTheExperimentsOfItsRegistryAndTheirDevicesAreOffered) {
  Experiment renamed = experiments::built_in().find("chain");
  renamed.info.name = "mine";
  std::erase_if(renamed.info.parameters, [](const ParameterInfo& info) { return info.pool; });
  start(Registry{{renamed}});
  request({1, trace::Request::Verb::describe});
  const auto catalog = next<trace::Catalog>();
  ASSERT_EQ(catalog.experiments.size(), 1);
  EXPECT_EQ(catalog.experiments[0].name, "mine");
  EXPECT_EQ(catalog.devices.back().id, "cpu");
  request({2,
           trace::Request::Verb::run,
           {.experiment = "mine", .device = "cpu:2", .parameters = {{"tasks", "20"}}}});
  EXPECT_TRUE(next<trace::Comparison>().modes.at(0).verified);
  EXPECT_EQ(finish(), 0);
}

}  // namespace
}  // namespace cagtp::test
