#pragma once

#include <string_view>

#include "target-sqlite/decode/stream_schema.h"
#include "target-sqlite/decode/value.h"
#include "target-sqlite/schema/times.h"

namespace target {

// What SQLite does to a value that is stored in a column. kBlob and kNone both do nothing.
enum class Affinity { kInteger, kReal, kText, kBlob, kNone };

[[nodiscard]] Affinity AffinityFor(Kind kind);

// SQLite's NUMERIC counts as kInteger: it stores the same.
[[nodiscard]] Affinity AffinityOf(std::string_view declared_type);

[[nodiscard]] std::string_view DeclaredType(Affinity affinity);

[[nodiscard]] bool LooksNumeric(std::string_view text);

// Whether such a column keeps every digit and character of `value`.
[[nodiscard]] inline bool Keeps(Affinity affinity, const Value& value) {
  constexpr std::int64_t kSixteenDigits = 1'000'000'000'000'000;
  switch (value.type) {
    case Value::Type::kInteger:
      return affinity != Affinity::kReal ||
             (value.integer > -kSixteenDigits && value.integer < kSixteenDigits);
    case Value::Type::kReal:
      return affinity != Affinity::kText;
    case Value::Type::kText:
      return affinity >= Affinity::kText || BeginsWithDate(value.bytes()) ||
             !LooksNumeric(value.bytes());
    case Value::Type::kDigits:
      return affinity >= Affinity::kText;
    default:
      return true;
  }
}

}  // namespace target
