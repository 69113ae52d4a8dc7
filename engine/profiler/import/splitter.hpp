#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace cagtp::trace::detail {

/// Cuts Chrome JSON into objects, which are then parsed one by one. So the text is never held
/// whole, a file that its program left unfinished opens, as the format demands, and a stray quote
/// or brace costs one event.
class Splitter {
 public:
  static constexpr std::size_t most_object_bytes = std::size_t{64} << 20;
  static constexpr std::size_t most_depth = 256;

  enum class Part : std::uint8_t {
    event,   // of the list of events; empty if it was beyond repair
    header,  // what stands before or after that list, as an object
    loose,   // an outermost object that has no such list, as in JSON Lines
  };
  using Take = std::function<void(Part, std::string_view)>;
  explicit Splitter(Take take) : take_(std::move(take)) {}

  /// Bytes cut anywhere. Throws InputError past a limit.
  void feed(std::string_view bytes);

  [[nodiscard]] bool found_list() const { return found_list_; }
  [[nodiscard]] bool closed() const { return brackets_.empty(); }
  /// Bytes of an event that has not ended.
  [[nodiscard]] std::size_t pending() const { return part_ == Part::header ? 0 : object_.size(); }

 private:
  /// How much of `}, {"`, which stands between two events, the search after a fault has seen.
  enum class Search : std::uint8_t { off, nothing, brace, next_brace };

  const char* read_string(const char* at, const char* end);
  void read_token(const char* at);
  void open(const char* at);
  void close(const char* at);
  void close_list();
  void search(char byte);

  void begin_object(const char* at);
  /// Adds the bytes from `from_` to the current object.
  void keep_until(const char* at);
  void end_object();
  void abandon_object(const char* at);
  [[nodiscard]] bool in_object() const { return brackets_.size() > list_depth_; }

  Take take_;
  std::string brackets_;        // those that are open
  std::size_t list_depth_ = 0;  // of the list of events; 0 outside it
  char last_ = 0;               // the last byte outside a string that was no space
  bool in_string_ = false;
  bool escaped_ = false;
  bool found_list_ = false;
  Search search_ = Search::off;
  Part part_ = Part::loose;
  std::string object_;
  const char* from_ = nullptr;  // in the bytes being fed, the first that `object_` lacks
};

}  // namespace cagtp::trace::detail
