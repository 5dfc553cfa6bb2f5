#include "target-sqlite/schema/spelling.h"

#include <fmt/core.h>

#include "common/text.h"
#include "target-sqlite/decode/messages.h"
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

std::string FormOf(Database& db, const Layout& layout, const Column& column,
                   bool another_taps_rows) {
  const Field& field = *column.field;
  if (column.affinity != Affinity::kText) return "{0}";
  if (field.kind == Kind::kHex || (another_taps_rows && field.format == "binary")) {
    return HexForm(Sample(db, layout, column, "*[A-Fa-f]*"), field);
  }
  if (another_taps_rows && IsDated(column)) {
    return DateForm(Sample(db, layout, column, kRealDate), field);
  }
  const bool is_text = field.kind == Kind::kText && column.members.empty();
  // The cast is what storing would do, so that comparisons agree.
  return is_text || field.kind == Kind::kBase64 ? "{0}" : "CAST({0} AS TEXT)";
}

// Their cells follow the fields'. One whose field is absent from this run has none, and is nulled.
void AddExactColumns(const TableEntry& entry, Layout& layout) {
  for (std::size_t i = 0, end = layout.columns.size(); i < end && !entry.exact.empty(); ++i) {
    const auto name = entry.exact.find(singer::Lower(layout.columns[i].name));
    if (name == entry.exact.end()) continue;
    Column exact = {name->second, Role::kExact, Affinity::kText};
    exact.rounded = i;
    if (layout.columns[i].cell) exact.cell = layout.width++;
    layout.columns.push_back(std::move(exact));
  }
}

}  // namespace

std::optional<TimeSpelling> StoredTimeSpelling(const TableEntry& entry, const std::string& column) {
  const auto found = entry.times.find(singer::Lower(column));
  return found == entry.times.end() ? std::nullopt : TimeSpelling::Of(found->second);
}

void FollowStoredTable(Database& db, const StreamSchema& schema, const TableInfo& stored,
                       const TableEntry& entry, Layout& layout) {
  layout.rowid = stored.RowidName();
  layout.key_is_rowid = stored.KeyIsRowid();
  layout.key_ignores_case = stored.key_ignores_case;
  layout.width = kFirstFieldCell + schema.fields.size();
  std::erase_if(layout.columns, [](const Column& column) { return column.role == Role::kExact; });
  for (Column& column : layout.columns) {
    const ColumnType& type = stored.Find(column.name)->type;
    column.affinity = AffinityOf(type.name);
    column.caseless = type.caseless;
    if (column.field == nullptr) continue;
    column.time = StoredTimeSpelling(entry, column.name);
    column.form = FormOf(db, layout, column, schema.hints && entry.origin == Origin::kMeltano);
  }
  AddExactColumns(entry, layout);
}

}  // namespace target
