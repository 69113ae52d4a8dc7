#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace cagtp::trace::detail {

inline constexpr std::string_view events_list = "traceEvents";

/// Cuts Chrome JSON into the objects of its top-level lists, which are then parsed one by one. So
/// the text is never held whole, and a file that its program left unfinished opens, as the format
/// demands.
class Splitter {
 public:
  static constexpr std::size_t most_object_bytes = std::size_t{64} << 20;
  static constexpr int most_depth = 256;

  /// Takes a list's name, and one of its objects. A file that is one list is `events_list`.
  using Take = std::function<void(std::string_view, std::string_view)>;
  explicit Splitter(Take take) : take_(std::move(take)) {}

  /// Bytes cut anywhere. Throws InputError past a limit.
  void feed(std::string_view bytes);

  [[nodiscard]] bool found_events() const { return found_events_; }
  [[nodiscard]] bool closed() const { return depth_ == 0; }
  /// Bytes of an object that has not ended.
  [[nodiscard]] std::size_t pending() const { return carried_.size(); }

 private:
  const char* skip_string(const char* at, const char* end);
  void open(char bracket);
  /// `object` is what this call brought of the current object, if there is one.
  void close(std::string_view object);
  void carry(std::string_view part);

  Take take_;
  int depth_ = 0;
  int list_depth_ = 0;  // of the top-level list being read; 0 outside one
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_object_ = false;
  bool found_events_ = false;
  std::string key_;      // the beginning of the last string in the outermost object
  std::string carried_;  // the part of the current object that earlier calls brought
};

}  // namespace cagtp::trace::detail
