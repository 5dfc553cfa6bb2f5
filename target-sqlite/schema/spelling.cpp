#include "target-sqlite/schema/spelling.h"

#include <fmt/core.h>

#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr const char* kRealDate = "[1-9]*-[01][0-9]-[0-3][0-9]*";
constexpr std::size_t kDateLength = 10;
constexpr std::int64_t kRowsSampled = 1000;

// A stored value that matches `glob`. Only for a key is it worth reading the whole table.
std::string Sample(Database& db, const Layout& layout, const Column& column, const char* glob) {
  return db
      .Prepare(fmt::format("SELECT v FROM (SELECT {} AS v FROM {} LIMIT ?) "
                           "WHERE v GLOB ? AND v NOT GLOB '*-00*'",
                           QuoteName(column.name), layout.Stored()))
      .Text({HasName(layout.key, column.name) ? std::int64_t{-1} : kRowsSampled, glob})
      .value_or("");
}

bool IsDated(const Column& column) {
  return column.field != nullptr &&
         (column.field->format == "date" || column.field->format == "date-time");
}

// The tap sends a date, or a date-time with +00:00 and a fraction unless that is zero.
std::string DateForm(std::string_view sample, const Field& field) {
  const bool date = field.format == "date" || field.source_type == "date";
  const std::string clock =
      field.format == "date" ? "{0} || 'T00:00:00'" : "substr({0}, 1, length({0}) - 6)";
  std::string form;
  if (sample.size() == kDateLength && date) {
    form = "substr({0}, 1, 10)";
  } else if (sample.size() <= kDateLength) {
    return "{0}";
  } else if (sample.ends_with('Z')) {
    form = "substr(" + clock + " || '.000000', 1, 26) || 'Z'";
  } else {
    form = sample.ends_with("+00:00") ? clock + " || '+00:00'" : clock;
  }
  return "CASE WHEN date({0}, '+0 days') = substr({0}, 1, 10) THEN " + form + " ELSE {0} END";
}

std::string HexForm(std::string_view sample, const Field& field) {
  const bool lower = sample.find_first_of("abcdef") != std::string_view::npos;
  const std::string hex = field.kind == Kind::kHex ? "hex({0})" : "{0}";
  return "CASE WHEN {0} NOTNULL THEN " + (lower ? "lower(" + hex + ")" : hex) + " END";
}

}  // namespace

void FollowStoredSpelling(Database& db, const StreamSchema& schema, Origin origin, Layout& layout) {
  const bool another_taps_rows = schema.hints && origin == Origin::kMeltano;
  for (Column& column : layout.columns) {
    if (column.field == nullptr) continue;
    const Field& field = *column.field;
    column.form = "{0}";
    if (column.affinity != Affinity::kText) continue;
    if (field.kind == Kind::kHex || (another_taps_rows && field.format == "binary")) {
      column.form = HexForm(Sample(db, layout, column, "*[A-Fa-f]*"), field);
    } else if (another_taps_rows && IsDated(column)) {
      column.form = DateForm(Sample(db, layout, column, kRealDate), field);
    } else if (field.kind != Kind::kBase64 &&
               (field.kind != Kind::kText || !column.members.empty())) {
      column.form = "CAST({0} AS TEXT)";  // As storing would, so that comparisons agree.
    }
  }
}

void RespellDateKeys(Database& db, const Layout& layout) {
  for (const Column& column : layout.Named(layout.key)) {
    if (!IsDated(column)) continue;
    const std::string sample = Sample(db, layout, column, kRealDate);
    const bool wants_date = column.field->format == "date";
    if (sample.empty() || wants_date == (sample.size() == kDateLength)) continue;
    db.Execute(
        fmt::format("UPDATE OR IGNORE {0} SET {1} = substr({1}, 1, 10) || '{2}' "
                    "WHERE date({1}, '+0 days') = substr({1}, 1, 10)",
                    layout.Stored(), QuoteName(column.name), wants_date ? "" : "T00:00:00+00:00"));
  }
}

}  // namespace target
