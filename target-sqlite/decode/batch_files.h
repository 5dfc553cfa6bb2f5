#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "target-sqlite/decode/line_reader.h"

namespace target {

// The files of a BATCH message. Throws Error unless they are local JSON Lines, plain or gzip.
[[nodiscard]] std::vector<std::string> BatchPaths(std::string_view line);

// Throws Error, now or while reading, if the file is missing, damaged or cut short.
[[nodiscard]] LineReader::Source OpenBatchFile(const std::string& path);

}  // namespace target
