#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cagtp::data::detail {

/// Letters in lower case and digits, so that `Data_Ignore_Value` is `data ignore value`.
std::string key_of(std::string_view name);

struct Attribute {
  std::string name;  // as the file spells it
  std::string text;
  std::vector<double> numbers;  // NaN for a word of the text that is none
  bool floating = false;        // stored in a floating-point type
};

/// What a file says about itself, an array or a band, whatever its format.
class Attributes {
 public:
  /// Names of one thing, the preferred first. Case, spaces and underscores do not matter.
  using Names = std::initializer_list<std::string_view>;

  /// What was added first stays. An empty value is none.
  void add(Attribute attribute);
  void add(std::string_view name, std::string_view text);
  void add(std::string_view name, std::vector<double> numbers);
  void add(const Attributes& others);

  /// Null if there is none.
  [[nodiscard]] const Attribute* find(Names names) const;
  [[nodiscard]] std::string text(Names names) const;
  [[nodiscard]] std::vector<double> numbers(Names names) const;
  /// Nothing unless it is one finite number.
  [[nodiscard]] std::optional<double> number(Names names) const;

 private:
  std::map<std::string, Attribute> by_key_;
};

/// The words of "{1, 0, 1}" or "rows, columns".
std::vector<std::string> words_of_list(std::string_view list);

}  // namespace cagtp::data::detail
