#include "tap-mysql/incremental/incremental.h"

#include "tap-mysql/incremental/survey.h"
#include "tap-mysql/incremental/tally.h"
#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/read/key_list.h"
#include "tap-mysql/read/scan.h"

namespace tap {
namespace {

using protocol::Covers;
using protocol::Outcome;

// A lowest replication key as a hint, where the target can compare it with what it stores.
std::string FromHint(const Plan& plan, const KeyValue& lowest) {
  const ColumnKind kind = plan.ReplicationKind();
  const bool comparable =
      plan.replication_key.size() == 1 && (IsDated(kind) || IsInteger(kind)) &&
      plan.fields[plan.IndexOf(plan.replication_key[0])].spelling == Spelling::kNative;
  return comparable ? lowest.value_or("") : "";
}

class Incremental {
 public:
  Incremental(const Round& round, const Plan& plan, Survey survey)
      : round_(round),
        plan_(plan),
        saved_(std::move(survey.saved)),
        next_(std::move(survey.next)),
        table_(plan, AllOf({survey.Rows(), BeforeRunStart()})),
        swept_keys_(std::move(survey.sweep.keys)),
        tally_(plan, table_, saved_ ? &*saved_ : nullptr, next_) {}

  [[nodiscard]] bool NeedsSnapshot() const { return saved_ || IsBounded(); }

  void Send(Connection& connection, Channel& channel) {
    const std::vector<Condition> shares = SentShares();
    for (const Condition& share : shares) Check(connection, share);
    const protocol::ReadHints hints = Promise();
    Read read(round_, channel, plan_, hints);
    for (const Condition& share : shares) SendChanged(connection, share, read);
    if (saved_ && !saved_->IsLoading()) {
      next_.Advance();
    } else {
      Scan(connection, table_, read, next_,
           {NeedsSnapshot(),
            [this] { return Reached(Outcome::kPartial); },
            {tally_.column()},
            [this](Row row) { tally_.AddLoaded(row.back()); }});
    }
    if (plan_.detect_deletes && hints.covers == Covers::kRange) SendKeys(connection, read);
    next_.synced_at = round_.started_at;
    read.Finish(Reached(Outcome::kDone));
  }

 private:
  [[nodiscard]] bool IsBounded() const {
    return next_.start || plan_.bookmark == BookmarkMode::kRunStart;
  }

  [[nodiscard]] Condition BeforeRunStart() const {
    if (plan_.bookmark != BookmarkMode::kRunStart || !next_.value) return {};
    const ReplicationKeySql key(plan_);
    return AnyOf({key.Is("<", *next_.value), key.Unkeyed()});
  }

  // Conditions that share out the rows which earlier reads have been through.
  [[nodiscard]] std::vector<Condition> SentShares() const {
    if (!saved_) return {};
    std::vector<Condition> shares =
        ReplicationKeySql(plan_).Shares(std::min(saved_->floor, saved_->value));
    if (!saved_->IsLoading()) return shares;
    for (Condition& share : shares) {
      share = AllOf({share, "NOT " + table_.After(saved_->resume_after)});
    }
    return shares;
  }

  void Check(Connection& connection, const Condition& share) {
    const Condition checked = AllOf({tally_.Checked(), share});
    if (checked == kNoRow) return;
    RowReader reader(connection, table_.Select(tally_.column(), checked), {ColumnKind::kUnsigned});
    while (reader.Next()) tally_.AddChecked(reader.row()[0]);
  }

  [[nodiscard]] protocol::ReadHints Promise() const {
    if (!saved_ && !IsBounded()) return {.covers = Covers::kAll, .prune = plan_.detect_deletes};
    if (!saved_) return {.covers = Covers::kRange, .from = FromHint(plan_, next_.start)};
    // A bookmark that was moved back by hand may lie below its floor.
    const bool floor_is_lowest = IsDated(plan_.ReplicationKind()) && saved_->floor <= saved_->value;
    return {.covers = Covers::kRange,
            .continues_from = saved_->checkpoint,
            .from = floor_is_lowest ? FromHint(plan_, saved_->floor) : "",
            .withheld = tally_.Withheld(),
            .departed = tally_.Departed()};
  }

  void SendChanged(Connection& connection, const Condition& share, Read& read) {
    const Projection row = table_.Fields({tally_.column()});
    for (RowReader reader(connection, table_.Select(row.list, AllOf({tally_.Changed(), share})),
                          row.kinds);
         reader.Next();) {
      read.Send(reader.row());
      tally_.AddChanged(reader.row().back());
    }
  }

  void SendKeys(Connection& connection, Read& read) {
    const Extent extent = IsBounded() ? Extent::kBounded : Extent::kWhole;
    swept_keys_ ? swept_keys_->Send(extent, read) : SendKeyList(connection, extent, read);
  }

  [[nodiscard]] Update Reached(Outcome outcome) {
    tally_.SaveIn(next_);
    return UpdateOf(plan_, outcome, next_);
  }

  const Round& round_;
  const Plan& plan_;
  std::optional<IncrementalBookmark> saved_;
  IncrementalBookmark next_;
  TableSql table_;
  std::optional<HeldKeyList> swept_keys_;
  Tally tally_;
};

}  // namespace

PreparedRead PrepareIncremental(const Round& round, const Plan& plan, Connection& connection) {
  const Outset outset = FindOutset(round, plan, connection);
  if (outset.sweeps) {
    return {true, [&round, &plan, outset](Connection& reading, Channel& channel) {
              Incremental(round, plan, SurveyTable(round, plan, reading, outset))
                  .Send(reading, channel);
            }};
  }
  const auto read =
      std::make_shared<Incremental>(round, plan, SurveyTable(round, plan, connection, outset));
  return {read->NeedsSnapshot(), std::bind_front(&Incremental::Send, read)};
}

PreparedRead PrepareRange(const Round& round, const Plan& plan, const Connection& connection) {
  const KeyValue from = ResolveBound(plan.start, round, plan, connection);
  const KeyValue to = ResolveBound(plan.end, round, plan, connection);
  const auto send = [&round, &plan, from, to](Connection& reading, Channel& channel) {
    const TableSql table(plan);
    const ReplicationKeySql key(plan);
    const Projection row = table.Fields();
    Read read(round, channel, plan, {.covers = Covers::kRange, .from = FromHint(plan, from)});
    for (const Condition& share : key.Shares(from)) {
      RowReader reader(reading, table.Select(row.list, AllOf({key.Between(from, to), share})),
                       row.kinds);
      while (reader.Next()) read.Send(reader.row());
    }
    if (plan.detect_deletes) SendKeyList(reading, Extent::kBounded, read);
    Update update = {{plan.id}};
    if (plan.every && plan.bookmark == BookmarkMode::kNone) {
      update.bookmark =
          round.bookmarks.With(plan.id, "synced_at", singer::FormatTime(round.started_at));
    }
    read.Finish(update);
  };
  return {plan.detect_deletes, send};
}

}  // namespace tap
