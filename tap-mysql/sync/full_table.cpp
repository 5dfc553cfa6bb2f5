#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/sync/bookmark.h"
#include "tap-mysql/sync/read.h"
#include "tap-mysql/sync/table_sql.h"
#include "tap-mysql/sync/table_sync.h"
#include "tap-mysql/sync/whole_table.h"

namespace tap {
namespace {

// Sends every row with no STATE among them, so the target replaces the table in one transaction.
class FullTable : public TableSync {
 public:
  FullTable(const Run& run, const Plan& plan) : run_(run), plan_(plan) {}

  [[nodiscard]] bool NeedsSnapshot() const override { return false; }

  void Extract(Connection& connection, Channel& channel) override {
    Bookmark bookmark = ParseBookmark(run_.BookmarkOf(plan_.id), plan_).value_or(Bookmark());
    const std::int64_t version = NextCheckpoint(bookmark.checkpoint);
    bookmark.checkpoint = {version, std::nullopt};
    bookmark.synced_at = run_.started_at;

    const TableSql table(plan_);
    Read read(run_, channel, plan_, {Covers::kAllAndPrune, {}, {}}, version);
    // Key order is the fastest to store, but a condition may have an index of its own.
    if (plan_.where.empty()) {
      ReadWholeTable(run_, plan_, connection, channel, {table.Fields(), table.Kinds()},
                     [&](Row row) { read.Send(row); });
    } else {
      RowReader reader(connection, table.Select(table.Fields()), table.Kinds());
      while (reader.Next()) read.Send(reader.row());
    }
    read.Finish(ReportOf(plan_, Outcome::kDone, bookmark));
  }

 private:
  const Run& run_;
  const Plan& plan_;
};

}  // namespace

std::unique_ptr<TableSync> PrepareFullTable(const Run& run, const Plan& plan) {
  return std::make_unique<FullTable>(run, plan);
}

}  // namespace tap
