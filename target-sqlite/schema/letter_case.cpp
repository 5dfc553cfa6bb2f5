#include "target-sqlite/schema/letter_case.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "target-sqlite/sqlite/extensions.h"

namespace target {
namespace {

bool HasNul(const Column& column, Rows rows) {
  for (std::size_t i = 0; column.caseless && i < rows.size(); ++i) {
    const Value& value = rows.At(i, column.cell.value());
    if (value.type == Value::Type::kText && value.bytes().contains('\0')) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool KeysClash(Database& db, const Layout& layout, const StreamSchema& schema, Rows rows) {
  const Columns key = layout.Named(layout.key);
  if (schema.key_is_caseless &&
      std::ranges::none_of(key, [&](const Column& column) { return HasNul(column, rows); })) {
    return false;
  }
  std::vector<std::string> folded;
  std::vector<std::string> varies;
  for (const Column& column : key) {
    folded.push_back(column.Incoming() + (column.caseless ? " COLLATE NOCASE" : ""));
    varies.push_back(fmt::format("min({0}) != max({0})", column.Incoming()));
  }
  db.feed().Show(rows);
  return db
      .Prepare(fmt::format("SELECT 1 FROM {0} CROSS JOIN {1} ON ({2}) = ({4}) AND ({3}) != ({4}) "
                           "UNION ALL SELECT 1 FROM {0} GROUP BY {5} HAVING {6}",
                           layout.Feed(), layout.Stored(), ListNames(key, "t."),
                           ListNames(key, "t.", " COLLATE BINARY"), ListIncoming(key),
                           singer::Join(folded, ", "), singer::Join(varies, " OR ")))
      .Integer()
      .has_value();
}

bool StoredKeysClash(Database& db, const Layout& layout) {
  return db
      .Prepare(fmt::format("SELECT 1 FROM {} GROUP BY {} HAVING count(*) > 1", layout.Stored(),
                           ListNames(layout.Named(layout.key))))
      .Integer()
      .has_value();
}

}  // namespace target
