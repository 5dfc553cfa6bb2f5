#include "tap-mysql/sync/bookmark.h"

#include <fmt/core.h>

#include <cmath>

#include "common/json.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;

Json KeyNames(const Plan& plan) {
  const std::vector<std::string> names = NamesOf(plan.replication_key);
  if (names.empty()) return nullptr;
  return names.size() == 1 ? Json(names[0]) : Json(names);
}

KeyValue KeyIn(const Json& value, ColumnKind kind, std::string_view member) {
  if (value.is_null()) return std::nullopt;
  std::string text = TextOf(value);
  // Another tap's long decimal has been through a double, which may have rounded it up.
  constexpr std::size_t kDigitsOfDouble = 16;
  if (kind == ColumnKind::kDecimal && value.is_number_float() && text.size() > kDigitsOfDouble) {
    text = fmt::format("{}", std::nextafter(value.get<double>(), -HUGE_VAL));
  }
  KeyValue key = ParseKeyValue(kind, text);
  if (!key) {
    throw singer::SettingsError(fmt::format(
        "the state's {} \"{}\" is not a value of the key. Correct it (a date begins with the "
        "year), or use --full-refresh.",
        member, text));
  }
  return key;
}

std::optional<std::int64_t> NumberIn(const Json& written, std::string_view member) {
  return singer::ParseInteger(TextOf(Member(written, member)));
}

std::optional<singer::Time> TimeIn(const Json& written, std::string_view member) {
  const Json& value = Member(written, member);
  return value.is_string() ? singer::ParseTime(TextOf(value)) : std::nullopt;
}

void ParseKeyedPart(const Json& written, ColumnKind kind, Bookmark& bookmark) {
  const auto key = [&](const char* member) { return KeyIn(Member(written, member), kind, member); };
  const auto digest = [&](const char* member) {
    const Json& value = Member(written, member);
    return value.is_string() ? Digest::Parse(TextOf(value)) : std::nullopt;
  };
  bookmark.value = key("replication_key_value");
  bookmark.floor = written.contains("floor") && bookmark.value ? key("floor") : bookmark.value;
  bookmark.start = key("start");
  bookmark.mark = key("mark");
  bookmark.mark_time = TimeIn(written, "mark_time");
  if (const auto length = NumberIn(written, "lookback_ms")) {
    bookmark.lookback = std::chrono::milliseconds(std::clamp(*length, 0L, INT64_MAX / 1000));
  }
  bookmark.window = digest("window_rows");
  bookmark.boundary = digest("boundary_rows");
  bookmark.unkeyed = digest("unkeyed_rows");
  bookmark.first_key = key("first_key");
  bookmark.first_rows = digest("first_rows");
}

template <typename Value, typename Write>
Json OrNullJson(const std::optional<Value>& value, const Write& write) {
  return value ? Json(std::invoke(write, *value)) : Json();
}

}  // namespace

std::optional<Bookmark> ParseBookmark(const Json& written, const Plan& plan) {
  const Json& fingerprint = Member(written, "plan");
  if (fingerprint.is_null()) {
    // Another tap's, or written by hand, perhaps without naming the key.
    const Json& name = Member(written, "replication_key");
    if (plan.replication_key.empty() || Member(written, "replication_key_value").is_null() ||
        (!name.is_null() && singer::Lower(TextOf(name)) != singer::Lower(TextOf(KeyNames(plan))))) {
      return std::nullopt;
    }
  } else if (fingerprint != plan.Fingerprint()) {
    return std::nullopt;
  }
  Bookmark bookmark;
  if (const auto number = NumberIn(written, "checkpoint")) {
    bookmark.checkpoint = {*number, NumberIn(written, "load")};
  }
  bookmark.synced_at = TimeIn(written, "synced_at");
  if (bookmark.checkpoint && bookmark.checkpoint->load) {
    const Json& position = Member(written, "resume_after");
    if (!position.is_array() || position.size() != plan.key.size()) return std::nullopt;
    for (std::size_t i = 0; i < position.size(); ++i) {
      const KeyValue part = KeyIn(position[i], plan.key[i]->kind, "resume_after");
      if (!part) return std::nullopt;
      bookmark.resume_after.push_back(*part);
    }
  }
  if (!plan.replication_key.empty()) ParseKeyedPart(written, plan.KeyKind(), bookmark);
  return bookmark;
}

std::int64_t NextCheckpoint(const std::optional<Checkpoint>& previous) {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(singer::Now().time_since_epoch());
  return std::max(now.count(), previous ? std::min(previous->number, INT64_MAX - 1) + 1 : 0);
}

Report ReportOf(const Plan& plan, Outcome outcome, const Bookmark& bookmark) {
  const ColumnKind kind = plan.replication_key.empty() ? ColumnKind::kText : plan.KeyKind();
  const auto& checkpoint = bookmark.checkpoint;
  Json written = Json::object();
  auto& members = written.get_ref<Json::object_t&>();
  members.reserve(20);
  written["replication_key"] = KeyNames(plan);
  written["replication_key_value"] = KeyAsJson(kind, bookmark.value);
  written["plan"] = plan.Fingerprint();
  written["checkpoint"] = OrNullJson(checkpoint, &Checkpoint::number);
  written["load"] = checkpoint && checkpoint->load ? Json(*checkpoint->load) : Json();
  written["resume_after"] = bookmark.resume_after.empty() ? Json() : Json(bookmark.resume_after);
  written["synced_at"] = OrNullJson(bookmark.synced_at, singer::FormatTime);
  if (!plan.replication_key.empty()) {
    written["start"] = KeyAsJson(kind, bookmark.start);
    written["floor"] = KeyAsJson(kind, bookmark.floor);
    written["mark"] = KeyAsJson(kind, bookmark.mark);
    written["mark_time"] = OrNullJson(bookmark.mark_time, singer::FormatTime);
    written["lookback_ms"] = OrNullJson(bookmark.lookback, [](singer::Duration length) {
      return std::chrono::ceil<std::chrono::milliseconds>(length).count();
    });
    written["window_rows"] = OrNullJson(bookmark.window, &Digest::Text);
    written["boundary_rows"] = OrNullJson(bookmark.boundary, &Digest::Text);
    written["unkeyed_rows"] = OrNullJson(bookmark.unkeyed, &Digest::Text);
    written["first_key"] = KeyAsJson(kind, bookmark.first_key);
    written["first_rows"] = OrNullJson(bookmark.first_rows, &Digest::Text);
  }
  return {plan.id, outcome, singer::Dump(written), checkpoint, bookmark.value};
}

bool IsDue(const Plan& plan, const Json& written, singer::Time now) {
  const bool is_window = plan.bookmark == BookmarkMode::kNone;
  if (!plan.every || (plan.end && !is_window)) return true;
  const std::optional<singer::Time> last = TimeIn(written, "synced_at");
  if (!last || *last > now || (!is_window && Member(written, "plan") != plan.Fingerprint())) {
    return true;
  }
  // A scheduler's ticks are uneven, and one that is a moment early must not wait for the next.
  const singer::Duration slack =
      std::min<singer::Duration>(*plan.every / 20, std::chrono::seconds(30));
  return now >= *last + *plan.every - slack;
}

}  // namespace tap
