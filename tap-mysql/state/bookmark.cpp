#include "tap-mysql/state/bookmark.h"

#include <fmt/core.h>

#include <cmath>

#include "common/errors.h"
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

std::optional<singer::Time> TimeIn(const Json& written, std::string_view member) {
  return singer::ParseTime(TextOf(Member(written, member)));
}

std::optional<binlog::LogPoint> PointIn(const Json& written, const char* file, const char* offset) {
  const std::string name = TextOf(Member(written, file));
  if (name.empty()) return std::nullopt;
  const std::string text = TextOf(Member(written, offset));
  const std::optional<std::int64_t> number = singer::ParseInteger(text);
  if (!number || *number < 0) {
    throw singer::SettingsError(
        fmt::format("the state's {} \"{}\" is not an offset. Correct it, or use --full-refresh.",
                    offset, text));
  }
  return binlog::LogPoint{name, static_cast<std::uint64_t>(*number)};
}

Json TimeOrNull(const std::optional<singer::Time>& time) {
  return time ? Json(singer::FormatTime(*time)) : Json();
}

// A number where JSON keeps its digits, otherwise text.
Json KeyAsJson(ColumnKind kind, const KeyValue& value) {
  if (!value) return nullptr;
  if (!IsNumeric(kind) || kind == ColumnKind::kDecimal) return *value;
  Json number = Json::parse(*value, nullptr, /*allow_exceptions=*/false);
  return number.is_number() ? number : Json(*value);
}

constexpr std::pair<const char*, KeyValue IncrementalBookmark::*> kKeyValues[] = {
    {"replication_key_value", &IncrementalBookmark::value},
    {"start", &IncrementalBookmark::start},
    {"floor", &IncrementalBookmark::floor},
    {"mark", &IncrementalBookmark::next_floor},
    {"first_key", &IncrementalBookmark::first_key}};

constexpr std::pair<const char*, std::optional<Checksum> IncrementalBookmark::*> kChecksums[] = {
    {protocol::kChecksumMembers[0], &IncrementalBookmark::window},
    {protocol::kChecksumMembers[1], &IncrementalBookmark::boundary},
    {protocol::kChecksumMembers[2], &IncrementalBookmark::unkeyed},
    {"oldest_rows", &IncrementalBookmark::oldest_rows}};

// Nothing unless `written` holds a whole primary key.
std::vector<std::string> PrimaryKeyIn(const Json& written, const Plan& plan, const char* member) {
  if (!written.is_array() || written.size() != plan.key.size() || !plan.IsPageable()) return {};
  std::vector<std::string> key;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const KeyValue part = KeyIn(written[i], plan.key[i]->kind, member);
    if (!part) return {};
    key.push_back(*part);
  }
  return key;
}

// The shared part, of a bookmark that is known to fit the plan.
bool ParseShared(const Json& written, const Plan& plan, Bookmark& bookmark) {
  bookmark.checkpoint = protocol::CheckpointIn(written);
  bookmark.synced_at = TimeIn(written, "synced_at");
  bookmark.refreshed_at = TimeIn(written, "refreshed_at");
  if (!bookmark.checkpoint || !bookmark.checkpoint->load) return true;
  bookmark.resume_after = PrimaryKeyIn(Member(written, "resume_after"), plan, "resume_after");
  return bookmark.IsLoading();
}

}  // namespace

std::int64_t Bookmark::Advance() {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(singer::Now().time_since_epoch());
  const std::int64_t number =
      std::max(now.count(), checkpoint ? std::min(checkpoint->number, INT64_MAX - 1) + 1 : 0);
  const std::int64_t load = checkpoint ? checkpoint->load.value_or(number) : number;
  checkpoint = {number, IsLoading() ? std::optional(load) : std::nullopt};
  return number;
}

Update UpdateOf(const Plan& plan, protocol::Outcome outcome, const Bookmark& bookmark) {
  const auto& checkpoint = bookmark.checkpoint;
  Json written = Json::object();
  written.get_ref<Json::object_t&>().reserve(24);  // Growing would copy every member.
  written["replication_key"] = KeyNames(plan);
  written["replication_key_value"] = nullptr;
  written["plan"] = plan.Fingerprint();
  written["checkpoint"] = checkpoint ? Json(checkpoint->number) : Json();
  written["load"] = checkpoint ? singer::OrNull(checkpoint->load) : Json();
  written["resume_after"] = bookmark.IsLoading() ? Json(bookmark.resume_after) : Json();
  written["synced_at"] = TimeOrNull(bookmark.synced_at);
  written["refreshed_at"] = TimeOrNull(bookmark.refreshed_at);
  return {{plan.id, outcome, checkpoint}, std::move(written)};
}

bool ParseBookmark(const Json& written, const Plan& plan, Bookmark& bookmark) {
  return Member(written, "plan") == plan.Fingerprint() && ParseShared(written, plan, bookmark);
}

