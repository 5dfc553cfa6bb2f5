#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/sync/floor.h"
#include "tap-mysql/sync/key_list.h"
#include "tap-mysql/sync/table_sql.h"
#include "tap-mysql/sync/table_sync.h"

namespace tap {
namespace {

// Sends the rows between start_date and end_date, whatever was sent before: a backfill, or a
// sliding window. The bookmark stays as it is.
class Range : public TableSync {
 public:
  Range(const Run& run, const Plan& plan, const Connection& connection)
      : run_(run),
        plan_(plan),
        from_(ResolveBound(plan.start, run, plan, connection)),
        to_(ResolveBound(plan.end, run, plan, connection)) {}

  [[nodiscard]] bool NeedsSnapshot() const override { return plan_.detect_deletes; }

  void Extract(Connection& connection, Channel& channel) override {
    const TableSql table(plan_);
    Read read(run_, channel, plan_, {Covers::kRange, {}, from_});
    const KeySql key(plan_);
    for (const Condition& share : key.Shares(from_)) {
      const std::string sql = table.Select(table.Fields(), AllOf({key.Between(from_, to_), share}));
      for (RowReader reader(connection, sql, table.Kinds()); reader.Next();) {
        read.Send(reader.row());
      }
    }
    if (plan_.detect_deletes) SendKeyList(connection, plan_, Extent::kBounded, read);

    Report report{plan_.id};
    if (plan_.every && plan_.bookmark == BookmarkMode::kNone) {
      singer::Json bookmark = run_.output.BookmarkOf(plan_.id);
      if (!bookmark.is_object()) bookmark = singer::Json::object();
      bookmark["synced_at"] = singer::FormatTime(run_.started_at);
      report.bookmark = singer::Dump(bookmark);
    }
    read.Finish(report);
  }

 private:
  const Run& run_;
  const Plan& plan_;
  KeyValue from_;
  KeyValue to_;
};

}  // namespace

std::unique_ptr<TableSync> PrepareRange(const Run& run, const Plan& plan,
                                        const Connection& connection) {
  return std::make_unique<Range>(run, plan, connection);
}

KeyValue ResolveBound(const std::optional<Bound>& bound, const Run& run, const Plan& plan,
                      const Connection& connection) {
  if (!bound) return std::nullopt;
  if (!bound->from_run_start) return bound->value;
  const ColumnKind kind = plan.KeyKind();
  const singer::Duration zone =
      kind == ColumnKind::kTimestamp ? singer::Duration() : connection.zone_offset();
  const singer::Time time = run.started_at + zone + *bound->from_run_start;
  // Whole-second keys of the bound's own second stay inside a window that reaches back.
  const bool past = *bound->from_run_start < singer::Duration::zero();
  return KeyAt(kind, past ? std::chrono::floor<std::chrono::seconds>(time) : time);
}

}  // namespace tap
