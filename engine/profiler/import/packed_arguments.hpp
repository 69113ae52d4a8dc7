#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/profiler/detail/names.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Numbers distinct lists of arguments from 1, as Span::arguments does, at about ten bytes per
/// argument. PyTorch gives every event an id, so nearly every list of its traces is distinct.
class PackedArguments {
 public:
  /// These add to a list, which `finish` numbers.
  void add(std::string_view name, std::int64_t integer);
  void add(std::string_view name, double real);
  void add(std::string_view name, std::string_view text);
  std::uint32_t finish();

  std::uint32_t number(const Arguments& arguments);
  /// The list that holds both.
  std::uint32_t joined(std::uint32_t first, std::uint32_t second);

  [[nodiscard]] Arguments operator[](std::uint32_t number) const;

 private:
  enum class Type : std::uint8_t { integer, real, text };
  void put(std::string_view name, Type type, std::uint64_t value);

  Names texts_;
  Names lists_;
  std::string open_;
};

}  // namespace cagtp::trace::detail
