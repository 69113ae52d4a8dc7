#pragma once

#include <string>

#include <gtest/gtest.h>

#include "engine/runtime/device.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::test {

/// Runs on the CPU and, if there is one, on a GPU.
class SvmOnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cpu:2" && gpus().empty()) {
      GTEST_SKIP() << no_gpu_reason();
    }
  }
};

inline const auto svm_devices = testing::Values("cpu:2", "cuda:0");
inline std::string svm_device_name(const testing::TestParamInfo<std::string>& info) {
  return info.param.substr(0, info.param.find(':'));
}

}  // namespace cagtp::test
