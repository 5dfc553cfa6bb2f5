#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol/hints.h"

namespace target {

// SQLite allows 2,000 columns, and the target may add a few of its own.
inline constexpr std::size_t kMaxFields = 1990;
inline constexpr std::string_view kDeletedAt = "_sdc_deleted_at";

// How a field's JSON becomes a Value.
enum class Kind {
  kInteger,  // Booleans too.
  kNumber,   // REAL if the shortest text of that double is the same number.
  kDecimal,  // REAL up to the 15 digits that SQLite itself prints.
  kDouble,   // Always REAL.
  kText,     // Objects and arrays too.
  kHex,
  kBase64,
  kAny,
};

struct Field {
  std::string name;
  Kind kind = Kind::kAny;
  std::string format = {};
  std::string source_type = {};
  bool declared = true;  // False if only a record brought it.
  bool caseless = false;
  std::vector<Field> members = {};
};

struct StreamSchema {
  std::string stream;
  std::vector<Field> fields;
  std::vector<std::size_t> key;  // Positions in `fields`.
  std::vector<std::string> replication_key;
  bool takes_undeclared_fields = true;
  std::optional<protocol::ReadHints> hints;
  bool key_is_caseless = false;  // The source has no two keys that differ only in case.

  [[nodiscard]] std::optional<std::size_t> Find(std::string_view field) const;

  // Returns the field's position. Throws Error past kMaxFields.
  std::size_t Add(Field field);
};

// Throws Error if the SCHEMA message describes no table.
[[nodiscard]] StreamSchema ParseSchemaMessage(std::string_view line);

}  // namespace target
