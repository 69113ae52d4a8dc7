#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/trace/records.hpp"

/// Records as columns of differences, split into planes of bytes. Neighbouring records are alike,
/// so most planes are zero and left out, and the rest compress well.
namespace cagtp::trace::detail {

inline constexpr std::size_t max_table_rows = std::size_t{1} << 20;

/// A sample of a counter. Its value is stored as its bits, so every one survives.
struct SampleRow {
  Time time = 0;
  std::uint64_t bits = 0;
};

/// `Row` is TaskRecord, Span, WorkerLoad, Link, SampleRow or std::uint32_t.
template <class Row>
void put_table(std::string& out, std::span<const Row> rows);

template <class Row>
std::vector<Row> take_table(std::string_view& in);

}  // namespace cagtp::trace::detail