Update UpdateOf(const Plan& plan, protocol::Outcome outcome, const IncrementalBookmark& bookmark) {
  Update update = UpdateOf(plan, outcome, static_cast<const Bookmark&>(bookmark));
  update.report.highest_key = bookmark.value;
  Json& written = update.bookmark;
  for (const auto& [name, value] : kKeyValues) {
    written[name] = KeyAsJson(plan.ReplicationKind(), bookmark.*value);
  }
  for (const auto& [name, checksum] : kChecksums) {
    written[name] = bookmark.*checksum ? Json((bookmark.*checksum)->Text()) : Json();
  }
  written["created"] = bookmark.created;
  written["indexes"] = bookmark.indexes;
  Json& newest = written["newest"] = Json::array();
  for (const auto& [value, key] : bookmark.newest) {
    newest.push_back({{"value", value}, {"key", key}});
  }
  written["mark_time"] = TimeOrNull(bookmark.next_floor_seen);
  written["lookback_ms"] =
      bookmark.lookback
          ? Json(std::chrono::ceil<std::chrono::milliseconds>(*bookmark.lookback).count())
          : Json();
  return update;
}

bool ParseBookmark(const Json& written, const Plan& plan, IncrementalBookmark& bookmark) {
  // Another tap's, or one written by hand, has no plan and perhaps does not name the column.
  const Json& name = Member(written, "replication_key");
  const bool fits = Member(written, "plan").is_null()
                        ? !Member(written, "replication_key_value").is_null() &&
                              (name.is_null() ||
                               singer::Lower(TextOf(name)) == singer::Lower(TextOf(KeyNames(plan))))
                        : Member(written, "plan") == plan.Fingerprint();
  if (!fits || !ParseShared(written, plan, bookmark)) return false;
  for (const auto& [member, value] : kKeyValues) {
    bookmark.*value = KeyIn(Member(written, member), plan.ReplicationKind(), member);
  }
  if (!written.contains("floor") || !bookmark.value) bookmark.floor = bookmark.value;
  for (const auto& [member, checksum] : kChecksums) {
    if (Member(written, member).is_string()) {
      bookmark.*checksum = Checksum::Parse(TextOf(written[member]));
    }
  }
  bookmark.created = TextOf(Member(written, "created"));
  bookmark.indexes = singer::CountIn(TextOf(Member(written, "indexes")));
  for (const Json& row : Member(written, "newest")) {
    const KeyValue value = KeyIn(Member(row, "value"), plan.ReplicationKind(), "newest");
    const std::vector<std::string> key = PrimaryKeyIn(Member(row, "key"), plan, "newest");
    if (value && !key.empty()) bookmark.newest.push_back({*value, key});
  }
  bookmark.next_floor_seen = TimeIn(written, "mark_time");
  if (const auto length = singer::ParseInteger(TextOf(Member(written, "lookback_ms")))) {
    bookmark.lookback = std::chrono::milliseconds(std::clamp(*length, 0L, INT64_MAX / 1000));
  }
  return true;
}

Update UpdateOf(const Plan& plan, protocol::Outcome outcome, const LogBookmark& bookmark) {
  Update update = UpdateOf(plan, outcome, static_cast<const Bookmark&>(bookmark));
  const binlog::Position& position = bookmark.position;
  const std::optional<binlog::LogPoint>& rows = bookmark.newest_rows;
  update.bookmark.update({{"layout", plan.table->Layout()},
                          {"log_file", position.point.file},
                          {"log_pos", position.point.offset},
                          {"log_begun", position.file_begun},
                          {"server", position.server},
                          {"gtid_set", position.gtids.Text()},
                          {"rows_file", rows ? Json(rows->file) : Json()},
                          {"rows_pos", rows ? Json(rows->offset) : Json()}});
  return update;
}

bool ParseBookmark(const Json& written, const Plan& plan, LogBookmark& bookmark) {
  const std::optional<binlog::LogPoint> point = PointIn(written, "log_file", "log_pos");
  if (!point) return false;
  binlog::Position& position = bookmark.position;
  position.point = *point;
  if (Member(written, "plan")
          .is_null()) {  // A Python tap's, which serves unless it is half loaded.
    return Member(written, "max_pk_values").is_null() &&
           Member(written, "last_pk_fetched").is_null();
  }
  if (!ParseBookmark(written, plan, static_cast<Bookmark&>(bookmark)) ||
      Member(written, "layout") != plan.table->Layout()) {
    return false;
  }
  position.server = TextOf(Member(written, "server"));
  position.file_begun = singer::ParseInteger(TextOf(Member(written, "log_begun"))).value_or(0);
  position.gtids =
      binlog::GtidSet::Parse(TextOf(Member(written, "gtid_set"))).value_or(binlog::GtidSet());
  bookmark.newest_rows = PointIn(written, "rows_file", "rows_pos");
  return true;
}

}  // namespace tap
