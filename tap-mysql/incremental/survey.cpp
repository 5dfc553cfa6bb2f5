#include "tap-mysql/incremental/survey.h"

#include <algorithm>

#include "common/log.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/incremental/floor.h"
#include "tap-mysql/incremental/probe.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

constexpr std::chrono::minutes kLookback(5);
// The probe sees nothing of a transaction that is open on the primary.
constexpr std::chrono::hours kReplicaLookback(1);
// How many of the newest rows a first load treats as possibly still changing.
constexpr std::size_t kRecentRows = 10000;

constexpr std::uint64_t kRowsWorthSharing = 100000;
// Enough that they are not all edited between two runs.
constexpr int kOldestRowsNoted = 8;

class Surveyor {
 public:
  Surveyor(const Round& round, const Plan& plan, Connection& connection,
           std::optional<IncrementalBookmark> saved)
      : round_(round),
        plan_(plan),
        connection_(connection),
        kind_(plan.ReplicationKind()),
        key_(plan),
        survey_(Begin(std::move(saved))),
        table_(plan, survey_.scope) {}

  // Nothing, having said why, if the saved bookmark turns out to be worthless.
  std::optional<Survey> Finish() {
    const KeyValue believable = IsDated(kind_) ? FindNewestTime() : FindNewestId();
    if (!distrust_.empty()) {
      singer::LogInfo("{}: reading the table again, because {}.", plan_.id, distrust_);
      return std::nullopt;
    }
    RaiseFloor(believable);
    return std::move(survey_);
  }

 private:
  Survey Begin(std::optional<IncrementalBookmark> saved) const {
    const singer::Duration lookback =
        plan_.lookback.value_or(connection_.is_read_only() ? kReplicaLookback : kLookback);
    if (saved && saved->value && IsDated(kind_)) WidenWindow(lookback, *saved);
    IncrementalBookmark next = saved.value_or(IncrementalBookmark());
    next.lookback = lookback;
    next.synced_at.reset();
    // A relative start is fixed at the first load, or a late run would leave a gap.
    const bool relative = plan_.start && plan_.start->from_run_start;
    if (!saved || !relative) next.start = ResolveBound(plan_.start, round_, plan_, connection_);
    Condition scope = next.start ? AnyOf({key_.Is(">=", *next.start), key_.Unkeyed()}) : "";
    return {std::move(saved), std::move(next), std::move(scope)};
  }

  void WidenWindow(singer::Duration lookback, IncrementalBookmark& saved) const {
    singer::Duration reach =
        saved.lookback && lookback > *saved.lookback ? lookback : singer::Duration();
    // Some taps write a TIMESTAMP in the server's zone, and call it UTC.
    if (!saved.checkpoint && kind_ == ColumnKind::kTimestamp) reach = connection_.zone_offset();
    if (reach <= singer::Duration::zero()) return;
    saved.floor =
        std::min(saved.floor, KeyValue(KeyBefore(kind_, saved.value.value_or(""), reach)));
  }

  KeyValue FindNewestTime() {
    IncrementalBookmark& next = survey_.next;
    const singer::Time now = connection_.Now();
    const std::string latest = LatestPossibleKey(kind_, now);
    if (next.value > latest) distrust_ = "its bookmark lies in the future";
    std::vector<std::string> newest = Newest(kKeysToBelieve, next.floor, std::nullopt);
    if (!newest.empty() && newest[0] > latest && distrust_.empty()) {
      singer::LogWarning("{}: a row is dated {}, in the future. Such rows are sent on every run.",
                         plan_.id, newest[0]);
      newest = Newest(kKeysToBelieve, next.floor, latest);
    }
    if (plan_.bookmark == BookmarkMode::kRunStart) {
      next.value = std::max(
          next.value, ResolveBound(Bound{"", singer::Duration()}, round_, plan_, connection_));
    } else if (!newest.empty()) {
      next.value = std::max(next.value, KeyValue(newest[0]));
    }
    return BelievableKey(kind_, newest, now);
  }

  KeyValue FindNewestId() {
    IncrementalBookmark& next = survey_.next;
    const std::vector<std::string> newest = Newest(1, next.value, std::nullopt);
    if (key_.IsId() && IsInteger(kind_) &&
        (NoteOldestRows(next) || (newest.empty() && next.value && WillReuse(*next.value)))) {
      distrust_ = "its ids have begun again";
    }
    if (!newest.empty()) next.value = newest[0];
    return next.value;
  }

  void RaiseFloor(const KeyValue& believable) {
    IncrementalBookmark& next = survey_.next;
    const bool first = !survey_.saved;
    KeyValue floor = ProposeFloor(kind_, believable, connection_.Now(), next);
    if (IsDated(kind_)) floor = std::min(floor, next.value);
    // An id tells no time, so a first load counts back by rows.
    if (first && !IsDated(kind_) && !floor) floor = OldestRecentKey(next.value);
    const bool worth_asking = first && plan_.table->estimated_rows > kRecentRows;
    if (floor && !(worth_asking && NoWriterIsOpen(connection_))) {
      if (KeyValue open = LowestOpenKey(*floor)) floor = std::move(open);
    }
    next.floor = floor;
  }

