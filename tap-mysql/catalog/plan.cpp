#include "tap-mysql/catalog/plan.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "common/text.h"

namespace tap {
namespace {

// ENUM and SET sort by position but compare as text, and some character sets have characters that
// do not come back from UTF-8.
bool ComparesAsItSorts(const Column& column) {
  if (column.kind != ColumnKind::kText) return column.kind != ColumnKind::kSpatial;
  if (column.data_type == "enum" || column.data_type == "set") return false;
  const std::string& charset = column.charset;
  return charset.empty() || charset.starts_with("utf") || charset == "ucs2" || charset == "ascii" ||
         charset == "latin1";
}

}  // namespace

// The newline ends a comment.
std::string Plan::Filter() const { return where.empty() ? "" : "(" + where + "\n)"; }

std::size_t Plan::IndexOf(const Column* column) const {
  return static_cast<std::size_t>(std::ranges::find(fields, column, &Field::column) -
                                  fields.begin());
}

ColumnKind Plan::ReplicationKind() const {
  const ColumnKind first = replication_key.front()->kind;
  const bool alike =
      std::ranges::all_of(replication_key, [&](const Column* each) { return each->kind == first; });
  return alike ? first : ColumnKind::kDateTime;
}

bool Plan::IsPageable() const {
  const Index& index = table->primary_key;
  return !key.empty() && index.ordered && index.plain && index.columns == NamesOf(key) &&
         std::ranges::all_of(key, [](const Column* each) { return ComparesAsItSorts(*each); });
}

// States hold this hash, so a change to what goes into it makes every user reload every table.
std::string Plan::Fingerprint() const {
  const std::string separator(1, '\0');
  std::vector<std::string> parts = {
      source,
      server,
      table->database,
      table->name,
      stream,
      std::string(NameOf(method)),
      singer::Join(NamesOf(key), separator),
      singer::Join(NamesOf(replication_key), separator),
      where,
      start ? start->value : "",
      start && start->from_run_start ? std::to_string(start->from_run_start->count()) : ""};
  for (const Field& field : fields) {
    const Column& column = *field.column;
    parts.push_back(fmt::format("{} {} {} {} {} {}", column.name, column.column_type,
                                column.collation, column.nullable, column.expression,
                                static_cast<int>(field.spelling)));
  }
  const std::string text = singer::Join(parts, "\n");
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string_view NameOf(Method method) {
  if (method == Method::kFullTable) return "FULL_TABLE";
  return method == Method::kIncremental ? "INCREMENTAL" : "LOG_BASED";
}

std::vector<std::string> NamesOf(const std::vector<const Column*>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column* column : columns) names.push_back(column->name);
  return names;
}

}  // namespace tap
