#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/rig.hpp"

namespace cagtp::test {

using Entries = std::map<std::pair<std::uint32_t, std::uint32_t>, double>;  // by row and column

inline Dataset matrix_of(std::size_t rows, std::size_t columns, const Entries& entries) {
  data::Matrix matrix{"a.mtx", rows, columns, std::vector<std::uint32_t>(rows + 1)};
  for (const auto& [place, value] : entries) {
    ++matrix.row_starts[place.first + 1];
    matrix.column_of.push_back(place.second);
    matrix.values.push_back(value);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    matrix.row_starts[row + 1] += matrix.row_starts[row];
  }
  return {.matrix = matrix};
}

inline nlohmann::json expected_values(const std::filesystem::path& folder) {
  return nlohmann::json::parse(read_bytes(folder / "expected.json"));
}

struct PublicMatrix {
  std::string name;
  nlohmann::json facts;
  Dataset dataset;
};

/// All but the complex ones.
inline std::vector<PublicMatrix> public_matrices(const std::filesystem::path& folder) {
  std::vector<PublicMatrix> found;
  const auto matrices = expected_values(folder).at("matrices");
  for (const auto& [name, facts] : matrices.items()) {
    if (facts.at("field") != "complex") {
      found.push_back({name, facts, {.matrix = data::read_matrix(folder / name)}});
    }
  }
  EXPECT_FALSE(found.empty());
  return found;
}

/// For `refuses`.
inline auto opening(const std::string& experiment, const std::string& device, const Values& values,
                    const std::optional<Dataset>& dataset = {}) {
  return [=] { const Rig rig{experiment, device, values, dataset}; };
}

/// Our task bodies and the library's.
inline const std::vector<std::string> both_bodies{"device-queue", "library"};

}  // namespace cagtp::test
