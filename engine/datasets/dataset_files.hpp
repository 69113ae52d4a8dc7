#pragma once

#include "engine/datasets/dataset.hpp"

namespace cagtp {

/// Changes when the file or one of its companions does.
std::string stamps_of(const std::string& path, const std::vector<std::string>& declared = {});

/// Takes what parameters say about how to read the files. Names and choices are as declared.
void choose_reading(DatasetFiles& files, const std::map<std::string, std::string>& parameters);

/// Whether the input will be read as a table. Throws InputError.
bool means_table(const DatasetFiles& files);

}  // namespace cagtp
