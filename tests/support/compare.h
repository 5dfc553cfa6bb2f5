#pragma once

#include <string>
#include <vector>

#include "tests/support/server.h"
#include "tests/support/sqlite.h"

// Compares a copy with its source, value for value and storage class for storage class. It shares
// no code with the tap or the target.
namespace singer::test {

struct Comparison {
  std::string table;
  std::string where = "TRUE";  // The source's rows that belong in the copy.
};

// Nothing if the copy holds the same rows as often as the source, otherwise some examples. Columns
// that only the copy has are ignored.
[[nodiscard]] std::string Differences(Sql& source, Sqlite& copy, const Comparison& comparison);

}  // namespace singer::test
