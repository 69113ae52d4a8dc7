#include <random>

#include <sys/resource.h>

#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/data/table.hpp"
#include "engine/trace/detail/payload.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

std::string mutate(std::string bytes, std::mt19937& random) {
  constexpr std::string_view meaningful = "\n\r\t ,;:.\"#%-+e019{}[]()\xFF";
  for (auto changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
    const std::size_t at = random() % bytes.size();
    const std::size_t length = 1 + random() % 8;
    switch (random() % 5) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes.insert(at, 1, meaningful[random() % meaningful.size()]);
        break;
      case 2:
        bytes.insert(at, bytes.substr(random() % bytes.size(), length));
        break;
      case 3:
        bytes.erase(at, length);
        break;
      default:
        bytes.resize(at);
    }
  }
  return bytes;
}

TEST(Faults, MutatedInputIsReadConsistentlyOrRefused) {
  std::mt19937 random{1};
  for (const Parser& parser : parsers()) {
    for (const std::string& seed : parser.seeds) {
      EXPECT_NO_THROW(parser.parse(seed)) << parser.name << ": " << seed;
    }
    for (std::size_t round = 0; round < 500; ++round) {
      const std::string bytes = mutate(parser.seeds[round % parser.seeds.size()], random);
      try {
        parser.parse(bytes);
      } catch (const InputError& error) {
        EXPECT_TRUE(std::string_view{error.what()}.ends_with('.')) << error.what();
      } catch (const std::exception& error) {
        ADD_FAILURE() << parser.name << ": " << error.what() << testing::PrintToString(bytes);
      }
    }
  }
}

/// Each refusal must name the claim, which running out of memory would not.
void refuse_claims_under_a_cap() {
  const rlimit cap{192 << 20, 192 << 20};
  setrlimit(RLIMIT_DATA, &cap);
  const TemporaryFolder folder;
  const auto file = [&](const char* name, const std::string& bytes) {
    write_bytes(folder.path() / name, bytes);
    return folder.path() / name;
  };
  const auto repeat = [](const std::string& text, int times) {
    std::string all;
    while (times-- > 0) {
      all += text;
    }
    return all;
  };
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (16000, 16000)}";
  const auto npy = file(
      "a.npy", std::string{"\x93NUMPY\1\0", 8} + static_cast<char>(header.size()) + '\0' + header);
  EXPECT_TRUE(refuses([&] { data::read_scene(npy); }, {"describes 2,048,000,000"}));
  EXPECT_TRUE(refuses([&] { data::read_table(npy); }, {"describes 2,048,000,000"}));
  EXPECT_TRUE(refuses([&] { data::read_matrix(npy); }, {"describes 2,048,000,000"}));
  const auto matrix = file("a.mtx",
                           "%%MatrixMarket matrix coordinate real general\n"
                           "100000000 100000000 500000000\n1 1 1\n");
  EXPECT_TRUE(refuses([&] { data::read_matrix(matrix); }, {"promises 500,000,000"}));
  EXPECT_TRUE(
      refuses([&] { data::read_table(file("a", repeat("1 1000000:1\n", 200))); }, {"zeros"}));
  EXPECT_TRUE(
      refuses([&] { data::read_table(file("b", std::string(3 << 20, '7'))); }, {"on line 1"}));
  EXPECT_TRUE(
      refuses([&] { data::read_table(file("c", repeat(std::string(1'000'000, ',') + "1\n", 12))); },
              {"cells"}));

  const std::string json = R"({"experiments":[)" + repeat("{},", 2'000'000) + "{}]}";
  const auto size = static_cast<std::uint32_t>(json.size());
  const std::string payload = std::string(reinterpret_cast<const char*>(&size), 4) + json;
  EXPECT_TRUE(refuses([&] { trace::detail::from_payload(1, payload); }, {"lists and objects"}));
}

TEST(FaultsDeathTest, ClaimsPastALimitOrTheFileAreRefusedInLittleMemory) {
  EXPECT_EXIT((refuse_claims_under_a_cap(), std::exit(HasFailure() ? 1 : 0)),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cagtp::test
