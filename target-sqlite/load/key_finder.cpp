#include "target-sqlite/load/key_finder.h"

#include <fmt/core.h>

#include "target-sqlite/sqlite/row_feed.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {

KeyFinder::KeyFinder(Database& db, const Layout& layout, const Columns& key)
    : db_(db),
      find_(db.Prepare(fmt::format("SELECT t.{} FROM {} LEFT JOIN {} ON {} AND {}", layout.rowid,
                                   layout.Feed(), layout.Stored(), SameKey(key), layout.Live()))) {}

Matches KeyFinder::Find(Rows rows) {
  Matches matches;
  db_.feed().Show(rows);
  for (Cursor found = find_.Query(); found.Next();) matches.push_back(found.MaybeInteger(0));
  return matches;
}

// A caseless column is compared in both ways, since the key's index may serve either.
std::string SameKey(const Columns& key, LetterCase letter_case) {
  std::string condition = fmt::format("({}) = ({})", ListNames(key, "t."), ListIncoming(key));
  for (const Column& column : key) {
    if (!column.caseless || letter_case == LetterCase::kAsDeclared) continue;
    condition +=
        fmt::format(" AND t.{} = {} COLLATE BINARY", QuoteName(column.name), column.Incoming());
  }
  return condition;
}

}  // namespace target
