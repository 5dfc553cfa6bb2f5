#include "tap-mysql/incremental/survey.h"

#include <algorithm>
#include <ranges>

#include "common/log.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/incremental/floor.h"
#include "tap-mysql/incremental/probe.h"
#include "tap-mysql/incremental/rewind.h"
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
constexpr std::size_t kRowsNoted = 4;

using NotedRow = IncrementalBookmark::NotedRow;
using NotedRows = std::vector<NotedRow>;

class Surveyor {
 public:
  Surveyor(const Round& round, const Plan& plan, Connection& connection, const Outset& outset)
      : round_(round),
        plan_(plan),
        connection_(connection),
        kind_(plan.ReplicationKind()),
        key_(plan),
        in_snapshot_(outset.sweeps),
        survey_(Begin(outset.saved, outset.start)),
        table_(plan, survey_.Rows()) {}

  // Nothing, having said why, if the saved bookmark turns out to be worthless.
  std::optional<Survey> Finish() {
    const KeyValue believable = IsDated(kind_) ? FindNewestTime() : FindNewestId();
    if (survey_.saved && !distrust_.empty()) {
      LogRereading(plan_, distrust_);
      return std::nullopt;
    }
    // The probe would be a second scan, and while no row comes the window does not grow.
    const bool quiet =
        !survey_.sweep.recent.empty() && survey_.next.value == survey_.saved.value().value;
    if (!quiet) RaiseFloor(believable);
    return std::move(survey_);
  }

 private:
  Survey Begin(std::optional<IncrementalBookmark> saved, const KeyValue& start) const {
    const singer::Duration lookback =
        plan_.lookback.value_or(connection_.is_read_only() ? kReplicaLookback : kLookback);
    if (saved && saved->value && IsDated(kind_)) WidenWindow(lookback, *saved);
    IncrementalBookmark next = saved.value_or(IncrementalBookmark());
    next.lookback = lookback;
    next.synced_at.reset();
    next.created = plan_.table->created;
    next.indexes = IndexCountOf(*plan_.table);
    if (!saved) next.refreshed_at = round_.started_at;
    // A relative start is fixed at the first load, or a late run would leave a gap.
    const bool relative = plan_.start && plan_.start->from_run_start;
    next.start = relative && (saved || start)
                     ? start
                     : ResolveBound(plan_.start, round_, plan_, connection_);
    Condition scope = next.start ? AnyOf({key_.Is(">=", *next.start), key_.Unkeyed()}) : "";
    Sweep sweep = saved && in_snapshot_ ? SweepTable(connection_, plan_, *saved, scope) : Sweep();
    return {std::move(saved), std::move(next), std::move(scope), std::move(sweep)};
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
    NotedRows newest = Newest(kKeysToBelieve, next.floor, std::nullopt);
    if (!newest.empty() && newest[0].value > latest && distrust_.empty()) {
      singer::LogWarning("{}: a row is dated {}, in the future. Such rows are sent on every run.",
                         plan_.id, newest[0].value);
      newest = Newest(kKeysToBelieve, next.floor, latest);
    }
    if (plan_.bookmark == BookmarkMode::kRunStart) {
      next.value = std::max(
          next.value, ResolveBound(Bound{"", singer::Duration()}, round_, plan_, connection_));
    } else if (!newest.empty()) {
      next.value = std::max(next.value, KeyValue(newest[0].value));
    }
    Note(newest);
    return BelievableKey(
        kind_, newest | std::views::transform(&NotedRow::value) | std::ranges::to<std::vector>(),
        now);
  }

  KeyValue FindNewestId() {
    IncrementalBookmark& next = survey_.next;
    const NotedRows newest = Newest(1, next.value, std::nullopt);
    if (key_.IsId() && IsInteger(kind_) &&
        IdsBeganAgain(plan_, TableSql(plan_, survey_.scope), connection_, !newest.empty(), next)) {
      distrust_ = "its ids have begun again";
    }
    if (!newest.empty()) next.value = newest[0].value;
    Note(newest);
    return next.value;
  }

  void RaiseFloor(const KeyValue& believable) {
    IncrementalBookmark& next = survey_.next;
    const bool first = !survey_.saved;
    KeyValue floor = ProposeFloor(kind_, believable, connection_.Now(), next);
    if (IsDated(kind_)) floor = std::min(floor, next.value);
    // An id tells no time, so a first load counts back by rows.
    if (first && !IsDated(kind_) && !floor) floor = OldestRecentKey(next.value);
    const bool worth_asking = first && !in_snapshot_ && plan_.table->estimated_rows > kRecentRows;
    if (floor && !(worth_asking && NoWriterIsOpen(connection_))) {
      floor = in_snapshot_ ? ProbeBesideSnapshot(*floor) : ProbeBeforeSnapshot(*floor);
    }
    next.floor = floor;
  }

  // Each gives `floor`, or what is safe of it. A long probe is quicker over two connections.
  KeyValue ProbeBeforeSnapshot(const std::string& floor) {
    std::optional<Connection> second;
    try {
      if (!survey_.next.floor && plan_.table->estimated_rows > kRowsWorthSharing) {
        second.emplace(round_.settings.endpoint);
      }
    } catch (const ServerError&) {
      second.reset();  // The account may be allowed only one connection.
    }
    return LowestOpenKey(second ? *second : connection_, floor).value_or(floor);
  }

