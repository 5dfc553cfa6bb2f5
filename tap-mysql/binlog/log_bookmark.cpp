#include "tap-mysql/binlog/log_bookmark.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "common/json.h"
#include "common/text.h"
#include "tap-mysql/sync/table_sql.h"

namespace tap::binlog {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;

std::optional<LogPoint> PointIn(const Json& written, const char* file, const char* offset) {
  const std::string name = TextOf(Member(written, file));
  if (name.empty()) return std::nullopt;
  const std::string text = TextOf(Member(written, offset));
  const std::optional<std::int64_t> number = singer::ParseInteger(text);
  if (!number || *number < 0) {
    throw singer::SettingsError(
        fmt::format("the state's {} \"{}\" is not an offset. Correct it, or use --full-refresh.",
                    offset, text));
  }
  return LogPoint{name, static_cast<std::uint64_t>(*number)};
}

}  // namespace

std::string LayoutOf(const Table& table) {
  std::string text;
  for (const Column& column : table.columns) {
    text += fmt::format("{} {} {}\n", column.name, column.column_type, column.charset);
  }
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::optional<LogBookmark> ParseLogBookmark(const Json& written, const Plan& plan) {
  const std::optional<LogPoint> point = PointIn(written, "log_file", "log_pos");
  if (!point) return std::nullopt;
  LogBookmark bookmark;
  bookmark.position.point = *point;
  if (Member(written, "plan").is_null()) {
    const bool half_loaded = !Member(written, "max_pk_values").is_null() ||
                             !Member(written, "last_pk_fetched").is_null();
    return half_loaded ? std::nullopt : std::optional(bookmark);
  }
  const std::optional<Bookmark> load = ParseBookmark(written, plan);
  if (!load || Member(written, "layout") != LayoutOf(*plan.table)) return std::nullopt;
  bookmark.load = *load;
  if (bookmark.IsLoading() && !TableSql(plan).IsPageable()) return std::nullopt;
  Position& position = bookmark.position;
  position.server = TextOf(Member(written, "server"));
  position.file_begun = singer::ParseInteger(TextOf(Member(written, "log_begun"))).value_or(0);
  position.gtids = GtidSet::Parse(TextOf(Member(written, "gtid_set"))).value_or(GtidSet());
  bookmark.newest_rows = PointIn(written, "rows_file", "rows_pos");
  return bookmark;
}

Report ReportOf(const Plan& plan, Outcome outcome, const LogBookmark& bookmark) {
  Report report = tap::ReportOf(plan, outcome, bookmark.load);
  const Position& position = bookmark.position;
  const std::optional<LogPoint>& rows = bookmark.newest_rows;
  const Json members = {{"layout", LayoutOf(*plan.table)},
                        {"log_file", position.point.file},
                        {"log_pos", position.point.offset},
                        {"log_begun", position.file_begun},
                        {"server", position.server},
                        {"gtid_set", position.gtids.Text()},
                        {"rows_file", rows ? Json(rows->file) : Json()},
                        {"rows_pos", rows ? Json(rows->offset) : Json()}};
  report.bookmark.back() = ',';
  report.bookmark += singer::Dump(members).substr(1);
  return report;
}

}  // namespace tap::binlog
