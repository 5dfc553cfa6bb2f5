#include "tap-mysql/catalog/collations.h"

#include <fmt/core.h>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

// Every pair of letters as a word. Each argument is 'a' or 'A', for the case of that letter.
std::string LetterPairs(char first, char second) {
  constexpr int kLetters = 26;
  std::string words;
  for (int i = 0; i < kLetters * kLetters; ++i) {
    words +=
        {static_cast<char>(first + i / kLetters), static_cast<char>(second + i % kLetters), ' '};
  }
  return words;
}

}  // namespace

bool Collations::KeyIsCaseless(const Table& table) {
  if (singer::Upper(table.engine) == "MRG_MYISAM") return false;  // Not enforced.
  bool any = false;
  for (const std::string& name : table.primary_key.columns) {
    const Column* const column = table.FindColumn(name);
    if (column == nullptr || !column->IsCaseless()) continue;
    // Their keys are the labels' numbers, and two labels may be alike.
    if (column->data_type == "enum" || column->data_type == "set") return false;
    if (!IgnoresAllAsciiCase(*column)) return false;
    any = true;
  }
  return any;
}

bool Collations::IgnoresAllAsciiCase(const Column& column) {
  if (const auto known = answers_.find(column.collation); known != answers_.end()) {
    return known->second;
  }
  const auto collated = [&](const std::string& text) {
    return fmt::format("CONVERT('{}' USING {}) COLLATE {}", text, QuoteName(column.charset),
                       QuoteName(column.collation));
  };
  const std::string lower = LetterPairs('a', 'a');
  const TextRows equal = connection_.Query(
      fmt::format("SELECT {} = {}", collated(lower + lower + lower),
                  collated(LetterPairs('a', 'A') + LetterPairs('A', 'a') + LetterPairs('A', 'A'))));
  return answers_[column.collation] = equal.at(0).at(0) == "1";
}

}  // namespace tap
