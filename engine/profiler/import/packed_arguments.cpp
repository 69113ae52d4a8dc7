#include "engine/profiler/import/packed_arguments.hpp"

#include <algorithm>
#include <bit>

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace cagtp::trace::detail {

void PackedArguments::put(std::string_view name, Type type, std::uint64_t value) {
  const std::uint64_t head = std::uint64_t{texts_.number(name)} << 2U | static_cast<unsigned>(type);
  protozero::add_varint_to_buffer(&open_, head);
  protozero::add_varint_to_buffer(&open_, value);
}

void PackedArguments::add(std::string_view name, std::int64_t integer) {
  put(name, Type::integer, protozero::encode_zigzag64(integer));
}

void PackedArguments::add(std::string_view name, double real) {
  put(name, Type::real, std::bit_cast<std::uint64_t>(real));
}

void PackedArguments::add(std::string_view name, std::string_view text) {
  put(name, Type::text, texts_.number(text));
}

std::uint32_t PackedArguments::finish() {
  const std::uint32_t list = open_.empty() ? 0 : 1 + lists_.number(open_);
  open_.clear();
  return list;
}

std::uint32_t PackedArguments::number(const Arguments& arguments) {
  for (const Argument& argument : arguments) {
    std::visit([&](const auto& value) { add(argument.name, value); }, argument.value);
  }
  return finish();
}

std::uint32_t PackedArguments::joined(std::uint32_t first, std::uint32_t second) {
  if (first == 0 || second == 0 || first == second) {
    return first != 0 ? first : second;
  }
  return 1 + lists_.number(lists_[first - 1] + lists_[second - 1]);
}

Arguments PackedArguments::operator[](std::uint32_t number) const {
  Arguments arguments;
  if (number == 0) {
    return arguments;
  }
  const std::string& list = lists_[number - 1];
  const char* const end = list.data() + list.size();
  // The last byte of a varint is the one without its top bit.
  arguments.reserve(static_cast<std::size_t>(
      std::ranges::count_if(list, [](unsigned char byte) { return byte < 0x80; }) / 2));
  for (const char* at = list.data(); at != end;) {
    const std::uint64_t head = protozero::decode_varint(&at, end);
    const std::uint64_t value = protozero::decode_varint(&at, end);
    Argument& argument = arguments.emplace_back();
    argument.name = texts_[static_cast<std::uint32_t>(head >> 2U)];
    switch (static_cast<Type>(head & 3U)) {
      case Type::integer:
        argument.value = protozero::decode_zigzag64(value);
        break;
      case Type::real:
        argument.value = std::bit_cast<double>(value);
        break;
      case Type::text:
        argument.value = texts_[static_cast<std::uint32_t>(value)];
    }
  }
  return arguments;
}

}  // namespace cagtp::trace::detail
