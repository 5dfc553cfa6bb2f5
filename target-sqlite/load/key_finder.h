#pragma once

#include <string>

#include "target-sqlite/load/row_matcher.h"

namespace target {

// Finds the unmarked rows that have the keys of incoming rows.
class KeyFinder {
 public:
  // `key` gives the cells of the key's columns in the incoming rows.
  KeyFinder(Database& db, const Layout& layout, const Columns& key);

  [[nodiscard]] Matches Find(Rows rows);

 private:
  Database& db_;
  Statement find_;
};

enum class LetterCase { kCounts, kAsDeclared };

// A condition: the stored row has the incoming row's values in `key`.
[[nodiscard]] std::string SameKey(const Columns& key, LetterCase letter_case = LetterCase::kCounts);

}  // namespace target
