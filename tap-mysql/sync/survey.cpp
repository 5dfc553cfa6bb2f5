#include "tap-mysql/sync/survey.h"

#include "common/log.h"
#include "tap-mysql/sync/floor.h"
#include "tap-mysql/sync/key_finder.h"
#include "tap-mysql/sync/probe.h"
#include "tap-mysql/sync/table_sync.h"

namespace tap {
namespace {

constexpr std::chrono::minutes kLookback(5);
// The probe sees nothing of a transaction that is open on the primary.
constexpr std::chrono::hours kReplicaLookback(1);
// How many of the newest rows a first load treats as possibly still changing.
constexpr std::size_t kRecentRows = 10000;

constexpr std::uint64_t kRowsWorthSharing = 100000;

class Surveyor {
 public:
  Surveyor(const Run& run, const Plan& plan, Connection& connection, std::optional<Bookmark> saved)
      : run_(run),
        plan_(plan),
        connection_(connection),
        kind_(plan.KeyKind()),
        key_(plan),
        survey_(Begin(std::move(saved))),
        table_(plan, survey_.scope),
        finder_(connection, plan, table_) {}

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
  Survey Begin(std::optional<Bookmark> saved) const {
    const singer::Duration lookback =
        plan_.lookback.value_or(connection_.is_read_only() ? kReplicaLookback : kLookback);
    if (saved && saved->value && IsDated(kind_)) WidenWindow(lookback, *saved);
    Bookmark next = saved.value_or(Bookmark());
    next.lookback = lookback;
    next.synced_at.reset();
    // A relative start is fixed at the first load, or a late run would leave a gap.
    const bool relative = plan_.start && plan_.start->from_run_start;
    if (!saved || !relative) next.start = ResolveBound(plan_.start, run_, plan_, connection_);
    Condition scope = next.start ? AnyOf({key_.Is(">=", *next.start), key_.Unkeyed()}) : "";
    return {std::move(saved), std::move(next), std::move(scope)};
  }

  void WidenWindow(singer::Duration lookback, Bookmark& saved) const {
    singer::Duration reach =
        saved.lookback && lookback > *saved.lookback ? lookback : singer::Duration();
    // Some taps write a TIMESTAMP in the server's zone, and call it UTC.
    if (!saved.checkpoint && kind_ == ColumnKind::kTimestamp) reach = connection_.zone_offset();
    if (reach <= singer::Duration::zero()) return;
    saved.floor =
        std::min(saved.floor, KeyValue(KeyBefore(kind_, saved.value.value_or(""), reach)));
  }

  KeyValue FindNewestTime() {
    Bookmark& next = survey_.next;
    const singer::Time now = connection_.Now();
    const std::string latest = LatestPossibleKey(kind_, now);
    if (next.value > latest) distrust_ = "its bookmark lies in the future";
    std::vector<std::string> newest = finder_.Newest(kKeysToBelieve, next.floor, std::nullopt);
    if (!newest.empty() && newest[0] > latest && distrust_.empty()) {
      singer::LogWarning("{}: a row is dated {}, in the future. Such rows are sent on every run.",
                         plan_.id, newest[0]);
      newest = finder_.Newest(kKeysToBelieve, next.floor, latest);
    }
    if (plan_.bookmark == BookmarkMode::kRunStart) {
      next.value = std::max(next.value,
                            ResolveBound(Bound{"", singer::Duration()}, run_, plan_, connection_));
    } else if (!newest.empty()) {
      next.value = std::max(next.value, KeyValue(newest[0]));
    }
    return BelievableKey(kind_, newest, now);
  }

  KeyValue FindNewestId() {
    Bookmark& next = survey_.next;
    const std::vector<std::string> newest = finder_.Newest(1, next.value, std::nullopt);
    if (key_.IsId() && IsInteger(kind_) &&
        (finder_.NoteOldestRows(next) ||
         (newest.empty() && next.value && finder_.WillReuse(*next.value)))) {
      distrust_ = "its ids have begun again";
    }
    if (!newest.empty()) next.value = newest[0];
    return next.value;
  }

  void RaiseFloor(const KeyValue& believable) {
    Bookmark& next = survey_.next;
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
    Probe probe(connection_, plan_, table_, scans_much ? &run_.request.endpoint : nullptr);
    KeyValue from = survey_.next.floor;
    if (!key_.IsCoarse()) return probe.LowestOpenKey(from, below, Probe::Depth::kKeys);
    if (const KeyValue recent = survey_.saved ? std::nullopt : OldestRecentKey(below)) {
      if (KeyValue open = probe.LowestOpenKey(from, *recent, Probe::Depth::kKeys)) return open;
      from = recent;
    }
    return probe.LowestOpenKey(from, below, Probe::Depth::kContents);
  }

  KeyValue OldestRecentKey(const KeyValue& through) {
    const std::vector<std::string> recent = finder_.Newest(kRecentRows, std::nullopt, through);
    return recent.size() == kRecentRows ? KeyValue(recent.back()) : std::nullopt;
  }

  const Run& run_;
  const Plan& plan_;
  Connection& connection_;
  ColumnKind kind_;
  KeySql key_;
  Survey survey_;
  TableSql table_;
  KeyFinder finder_;
  std::string_view distrust_;
};

}  // namespace

Survey SurveyTable(const Run& run, const Plan& plan, Connection& connection) {
  run.progress.Advance(plan.stream, 0, 0, 0);
  const singer::Json written = run.BookmarkOf(plan.id);
  std::optional<Bookmark> saved = ParseBookmark(written, plan);
  if (saved && !saved->resume_after.empty() && !TableSql(plan).IsPageable()) saved.reset();
  if (saved) {
    if (auto survey = Surveyor(run, plan, connection, std::move(saved)).Finish()) {
      return std::move(*survey);
    }
  } else if (written.contains("replication_key")) {
    singer::LogInfo(
        "{}: reading the table again, because its columns, keys or settings have changed.",
        plan.id);
  }
  return Surveyor(run, plan, connection, std::nullopt).Finish().value();
}

}  // namespace tap
