#include "tap-mysql/sync/key_finder.h"

#include <fmt/core.h>

#include <algorithm>

#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/quote.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

// Enough that they are not all edited between two runs.
constexpr int kOldestRowsNoted = 8;

}  // namespace

std::vector<std::string> QueryKeys(Connection& connection, const std::string& sql,
                                   ColumnKind kind) {
  std::vector<std::string> keys;
  for (RowReader reader(connection, sql, {kind}); reader.Next();) {
    if (KeyValue key = KeyValueOf(kind, reader.row()[0])) keys.push_back(std::move(*key));
  }
  return keys;
}

std::vector<std::string> KeyFinder::Newest(std::size_t count, const KeyValue& from,
                                           const KeyValue& through) {
  const ColumnKind kind = plan_.KeyKind();
  const std::vector<Condition> branches = key_.Branches([&](const std::string& name) {
    return AllOf({from ? fmt::format("{} >= {}", name, KeyLiteral(kind, *from)) : "",
                  through ? fmt::format("{} <= {}", name, KeyLiteral(kind, *through)) : ""});
  });
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const std::string name = QuoteName(plan_.replication_key[i]->name);
    const std::string sql =
        fmt::format("{} ORDER BY {} DESC LIMIT {}", table_.Select(name, branches[i]), name, count);
    for (std::string& key : QueryKeys(connection_, sql, kind)) keys.push_back(std::move(key));
  }
  if (IsDated(kind)) {
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("0000-00-00"); });
    std::ranges::sort(keys, std::greater());
    keys.resize(std::min(keys.size(), count));
  }
  return keys;
}

// Ids that begin again may pass the bookmark before the next run, and then only the contents of the
// oldest rows can tell. A table whose oldest rows were purged begins at a higher id.
bool KeyFinder::NoteOldestRows(Bookmark& bookmark) {
  const ColumnKind kind = plan_.KeyKind();
  const std::string what =
      fmt::format("{}, {}, {}", key_.Value(), table_.ContentHash(),
                  bookmark.first_key ? key_.Is("<=", *bookmark.first_key) : kNoRow);
  RowReader reader(
      connection_,
      fmt::format("{} ORDER BY {} LIMIT {}", table_.Select(what), key_.Value(), kOldestRowsNoted),
      {kind, ColumnKind::kUnsigned, ColumnKind::kSigned});
  KeyValue first_key;
  Digest first_rows;
  bool begins_no_higher = false;
  while (reader.Next()) {
    const Row row = reader.row();
    if (!first_key) first_key = KeyValueOf(kind, row[0]);
    first_rows.Add(static_cast<std::uint32_t>(row[1].integer));
    begins_no_higher = begins_no_higher || (!row[2].null && row[2].integer != 0);
  }
  const bool refilled =
      begins_no_higher && bookmark.first_rows && !first_rows.SharesRowWith(*bookmark.first_rows);
  if (first_key) {
    bookmark.first_key = first_key;
    bookmark.first_rows = first_rows;
  }
  return refilled;
}

bool KeyFinder::WillReuse(const std::string& id) {
  if (!plan_.replication_key[0]->auto_increment) return false;
  // MySQL would answer from statistics that are up to a day old.
  if (!connection_.is_mariadb()) connection_.Query("SET information_schema_stats_expiry = 0");
  return !connection_
              .Query(
                  fmt::format("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = {} AND "
                              "TABLE_NAME = {} AND AUTO_INCREMENT <= {}",
                              QuoteText(plan_.table->database), QuoteText(plan_.table->name),
                              KeyLiteral(plan_.KeyKind(), id)))
              .empty();
}

}  // namespace tap
