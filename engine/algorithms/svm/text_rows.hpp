#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cagtp::svm {

/// The rows of one of LIBSVM's files that are not blank, as words. What is wrong with one is thrown
/// as InputError, with the file's name and the line.
class TextRows {
 public:
  TextRows(std::string_view text, std::string name);

  /// False after the last.
  bool next();
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }

  [[nodiscard]] double real(std::string_view word) const;
  [[nodiscard]] int integer(std::string_view word, int least, int most) const;

  /// "NAME, line 3: CAUSE"
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::string_view rest_;
  std::string name_;
  std::size_t line_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace cagtp::svm
