#include "tap-mysql/catalog/column_facts.h"

#include <algorithm>
#include <map>

#include "common/text.h"

namespace tap {
namespace {

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

ColumnKind KindOf(const Column& column) {
  const std::string& type = column.data_type;
  if (type.ends_with("point") || type.ends_with("linestring") || type.ends_with("polygon") ||
      type.starts_with("geom")) {
    return ColumnKind::kSpatial;
  }
  if (type.ends_with("int")) {
    return Contains(column.column_type, "unsigned") ? ColumnKind::kUnsigned : ColumnKind::kSigned;
  }
  if (type.ends_with("blob") || type.ends_with("binary") || type == "vector") {
    return ColumnKind::kBinary;
  }
  static const std::map<std::string_view, ColumnKind> kKinds = {
      {"year", ColumnKind::kUnsigned},     {"bit", ColumnKind::kBit},
      {"decimal", ColumnKind::kDecimal},   {"float", ColumnKind::kFloat},
      {"double", ColumnKind::kDouble},     {"date", ColumnKind::kDate},
      {"datetime", ColumnKind::kDateTime}, {"timestamp", ColumnKind::kTimestamp},
      {"time", ColumnKind::kTime}};
  const auto found = kKinds.find(type);
  return found == kKinds.end() ? ColumnKind::kText : found->second;
}

// MariaDB lets a virtual column call these; the server prints their names in lower case.
bool DependsOnClockOrChance(const std::string& expression) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"current_", "curdate(", "curtime(", "now(", "utc_",
                                              "sysdate(", "unix_timestamp()", "rand(", "uuid"},
      [&](std::string_view call) { return Contains(expression, call); });
}

}  // namespace

Column ColumnFrom(const std::vector<std::string>& row) {
  Column column;
  column.name = row[2];
  column.data_type = singer::Lower(row[3]);
  column.column_type = row[4];
  column.charset = row[5];
  column.expression = row[10];
  column.collation = row[11];
  column.kind = KindOf(column);
  column.fraction_digits = static_cast<int>(singer::CountIn(row[6]));
  column.nullable = row[7] == "YES";
  const std::string extra = singer::Lower(row[8]);
  const std::string fallback = singer::Lower(row[9]);
  column.auto_increment = Contains(extra, "auto_increment");
  column.stamped_by_server =
      Contains(extra, "on update") &&
      (fallback.empty() || fallback == "null" || Contains(fallback, "0000-") ||
       Contains(fallback, "current_timestamp") || Contains(fallback, "now("));
  column.is_virtual = Contains(extra, "virtual");
  column.changes_unwritten = column.is_virtual && DependsOnClockOrChance(column.expression);
  return column;
}

}  // namespace tap
