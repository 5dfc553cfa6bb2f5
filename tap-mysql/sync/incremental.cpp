#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/sync/key_list.h"
#include "tap-mysql/sync/load.h"
#include "tap-mysql/sync/survey.h"
#include "tap-mysql/sync/table_sync.h"
#include "tap-mysql/sync/tally.h"
#include "tap-mysql/sync/whole_table.h"

namespace tap {
namespace {

// Sends what changed among the rows that were sent before, then the rows that never were. A first
// load is only the second part, a usual run only the first, and a resumed load both.
class Incremental : public TableSync {
 public:
  Incremental(const Run& run, const Plan& plan, Survey survey)
      : run_(run),
        plan_(plan),
        saved_(std::move(survey.saved)),
        next_(std::move(survey.next)),
        table_(plan, AllOf({survey.scope, BeforeRunStart()})),
        tally_(plan, table_, saved_ ? &*saved_ : nullptr, next_),
        load_(plan, table_, next_),
        row_{table_.Fields() + ", " + tally_.column(), table_.Kinds()} {
    row_.kinds.push_back(ColumnKind::kUnsigned);
  }

  [[nodiscard]] bool NeedsSnapshot() const override { return saved_ || IsBounded(); }

  void Extract(Connection& connection, Channel& channel) override {
    const Coverage coverage = DescribeCoverage();
    const bool loading = !saved_ || !saved_->resume_after.empty();
    Read read(run_, channel, plan_, coverage);
    if (saved_) SendChanged(connection, loading ? load_.Sent() : "", read);
    if (loading) SendUnsent(connection, channel, read);
    if (plan_.detect_deletes && coverage.covers == Covers::kRange) {
      SendKeyList(connection, plan_, IsBounded() ? Extent::kBounded : Extent::kWhole, read);
    }
    load_.Finish();
    tally_.SaveIn(next_);
    next_.synced_at = run_.started_at;
    read.Finish(ReportOf(plan_, Outcome::kDone, next_));
  }

 private:
  [[nodiscard]] bool IsBounded() const {
    return next_.start || plan_.bookmark == BookmarkMode::kRunStart;
  }

  [[nodiscard]] Condition BeforeRunStart() const {
    if (plan_.bookmark != BookmarkMode::kRunStart || !next_.value) return {};
    const KeySql key(plan_);
    return AnyOf({key.Is("<", *next_.value), key.Unkeyed()});
  }

  [[nodiscard]] Coverage DescribeCoverage() const {
    if (saved_) {
      // A bookmark that was moved back by hand may lie below its floor.
      const bool floor_is_lowest = IsDated(plan_.KeyKind()) && saved_->floor <= saved_->value;
      return {Covers::kRange, saved_->checkpoint, floor_is_lowest ? saved_->floor : std::nullopt};
    }
    if (IsBounded()) return {Covers::kRange, {}, next_.start};
    return {plan_.detect_deletes ? Covers::kAllAndPrune : Covers::kAll, {}, {}};
  }

  void SendChanged(Connection& connection, const Condition& among, Read& read) {
    const std::vector<Condition> shares =
        KeySql(plan_).Shares(std::min(saved_->floor, saved_->value));
    for (const Condition& share : shares) {
      const Condition checked = AllOf({tally_.Checked(), share, among});
      if (checked == kNoRow) continue;
      RowReader reader(connection, table_.Select(tally_.column(), checked),
                       {ColumnKind::kUnsigned});
      while (reader.Next()) tally_.AddChecked(reader.row()[0]);
    }
    for (const Condition& share : shares) {
      const Condition changed = AllOf({tally_.Changed(), share, among});
      for (RowReader reader(connection, table_.Select(row_.list, changed), row_.kinds);
           reader.Next();) {
        read.Send(reader.row());
        tally_.AddChanged(reader.row().back());
      }
    }
  }

  void SendUnsent(Connection& connection, Channel& channel, Read& read) {
    const auto send = [&](Row row) {
      read.Send(row);
      tally_.AddLoaded(row.back());
      if (!load_.Passed(row)) return;
      tally_.SaveIn(next_);
      read.Pause(ReportOf(plan_, Outcome::kPartial, next_));
    };
    if (!NeedsSnapshot()) {
      ReadWholeTable(run_, plan_, connection, channel, row_, send);
      return;
    }
    RowReader reader(connection, table_.SelectInOrder(row_.list, load_.Unsent()), row_.kinds);
    while (reader.Next()) send(reader.row());
  }

  const Run& run_;
  const Plan& plan_;
  std::optional<Bookmark> saved_;
  Bookmark next_;
  TableSql table_;
  Tally tally_;
  Load load_;
  Projection row_;  // The fields, then the tally's column.
};

}  // namespace

std::unique_ptr<TableSync> PrepareIncremental(const Run& run, const Plan& plan,
                                              Connection& connection) {
  return std::make_unique<Incremental>(run, plan, SurveyTable(run, plan, connection));
}

}  // namespace tap