  KeyValue ProbeBesideSnapshot(const std::string& floor) {
    if (survey_.next.floor == floor) return floor;
    try {
      Connection second(round_.settings.endpoint);
      // An ALTER that waits for the snapshot would make the probe wait too, and so for ever.
      second.Query("SET lock_wait_timeout = 1");
      return LowestOpenKey(second, floor).value_or(floor);
    } catch (const ServerError& error) {
      singer::LogWarning(
          "{}: a second connection could not look for open transactions, so the next run checks "
          "more rows: {}. A replication key with an index needs none.",
          plan_.id, error.what());
      return survey_.next.floor;
    }
  }

  // Reading all rows' contents twice would double a first load, so the old ones are probed by key.
  KeyValue LowestOpenKey(Connection& dirty, const std::string& below) {
    const TableSql all(plan_, survey_.scope);
    Probe probe(dirty, connection_, plan_, all);
    KeyValue from = survey_.next.floor;
    const Probe::Depth depth = key_.IsCoarse() ? Probe::Depth::kContents : Probe::Depth::kKeys;
    const Condition& swept = survey_.sweep.recent;
    if (!swept.empty()) return probe.LowestKeyOutside(swept, from, below, depth);
    if (!key_.IsCoarse()) return probe.LowestOpenKey(from, below, depth);
    if (const KeyValue recent = survey_.saved ? std::nullopt : OldestRecentKey(below)) {
      if (KeyValue open = probe.LowestOpenKey(from, *recent, Probe::Depth::kKeys)) return open;
      from = recent;
    }
    return probe.LowestOpenKey(from, below, depth);
  }

  KeyValue OldestRecentKey(const KeyValue& through) {
    const NotedRows recent = Newest(kRecentRows, std::nullopt, through);
    return recent.size() == kRecentRows ? KeyValue(recent.back().value) : std::nullopt;
  }

  // The rows with the largest keys in [from, through], in descending order.
  NotedRows Newest(std::size_t count, const KeyValue& from, const KeyValue& through) {
    const std::vector<Condition> branches = key_.Branches([&](const std::string& name) {
      return AllOf({from ? fmt::format("{} >= {}", name, KeyLiteral(kind_, *from)) : "",
                    through ? fmt::format("{} <= {}", name, KeyLiteral(kind_, *through)) : ""});
    });
    // An id never changes, so there is no use in noting its row.
    const Projection primary = plan_.IsPageable() && !key_.IsId() ? table_.Key() : Projection();
    NotedRows rows;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      const std::string name = QuoteName(plan_.replication_key[i]->name);
      Projection what = primary;
      what.Add(name, kind_);
      const std::string sql = fmt::format("{} ORDER BY {} DESC LIMIT {}",
                                          table_.Select(what.list, branches[i]), name, count);
      for (RowReader reader(connection_, sql, what.kinds); reader.Next();) {
        if (KeyValue value = KeyValueOf(kind_, reader.row().back())) {
          rows.push_back({std::move(*value), KeyValuesOf(primary.kinds, reader.row())});
        }
      }
    }
    if (IsDated(kind_)) {
      std::erase_if(rows, [](const NotedRow& row) { return row.value.starts_with("0000-00-00"); });
      std::ranges::stable_sort(rows, std::greater(), &NotedRow::value);
      rows.resize(std::min(rows.size(), count));
    }
    return rows;
  }

  // A restore removes the rows that were added since its backup, and puts back those that were
  // edited. Where ids grow, the edited ones are those with the lowest.
  void Note(NotedRows newest) {
    if (newest.empty() || newest[0].key.empty()) return;
    std::ranges::stable_sort(newest | std::views::drop(kRowsNoted / 2), {},
                             [](const NotedRow& row) {
                               return std::pair(row.key[0].size(), std::string_view(row.key[0]));
                             });
    survey_.next.newest.assign_range(newest | std::views::take(kRowsNoted));
  }

  const Round& round_;
  const Plan& plan_;
  Connection& connection_;
  ColumnKind kind_;
  ReplicationKeySql key_;
  bool in_snapshot_;
  Survey survey_;
  TableSql table_;
  std::string_view distrust_;
};

}  // namespace

Outset FindOutset(const Round& round, const Plan& plan, Connection& connection) {
  round.progress.Advance(plan.stream, 0, 0, 0);
  const auto saved = round.bookmarks.Find<IncrementalBookmark>(plan);
  if (!saved) {
    if (round.bookmarks.HasUsable(plan.id)) LogRereading(plan, kPlanHasChanged);
    return {};
  }
  const std::string_view why_not = RefreshIsDue(plan, *saved, round.started_at)
                                       ? kRefreshIsDue
                                       : WhyRewound(round, plan, connection, *saved);
  if (why_not.empty()) return {saved, saved->start, NeedsSweep(plan, *saved)};
  LogRereading(plan, why_not);
  return {std::nullopt, saved->start};
}

Survey SurveyTable(const Round& round, const Plan& plan, Connection& connection, Outset outset) {
  if (auto survey = Surveyor(round, plan, connection, outset).Finish()) return std::move(*survey);
  outset.saved.reset();
  return Surveyor(round, plan, connection, outset).Finish().value();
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
