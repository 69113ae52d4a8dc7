#include <complex>
#include <fstream>
#include <numbers>
#include <random>

#include <fmt/core.h>

#include "engine/data/signals.hpp"
#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

class Irregular : public OnEachDevice {
 protected:
  std::string put(const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories(at(name).parent_path());
    std::ofstream{at(name), std::ios::binary} << bytes;
    return at(name);
  }
  [[nodiscard]] std::filesystem::path at(const std::string& name) const {
    return folder_.path() / name;
  }

  /// The rows of the CSV file.
  std::string matches(const std::string& input, const std::string& patterns, Values more = {}) {
    more.insert({{"input", input}, {"patterns", put("patterns", patterns)}});
    Rig rig{"match", GetParam(), more};
    const double count = rig.run().at("matches");
    rig.trial.save(at("found.csv"));
    const std::string rows = read_bytes(at("found.csv"));
    EXPECT_EQ(count, std::ranges::count(rows, '\n') - 1);
    return rows.substr(rows.find('\n') + 1);
  }

 private:
  TemporaryFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(On, Irregular, both_devices, named_by_device);

TEST_P(Irregular, QuadratureGivesTheTabulatedIntegral) {
  // sin 1 - Ci(1), less 1e-6 cos 1000 and 2e-9 sin 1000.
  Rig rig{"quadrature", GetParam(), {{"from", "1e-3"}}};
  EXPECT_NEAR(rig.run("grid").at("integral"), 0.8414709848 - 0.3374039229 - 5.640e-7, 1e-9);
}

TEST_P(Irregular, TransformsAgreeWithTheDefinitionAtAnyLength) {
  std::mt19937 random{1};
  std::uniform_real_distribution<float> draw{-1, 1};
  for (const auto& [rows, length] : std::vector<std::pair<std::size_t, std::size_t>>{{0, 8},
                                                                                     {3, 0},
                                                                                     {1, 1},
                                                                                     {4097, 1},
                                                                                     {3, 2},
                                                                                     {5, 8},
                                                                                     {257, 16},
                                                                                     {129, 32},
                                                                                     {3, 512},
                                                                                     {2, 4096},
                                                                                     {2, 8192},
                                                                                     {5, 1000},
                                                                                     {41, 101}}) {
    SCOPED_TRACE(length);
    data::Signals signals{{rows, length}, std::vector<std::complex<float>>(rows * length)};
    std::ranges::generate(signals.values, [&] { return std::complex{draw(random), draw(random)}; });
    data::write_signals(at("in.npy"), signals);
    Rig rig{"fft", GetParam(), {{"input", at("in.npy")}}};
    rig.run();
    rig.trial.save(at("out.npy"));
    const data::Signals spectra = data::read_signals(at("out.npy"));
    ASSERT_EQ(spectra.shape, signals.shape);
    for (std::size_t k = 0; rows > 0 && k < length; k += length / 9 + 1) {
      std::complex<double> sum;
      for (std::size_t n = 0; n < length; ++n) {
        sum += std::complex<double>{signals.values[(rows - 1) * length + n]} *
               std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k * n) /
                                   static_cast<double>(length));
      }
      EXPECT_LT(std::abs(sum - std::complex<double>{spectra.values[(rows - 1) * length + k]}),
                1e-3);
    }
  }
}

TEST_P(Irregular, SignalsThatCannotBeTransformedAreRefused) {
  const auto run = [&] { Rig{"fft", GetParam(), {{"input", at("in.npy")}}}.run(); };
  data::write_signals(at("in.npy"), {{2, 2}, {1, 2, 3, {0, NAN}}});
  EXPECT_TRUE(refuses(run, {"nan at place 1 of row 1"}));
  data::write_signals(at("in.npy"), {{8209}, std::vector<std::complex<float>>(8209)});
  EXPECT_TRUE(refuses(run, {"prime factor above 8192"}));
}

TEST_P(Irregular, EveryOverlappingMatchIsFoundWhereverTheChunksEnd) {
  std::mt19937 random{2};
  std::string text(700, 'a');
  std::ranges::generate(text, [&] { return "aab"[random() % 3]; });
  const std::vector<std::string> patterns{"a", "aa", "aba", "b", "baab", text.substr(300, 90)};
  std::string list;
  std::string expected;
  for (const std::string& pattern : patterns) {
    list += pattern + '\n';
  }
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    for (std::size_t line = 1; line <= patterns.size(); ++line) {
      if (text.substr(offset).starts_with(patterns[line - 1])) {
        expected += fmt::format("t,{},{},{}\n", offset, patterns[line - 1], line);
      }
    }
  }
  for (const char* chunk : {"1", "7", "350", "699", "16384"}) {
    EXPECT_EQ(matches(put("t", text), list, {{"chunk", chunk}}), expected) << chunk;
  }
}

TEST_P(Irregular, TextsAndListsOfNoneOrOneByteAreSearched) {
  EXPECT_EQ(matches(put("t", ""), "a"), "");
  EXPECT_EQ(matches(put("t", "a"), ""), "");
  EXPECT_EQ(matches(put("t", "a"), "aa\na"), "t,0,a,2\n");
}

TEST_P(Irregular, FastaMatchesCrossLinesButNotRecordsOrFiles) {
  const std::string fasta = ">one ACG\r\nTAC\r\nGAC\r\n>empty\r\n>two\r\nGT\r\n";
  const std::string list =
      "\xEF\xBB\xBF"
      "ACG\r\n\r\nACG\r\n=1\r\n";
  EXPECT_EQ(matches(put("d/a.txt", fasta), list), "one,1,ACG,1\n");
  EXPECT_EQ(matches(at("d/a.txt"), list, {{"format", "text"}}), "a.txt,5,ACG,1\n");
  put("d/b", "> a quoted mail\nx =1 AC");
  put("d/c", "G");
  EXPECT_EQ(matches(at("d"), list), "a.txt:one,1,ACG,1\nb,18,\"'=1\",4\n");
}

}  // namespace
}  // namespace cagtp::test
