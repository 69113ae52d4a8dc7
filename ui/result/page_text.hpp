#pragma once

#include "ui/result/pages.hpp"

namespace cagtp::ui {

/// A table or a heat map whole, a line per row, with no cell that a spreadsheet would compute.
/// Empty for other pages.
std::string separatedText(const Page& page, char separator);

/// The same of all pages, each under its title and above its note.
std::string csvOf(const std::vector<Page>& pages);

}  // namespace cagtp::ui
