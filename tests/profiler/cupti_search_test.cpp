#include <gtest/gtest.h>

#include "engine/trace/cupti/library.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

using trace::detail::cupti_candidates;
using Paths = std::vector<std::filesystem::path>;

TEST(CuptiSearch, TheCopyThatAProgramHasLoadedIsTheOnlyOneTried) {
  EXPECT_EQ(
      cupti_candidates({.loaded = {"/a/libm.so.6", "/wheel/libcupti-1f2e.so.12"}, .driver = 13}),
      Paths{"/wheel/libcupti-1f2e.so.12"});
}

TEST(CuptiSearch, EveryMajorVersionThatTheDriverSupportsIsTriedNewestFirst) {
  const TemporaryFolder folder;
  const auto older = folder.path() / "nvidia/cuda_cupti/lib/libcupti.so.12";
  create_directories(older.parent_path());
  write_bytes(older, "");
  const Paths loaded{folder.path() / "nvidia/cuda_runtime/lib/libcudart.so.12"};
  EXPECT_EQ(cupti_candidates({.loaded = loaded, .driver = 13}),
            (Paths{"libcupti.so.13", older, "libcupti.so.12"}));
  EXPECT_EQ(cupti_candidates({.loaded = loaded, .driver = 12}), (Paths{older, "libcupti.so.12"}));
  EXPECT_EQ(cupti_candidates({.loaded = loaded, .driver = 11}), Paths{});
}

}  // namespace
}  // namespace cagtp::test
