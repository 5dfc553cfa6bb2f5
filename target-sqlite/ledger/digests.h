#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "target-sqlite/sqlite/database.h"

// The digests by which tap-mysql tells which rows a table holds. They are opaque here. A table has
// them only while nothing else has written to it, as far as its number of rows can tell.
namespace target {

struct KeptDigests {
  std::string tag;
  std::int64_t rows = 0;  // Of the table, marked ones too.
};

[[nodiscard]] std::optional<KeptDigests> FindDigests(Database& db, const std::string& table);

// Their JSON text. Nothing if there are none, or rows were added or removed behind their back.
[[nodiscard]] std::optional<std::string> SoundDigests(Database& db, const std::string& table);

void SaveDigests(Database& db, const std::string& table, const KeptDigests& kept,
                 const std::string& text);
void ForgetDigests(Database& db, const std::string& table);

[[nodiscard]] std::int64_t CountRows(Database& db, const std::string& table);

}  // namespace target
