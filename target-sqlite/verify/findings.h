#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "target-sqlite/settings.h"

namespace target {

// The rows that are wrong in one way.
struct Discrepancy {
  static constexpr std::size_t kExamples = 5;

  [[nodiscard]] bool wants_example() const { return examples.size() < kExamples; }

  std::int64_t count = 0;
  std::vector<std::string> examples;  // Keys, such as "id=7".
};

struct Findings {
  std::string stream;
  std::string table;
  std::int64_t rows = 0;   // In the input.
  std::int64_t newer = 0;  // Missing or different, and changed since the last sync.
  Discrepancy missing;
  Discrepancy extra;
  Discrepancy different;
  std::set<std::string> columns;  // In which rows differ.
  bool table_missing = false;
  bool bounded = false;  // The input had only some rows, so extra ones cannot be told.

  [[nodiscard]] bool Agree() const {
    return missing.count + extra.count + different.count == 0 && !table_missing;
  }
};

// `uncompared` has an object for each other table of the file.
[[nodiscard]] std::string FormatFindings(const std::vector<Findings>& tables,
                                         const singer::Json& uncompared, ReportFormat format);

}  // namespace target
