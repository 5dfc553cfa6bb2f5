#pragma once

#include <string>
#include <vector>

#include "tap-mysql/state/bookmark.h"

// The floor is the key below which no row can still commit. These rules say how far it may rise if
// the probe finds no open transaction in the way. docs/guarantees.md says why they are safe.
namespace tap {

// How many of the newest keys BelievableKey needs.
inline constexpr std::size_t kKeysToBelieve = 100;

// A time as a value of a key. REQUIRES: the kind is dated.
[[nodiscard]] std::string KeyAt(ColumnKind kind, singer::Time time);

// No clock on Earth shows a later time. A key beyond it never becomes the bookmark.
[[nodiscard]] std::string LatestPossibleKey(ColumnKind kind, singer::Time now);

// The newest key that the writers' clock has surely reached. The zone of a DATETIME is unknown, so
// a recent one is believed only once many rows follow it. `newest` is in descending order.
[[nodiscard]] KeyValue BelievableKey(ColumnKind kind, const std::vector<std::string>& newest,
                                     singer::Time now);

// `key` less a duration, rounded down to the hour at night, when clocks may be turned back.
// REQUIRES: the kind is dated.
[[nodiscard]] std::string KeyBefore(ColumnKind kind, const std::string& key,
                                    singer::Duration length);

// Returns the highest floor that time alone allows, which is not below the bookmark's, and renews
// the bookmark's next floor. REQUIRES: the bookmark has its look-back.
[[nodiscard]] KeyValue ProposeFloor(ColumnKind kind, const KeyValue& believable, singer::Time now,
                                    IncrementalBookmark& bookmark);

}  // namespace tap