  // Reading all rows' contents twice would double a first load, so the old ones are probed by key.
  KeyValue LowestOpenKey(const std::string& below) {
    const bool scans_much = !survey_.next.floor && plan_.table->estimated_rows > kRowsWorthSharing;
    Probe probe(connection_, plan_, table_, scans_much ? &round_.settings.endpoint : nullptr);
    KeyValue from = survey_.next.floor;
    if (!key_.IsCoarse()) return probe.LowestOpenKey(from, below, Probe::Depth::kKeys);
    if (const KeyValue recent = survey_.saved ? std::nullopt : OldestRecentKey(below)) {
      if (KeyValue open = probe.LowestOpenKey(from, *recent, Probe::Depth::kKeys)) return open;
      from = recent;
    }
    return probe.LowestOpenKey(from, below, Probe::Depth::kContents);
  }

  KeyValue OldestRecentKey(const KeyValue& through) {
    const std::vector<std::string> recent = Newest(kRecentRows, std::nullopt, through);
    return recent.size() == kRecentRows ? KeyValue(recent.back()) : std::nullopt;
  }

  // The largest keys in [from, through], in descending order.
  std::vector<std::string> Newest(std::size_t count, const KeyValue& from,
                                  const KeyValue& through) {
    const std::vector<Condition> branches = key_.Branches([&](const std::string& name) {
      return AllOf({from ? fmt::format("{} >= {}", name, KeyLiteral(kind_, *from)) : "",
                    through ? fmt::format("{} <= {}", name, KeyLiteral(kind_, *through)) : ""});
    });
    std::vector<std::string> keys;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      const std::string name = QuoteName(plan_.replication_key[i]->name);
      const std::string sql = fmt::format("{} ORDER BY {} DESC LIMIT {}",
                                          table_.Select(name, branches[i]), name, count);
      for (std::string& key : QueryKeys(connection_, sql, kind_)) keys.push_back(std::move(key));
    }
    if (IsDated(kind_)) {
      std::erase_if(keys, [](const std::string& key) { return key.starts_with("0000-00-00"); });
      std::ranges::sort(keys, std::greater());
      keys.resize(std::min(keys.size(), count));
    }
    return keys;
  }

  // Whether the table was emptied and its ids began again. Notes the oldest rows for the next time.
  // Ids that begin again may pass the bookmark before the next run, and then only the contents of
  // the oldest rows can tell. A table whose oldest rows were purged begins at a higher id.
  bool NoteOldestRows(IncrementalBookmark& bookmark) {
    const std::string what =
        fmt::format("{}, {}, {}", key_.Value(), table_.ContentHash(),
                    bookmark.first_key ? key_.Is("<=", *bookmark.first_key) : kNoRow);
    RowReader reader(
        connection_,
        fmt::format("{} ORDER BY {} LIMIT {}", table_.Select(what), key_.Value(), kOldestRowsNoted),
        {kind_, ColumnKind::kUnsigned, ColumnKind::kSigned});
    KeyValue first_key;
    Digest first_rows;
    bool begins_no_higher = false;
    while (reader.Next()) {
      const Row row = reader.row();
      if (!first_key) first_key = KeyValueOf(kind_, row[0]);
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

  // Whether the server will give out `id` again.
  bool WillReuse(const std::string& id) {
    if (!plan_.replication_key[0]->auto_increment) return false;
    // MySQL would answer from statistics that are up to a day old.
    if (!connection_.is_mariadb()) connection_.Query("SET information_schema_stats_expiry = 0");
    return !connection_
                .Query(fmt::format(
                    "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = {} AND "
                    "TABLE_NAME = {} AND AUTO_INCREMENT <= {}",
                    QuoteText(plan_.table->database), QuoteText(plan_.table->name),
                    KeyLiteral(kind_, id)))
                .empty();
  }

  const Round& round_;
  const Plan& plan_;
  Connection& connection_;
  ColumnKind kind_;
  ReplicationKeySql key_;
  Survey survey_;
  TableSql table_;
  std::string_view distrust_;
};

}  // namespace

Survey SurveyTable(const Round& round, const Plan& plan, Connection& connection) {
  round.progress.Advance(plan.stream, 0, 0, 0);
  if (auto saved = round.bookmarks.Find<IncrementalBookmark>(plan)) {
    if (auto survey = Surveyor(round, plan, connection, std::move(saved)).Finish()) {
      return std::move(*survey);
    }
  } else if (round.bookmarks.HasUsable(plan.id)) {
    singer::LogInfo(
        "{}: reading the table again, because its columns, keys or settings have changed.",
        plan.id);
  }
  return Surveyor(round, plan, connection, std::nullopt).Finish().value();
}

KeyValue ResolveBound(const std::optional<Bound>& bound, const Round& round, const Plan& plan,
                      const Connection& connection) {
  if (!bound) return std::nullopt;
  if (!bound->from_run_start) return bound->value;
  const ColumnKind kind = plan.ReplicationKind();
  const singer::Duration zone =
      kind == ColumnKind::kTimestamp ? singer::Duration() : connection.zone_offset();
  const singer::Time time = round.started_at + zone + *bound->from_run_start;
  // Whole-second keys of the bound's own second stay inside a window that reaches back.
  const bool past = *bound->from_run_start < singer::Duration::zero();
  return KeyAt(kind, past ? std::chrono::floor<std::chrono::seconds>(time) : time);
}

}  // namespace tap
