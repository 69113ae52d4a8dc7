#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace cagtp::trace::detail {

/// The members of a JSON object as text, so that no time passes through a double.
class Members {
 public:
  struct Member {
    std::string_view key;
    std::string_view text;  // a string's content; the JSON of anything else
    bool quoted = false;
    std::string_view number;  // as it is written, where `text` has lost a final ".0"
  };

  /// Empty if there is none.
  [[nodiscard]] Member find(std::string_view key) const {
    for (const Member& member : all) {
      if (member.key == key) {
        return member;
      }
    }
    return {};
  }

  [[nodiscard]] std::string_view text(std::string_view key) const { return find(key).text; }

  std::vector<Member> all;
};

/// Parses one event at a time. Its members are valid until the next.
class ObjectParser {
 public:
  ObjectParser();
  ObjectParser(const ObjectParser&) = delete;
  ObjectParser& operator=(const ObjectParser&) = delete;
  ~ObjectParser();

  /// Returns whether it is JSON. Nulls are left out.
  bool parse(std::string_view json);

  Members members;
  Members args;
  bool mended = false;  // it is JSON only once missing values and bare words are put right

 private:
  bool parse_exactly(std::string_view json);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cagtp::trace::detail
