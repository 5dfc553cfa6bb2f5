#include "tap-mysql/incremental/rewind.h"

#include <fmt/core.h>

#include "tap-mysql/encode/value.h"
#include "tap-mysql/incremental/floor.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

// Clocks differ by a little among writers and among replicas, which the look-back covers.
constexpr std::chrono::seconds kSkew(1);
// Enough that they are not all edited between two runs.
constexpr int kOldestRowsNoted = 8;

// A row that is gone tells nothing, since it may have been deleted.
bool NewestRowIsOlder(const Plan& plan, Connection& connection, const IncrementalBookmark& saved) {
  const TableSql table(plan);
  const ColumnKind kind = plan.ReplicationKind();
  std::vector<Condition> older;
  for (const auto& [value, key] : saved.newest) {
    older.push_back(
        AllOf({table.At(key), ReplicationKeySql(plan).Is(
                                  "<", IsDated(kind) ? KeyBefore(kind, value, kSkew) : value)}));
  }
  return !older.empty() && !connection.Query(table.SelectInOrder("1", AnyOf(older))).empty();
}

// Ids that begin again may pass the bookmark before the next run, and then only the contents of the
// oldest rows can tell. A table whose oldest rows were purged begins at a higher id.
bool OldestRowsAreNew(const Plan& plan, const TableSql& table, Connection& connection,
                      IncrementalBookmark& bookmark) {
  const ReplicationKeySql key(plan);
  const ColumnKind kind = plan.ReplicationKind();
  const std::string what =
      fmt::format("{}, {}, {}", key.Value(), table.ContentHash(),
                  bookmark.first_key ? key.Is("<=", *bookmark.first_key) : kNoRow);
  RowReader reader(
      connection,
      fmt::format("{} ORDER BY {} LIMIT {}", table.Select(what), key.Value(), kOldestRowsNoted),
      {kind, ColumnKind::kUnsigned, ColumnKind::kSigned});
  KeyValue first_key;
  Checksum oldest_rows;
  bool begins_no_higher = false;
  while (reader.Next()) {
    const Row row = reader.row();
    if (!first_key) first_key = KeyValueOf(kind, row[0]);
    oldest_rows.Add(static_cast<std::uint32_t>(row[1].integer));
    begins_no_higher = begins_no_higher || (!row[2].null && row[2].integer != 0);
  }
  const bool refilled =
      begins_no_higher && bookmark.oldest_rows && !oldest_rows.SharesRowWith(*bookmark.oldest_rows);
  if (first_key) {
    bookmark.first_key = first_key;
    bookmark.oldest_rows = oldest_rows;
  }
  return refilled;
}

// Whether the server will give out `id` again.
bool WillReuse(const Plan& plan, Connection& connection, const std::string& id) {
  if (!plan.replication_key[0]->auto_increment) return false;
  // MySQL would answer from statistics that are up to a day old.
  if (!connection.is_mariadb()) connection.Query("SET information_schema_stats_expiry = 0");
  return !connection
              .Query(fmt::format("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = {} "
                                 "AND TABLE_NAME = {} AND AUTO_INCREMENT <= {}",
                                 QuoteText(plan.table->database), QuoteText(plan.table->name),
                                 KeyLiteral(plan.ReplicationKind(), id)))
              .empty();
}

}  // namespace

std::string_view WhyRewound(const Round& round, const Plan& plan, Connection& connection,
                            const IncrementalBookmark& saved) {
  if (!saved.created.empty() && saved.created != plan.table->created &&
      IndexCountOf(*plan.table) <= saved.indexes) {
    return "it was restored, swapped or altered since the last run";
  }
  if (IsDated(plan.ReplicationKind()) && saved.synced_at > round.started_at + kSkew) {
    return "the server's clock is behind that of the last run";
  }
  if (NewestRowIsOlder(plan, connection, saved)) {
    return "one of its newest rows has been put back to an older version";
  }
  return {};
}

bool IdsBeganAgain(const Plan& plan, const TableSql& table, Connection& connection, bool reached,
                   IncrementalBookmark& bookmark) {
  return OldestRowsAreNew(plan, table, connection, bookmark) ||
         (!reached && bookmark.value && WillReuse(plan, connection, *bookmark.value));
}

}  // namespace tap
