#include "engine/trace/detail/columns.hpp"

#include <bit>
#include <cstdint>
#include <type_traits>

#include "engine/base/units.hpp"
#include "engine/trace/detail/bytes.hpp"

namespace cagtp::trace::detail {
namespace {

/// A column holds a member, or its distance from a member that comes earlier in the table.
/// All arithmetic wraps, so every value survives.
template <auto Member, auto Origin = nullptr>
struct Column {
  static std::uint64_t origin(const auto& row) {
    if constexpr (std::is_null_pointer_v<decltype(Origin)>) {
      return 0;
    } else {
      return static_cast<std::uint64_t>(row.*Origin);
    }
  }
  static std::uint64_t get(const auto& row) {
    return static_cast<std::uint64_t>(row.*Member) - origin(row);
  }
  static void set(auto& row, std::uint64_t value) {
    row.*Member = static_cast<std::remove_reference_t<decltype(row.*Member)>>(value + origin(row));
  }
};

/// A time that is kept as a NearTime, and stored whole. Its origin's column comes first.
template <auto Member, auto Origin>
struct NearColumn {
  static std::uint64_t get(const auto& row) {
    return static_cast<std::uint64_t>((row.*Member).from(row.*Origin));
  }
  static void set(auto& row, std::uint64_t value) {
    row.*Member = {static_cast<Time>(value), row.*Origin};
  }
};

/// The one column of a table of plain numbers.
struct Number {
  static std::uint64_t get(std::uint32_t row) { return row; }
  static void set(std::uint32_t& row, std::uint64_t value) {
    row = static_cast<std::uint32_t>(value);
  }
};

/// Small differences of either sign become small numbers.
std::uint64_t zigzag(std::uint64_t value) { return (value << 1) ^ (0 - (value >> 63)); }
std::uint64_t unzigzag(std::uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

void put_planes(std::string& out, std::span<const std::uint64_t> values, std::uint64_t bits_used) {
  const auto planes = static_cast<std::uint8_t>((std::bit_width(bits_used) + 7) / 8);
  put(out, planes);
  const std::size_t start = out.size();
  out.resize(start + planes * values.size());
  char* next = out.data() + start;
  for (int plane = 0; plane < planes; ++plane) {
    for (const std::uint64_t value : values) {
      *next++ = static_cast<char>(value >> (8 * plane));
    }
  }
}

void take_planes(std::string_view& in, std::span<std::uint64_t> values) {
  const auto planes = take<std::uint8_t>(in);
  if (planes > sizeof(std::uint64_t)) {
    damaged("a column is wider than 64 bits");
  }
  for (int plane = 0; plane < planes; ++plane) {
    const std::string_view bytes = take_bytes(in, values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * plane);
    }
  }
}

template <class Column, class Row>
void put_column(std::string& out, std::span<const Row> rows, std::span<std::uint64_t> scratch) {
  std::uint64_t previous = rows.empty() ? 0 : Column::get(rows.front());
  put(out, previous);
  std::uint64_t bits_used = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint64_t value = Column::get(rows[i]);
    scratch[i] = zigzag(value - previous);
    bits_used |= scratch[i];
    previous = value;
  }
  put_planes(out, scratch, bits_used);
}

/// `scratch` is all zeros, before and after.
template <class Column, class Row>
void take_column(std::string_view& in, std::span<Row> rows, std::span<std::uint64_t> scratch) {
  auto value = take<std::uint64_t>(in);
  take_planes(in, scratch);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    value += unzigzag(scratch[i]);
    scratch[i] = 0;
    Column::set(rows[i], value);
  }
}

template <class... Columns>
struct Layout {
  template <class Row>
  static void write(std::string& out, std::span<const Row> rows) {
    std::vector<std::uint64_t> scratch(rows.size());
    (put_column<Columns>(out, rows, scratch), ...);
  }

  /// Columns that a table lacks keep their defaults, and extra ones are ignored.
  template <class Row>
  static void read(std::string_view& in, std::span<Row> rows) {
    std::vector<std::uint64_t> scratch(rows.size());
    ((in.empty() ? void() : take_column<Columns>(in, rows, scratch)), ...);
  }
};

// The order is part of the format: a new column goes last.
template <class Row>
struct ColumnTable;

template <>
struct ColumnTable<TaskRecord>
    : Layout<Column<&TaskRecord::id>, Column<&TaskRecord::submitted>, Column<&TaskRecord::started>,
             Column<&TaskRecord::ended, &TaskRecord::started>,
             NearColumn<&TaskRecord::collection, &TaskRecord::ended>, Column<&TaskRecord::worker>,
             Column<&TaskRecord::sm>, Column<&TaskRecord::kind>, Column<&TaskRecord::device>,
             Column<&TaskRecord::slot>, Column<&TaskRecord::flags>,
             NearColumn<&TaskRecord::filling, &TaskRecord::started>> {};

template <>
struct ColumnTable<Span>
    : Layout<Column<&Span::started>, Column<&Span::ended, &Span::started>, Column<&Span::bytes>,
             Column<&Span::name>, Column<&Span::correlation>, Column<&Span::lane>,
             Column<&Span::category>, Column<&Span::device>, Column<&Span::process>,
             Column<&Span::arguments>> {};

template <>
struct ColumnTable<WorkerLoad>
    : Layout<Column<&WorkerLoad::busy>, Column<&WorkerLoad::tasks>, Column<&WorkerLoad::worker>,
             Column<&WorkerLoad::sm>, Column<&WorkerLoad::device>, Column<&WorkerLoad::kind>,
             Column<&WorkerLoad::running_kind>, Column<&WorkerLoad::running_since>> {};

template <>
struct ColumnTable<Link> : Layout<Column<&Link::first>, Column<&Link::after>, Column<&Link::count>,
                                  Column<&Link::after_count>> {};

template <>
struct ColumnTable<SampleRow> : Layout<Column<&SampleRow::time>, Column<&SampleRow::bits>> {};

template <>
struct ColumnTable<std::uint32_t> : Layout<Number> {};

void check_rows(std::size_t rows) {
  if (rows > max_table_rows) {
    throw InputError("An event holds " + units::count(rows) + " records, and the limit is " +
                     units::count(max_table_rows) + ". Split it into smaller events.");
  }
}

}  // namespace

template <class Row>
void put_table(std::string& out, std::span<const Row> rows) {
  check_rows(rows.size());
  put(out, static_cast<std::uint32_t>(rows.size()));
  ColumnTable<Row>::write(out, rows);
}

template <class Row>
std::vector<Row> take_table(std::string_view& in) {
  const auto count = take<std::uint32_t>(in);
  check_rows(count);
  std::vector<Row> rows(count);
  ColumnTable<Row>::read(in, std::span{rows});
  return rows;
}

template void put_table(std::string&, std::span<const TaskRecord>);
template void put_table(std::string&, std::span<const Span>);
template void put_table(std::string&, std::span<const WorkerLoad>);
template void put_table(std::string&, std::span<const std::uint32_t>);
template std::vector<std::uint32_t> take_table(std::string_view&);
template void put_table(std::string&, std::span<const Link>);
template std::vector<Link> take_table(std::string_view&);
template void put_table(std::string&, std::span<const SampleRow>);
template std::vector<SampleRow> take_table(std::string_view&);
template std::vector<TaskRecord> take_table(std::string_view&);
template std::vector<Span> take_table(std::string_view&);
template std::vector<WorkerLoad> take_table(std::string_view&);

}  // namespace cagtp::trace::detail
