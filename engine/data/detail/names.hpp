#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// When two names, of columns or of classes, are the same.
namespace cagtp::data::detail {

/// In Unicode's composed form. Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text);

/// "1" for +1, 01, 1.0 and 1.000e+00. Nothing for a fraction, or for a code such as 1E2.
std::optional<std::string> whole_number(std::string_view text);

/// Whether the text is like 1,4: the several labels of one sample.
bool is_label_list(std::string_view text);

/// For each wanted name, its place among `names`. Each place is given once, and a name that is
/// spelled alike goes before one that differs in letter case or spaces.
std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> wanted,
                                                    std::span<const std::string> names);

/// Whether two headers can be matched by name. The numbers that pandas gives to columns without a
/// name mean something only beside other such numbers.
bool are_comparable(std::span<const std::string> first, std::span<const std::string> second);

}  // namespace cagtp::data::detail
