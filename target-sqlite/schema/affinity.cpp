#include "target-sqlite/schema/affinity.h"

#include <array>
#include <charconv>

#include "common/text.h"

namespace target {

Affinity AffinityFor(Kind kind) {
  switch (kind) {
    case Kind::kInteger:
      return Affinity::kInteger;
    case Kind::kNumber:
    case Kind::kDecimal:
    case Kind::kDouble:
      return Affinity::kReal;
    case Kind::kText:
      return Affinity::kText;
    case Kind::kHex:
    case Kind::kBase64:
      return Affinity::kBlob;
    default:
      return Affinity::kNone;
  }
}

Affinity AffinityOf(std::string_view declared_type) {
  const std::string type = singer::Upper(declared_type);
  const auto has = [&](std::string_view part) { return type.contains(part); };
  if (has("INT")) return Affinity::kInteger;
  if (has("CHAR") || has("CLOB") || has("TEXT")) return Affinity::kText;
  if (has("BLOB")) return Affinity::kBlob;
  if (type.empty()) return Affinity::kNone;
  return has("REAL") || has("FLOA") || has("DOUB") ? Affinity::kReal : Affinity::kInteger;
}

std::string_view DeclaredType(Affinity affinity) {
  constexpr std::array<std::string_view, 5> kTypes = {"INTEGER", "REAL", "TEXT", "BLOB", ""};
  return kTypes.at(static_cast<std::size_t>(affinity));
}

bool LooksNumeric(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return false;
  text = text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  return !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
}

}  // namespace target
