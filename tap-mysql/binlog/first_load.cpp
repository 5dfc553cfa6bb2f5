#include "tap-mysql/binlog/first_load.h"

#include "tap-mysql/binlog/log_bookmark.h"
#include "tap-mysql/binlog/source.h"
#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/sync/key_list.h"
#include "tap-mysql/sync/load.h"
#include "tap-mysql/sync/whole_table.h"

namespace tap::binlog {
namespace {

class FirstLoad : public TableSync {
 public:
  FirstLoad(const Run& run, const Plan& plan, const Position& start)
      : run_(run), plan_(plan), table_(plan), load_(plan, table_, bookmark_.load) {
    bookmark_.position = start;
    const std::optional<LogBookmark> saved = ParseLogBookmark(run.BookmarkOf(plan.id), plan);
    if (!saved) return;
    if (saved->IsLoading() && saved->position.point == start.point &&
        saved->position.server == start.server && saved->position.file_begun == start.file_begun) {
      bookmark_.load = saved->load;
    } else if (saved->load.checkpoint) {
      bookmark_.load.checkpoint = {saved->load.checkpoint->number, std::nullopt};
    }
  }

  [[nodiscard]] bool NeedsSnapshot() const override { return bookmark_.IsLoading(); }

  void Extract(Connection& connection, Channel& channel) override {
    const bool resumes = bookmark_.IsLoading();
    // Without hints only a version removes an earlier copy's rows, and it must arrive in one piece.
    std::optional<std::int64_t> version;
    if (!resumes && channel.hints() == Hints::kOff && !run_.output.BookmarkOf(plan_.id).is_null()) {
      version = NextCheckpoint(bookmark_.load.checkpoint);
    }
    const Coverage coverage = resumes ? Coverage{Covers::kRange, bookmark_.load.checkpoint, {}}
                                      : Coverage{Covers::kAllAndPrune, {}, {}};
    Read read(run_, channel, plan_, coverage, version);
    const auto send = [&](Row row) {
      read.Send(row);
      if (!version && load_.Passed(row)) read.Pause(ReportOf(plan_, Outcome::kPartial, bookmark_));
    };
    if (resumes) {
      for (RowReader reader(connection, table_.SelectInOrder(table_.Fields(), load_.Unsent()),
                            table_.Kinds());
           reader.Next();) {
        send(reader.row());
      }
      // Rows that were inserted among those already sent are still to come from the log.
      SendKeyList(connection, plan_, Extent::kBounded, read);
    } else {
      ReadWholeTable(run_, plan_, connection, channel, {table_.Fields(), table_.Kinds()}, send);
    }
    load_.Finish();
    bookmark_.newest_rows = LogEnd(connection);
    read.Finish(ReportOf(plan_, Outcome::kDone, bookmark_));
  }

 private:
  const Run& run_;
  const Plan& plan_;
  TableSql table_;
  LogBookmark bookmark_;
  Load load_;
};

}  // namespace

std::unique_ptr<TableSync> PrepareFirstLoad(const Run& run, const Plan& plan,
                                            const Position& start) {
  return std::make_unique<FirstLoad>(run, plan, start);
}

}  // namespace tap::binlog
