#include "tap-mysql/incremental/floor.h"

#include <algorithm>

namespace tap {
namespace {

using std::chrono::hours;

constexpr hours kEasternmostZone(14);
constexpr hours kWesternmostZone(-12);
constexpr hours kNightBegins(21);
constexpr hours kNightEnds(4);
constexpr singer::Time kEarliestTime = std::chrono::sys_days(std::chrono::year(1) / 1 / 1);

// An impossible day counts as the start of its year, which errs on the safe side.
singer::Time TimeOf(const std::string& key) {
  if (const auto time = singer::ParseTime(key)) return *time;
  return singer::ParseTime(key.substr(0, 4) + "-01-01").value_or(kEarliestTime);
}

}  // namespace

std::string KeyAt(ColumnKind kind, singer::Time time) {
  const std::string text = singer::FormatTime(std::max(time, kEarliestTime));
  return kind == ColumnKind::kDate ? text.substr(0, text.find('T')) : text;
}

std::string LatestPossibleKey(ColumnKind kind, singer::Time now) {
  return KeyAt(kind, now + kEasternmostZone);
}

KeyValue BelievableKey(ColumnKind kind, const std::vector<std::string>& newest, singer::Time now) {
  const std::string reached =
      KeyAt(kind, kind == ColumnKind::kTimestamp ? now : now + kWesternmostZone);
  for (std::size_t i = 0; i < newest.size(); ++i) {
    if (newest[i] <= reached) return newest[i];
    if (i + 1 == kKeysToBelieve) return kind == ColumnKind::kTimestamp ? reached : newest[i];
  }
  return std::nullopt;
}

std::string KeyBefore(ColumnKind kind, const std::string& key, singer::Duration length) {
  const singer::Time time = TimeOf(key) - length;
  const singer::Duration of_day = time - std::chrono::floor<std::chrono::days>(time);
  const bool may_repeat =
      kind == ColumnKind::kDateTime && (of_day >= kNightBegins || of_day < kNightEnds);
  return KeyAt(kind, may_repeat ? std::chrono::floor<hours>(time) : time);
}

KeyValue ProposeFloor(ColumnKind kind, const KeyValue& believable, singer::Time now,
                      IncrementalBookmark& bookmark) {
  const singer::Duration lookback = bookmark.lookback.value_or(singer::Duration());
  if (!bookmark.next_floor || !bookmark.next_floor_seen || lookback == singer::Duration::zero()) {
    bookmark.next_floor = believable;
    bookmark.next_floor_seen = now;
  }
  KeyValue aged;
  if (now >= *bookmark.next_floor_seen + lookback) {
    aged = bookmark.next_floor;
    bookmark.next_floor = believable;
    bookmark.next_floor_seen = now;
  }
  // It was the largest key once, so it is not below any floor of that time.
  if (!IsDated(kind)) return aged ? aged : bookmark.floor;
  KeyValue floor = bookmark.floor;
  if (aged) floor = std::max(floor, KeyValue(KeyBefore(kind, *aged, singer::Duration::zero())));
  if (believable) floor = std::max(floor, KeyValue(KeyBefore(kind, *believable, lookback)));
  return floor;
}

}  // namespace tap
