#include "engine/data/detail/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {

std::string key_of(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

std::vector<std::string> words_of_list(std::string_view list) {
  std::string spaced{list};
  std::ranges::replace_if(
      spaced, [](char c) { return std::string_view{"{}[],\n"}.find(c) != std::string_view::npos; },
      ' ');
  std::vector<std::string_view> words;
  split(spaced, words);
  return {words.begin(), words.end()};
}

void Attributes::add(Attribute attribute) {
  if (!attribute.text.empty() || !attribute.numbers.empty()) {
    std::string key = key_of(attribute.name);
    by_key_.emplace(std::move(key), std::move(attribute));
  }
}

void Attributes::add(std::string_view name, std::string_view text) {
  Attribute attribute{std::string{name}, std::string{trim(text)}};
  for (const std::string& word : words_of_list(text)) {
    attribute.numbers.push_back(parse_real(word).value_or(NAN));
  }
  add(std::move(attribute));
}

void Attributes::add(std::string_view name, std::vector<double> numbers) {
  add({.name = std::string{name}, .numbers = std::move(numbers)});
}

void Attributes::add(const Attributes& others) {
  by_key_.insert(others.by_key_.begin(), others.by_key_.end());
}

const Attribute* Attributes::find(Names names) const {
  for (const std::string_view name : names) {
    if (const auto found = by_key_.find(key_of(name)); found != by_key_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

std::string Attributes::text(Names names) const {
  const Attribute* found = find(names);
  return found != nullptr ? found->text : "";
}

std::vector<double> Attributes::numbers(Names names) const {
  const Attribute* found = find(names);
  return found != nullptr ? found->numbers : std::vector<double>{};
}

std::optional<double> Attributes::number(Names names) const {
  const std::vector<double> all = numbers(names);
  return all.size() == 1 && std::isfinite(all[0]) ? std::optional{all[0]} : std::nullopt;
}

}  // namespace cagtp::data::detail
