#include "target-sqlite/schema/alter.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/retype.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

std::string_view FamilyOf(std::string_view source_type) {
  const std::string_view name = source_type.substr(0, source_type.find_first_of("( "));
  if (name.ends_with("int")) return "int";
  if (name.ends_with("char") || name.ends_with("text") || name == "enum") return "text";
  if (name.ends_with("blob") || name == "varbinary") return "bytes";
  return name == "datetime" || name == "timestamp" ? "datetime" : source_type;
}

// Whether values stay the same when the source's column changes its type so.
bool KeepsValues(std::string_view before, std::string_view now) {
  if (!before.starts_with("decimal") || !now.starts_with("decimal")) {
    return FamilyOf(before) == FamilyOf(now);
  }
  const auto scale = [](std::string_view type) {
    type = type.substr(0, type.find(')'));
    return singer::ParseInteger(type.substr(type.find(',') + 1));
  };
  return scale(now) >= scale(before);
}

// Stored keys are converted between these.
bool IsRespelled(std::string_view before, std::string_view now) {
  const auto between = [&](std::string_view a, std::string_view b) {
    return std::minmax({FamilyOf(before), FamilyOf(now)}) == std::pair(a, b);
  };
  return between("date", "datetime") || between("bytes", "text");
}

bool StoredValuesHold(const Column& column, const TableEntry& entry) {
  if (!SourceTypeChanged(column, entry)) return true;
  const auto earlier = entry.source_types.find(column.name);
  return earlier != entry.source_types.end() &&
         KeepsValues(earlier->second, column.field->source_type);
}

bool SendsAll(const Layout& layout, const std::vector<std::string>& columns) {
  return layout.Named(columns).size() == columns.size();
}

void FollowLetterCase(Database& db, const std::string& table, const std::string& column) {
  try {
    db.Execute(fmt::format("ALTER TABLE {0} RENAME COLUMN {1} TO {1}", QuoteName(table),
                           QuoteName(column)));
  } catch (const StorageError&) {
    throw;
  } catch (const singer::Error&) {
    return;  // Any broken view in the file prevents it, and the old spelling serves as well.
  }
}

bool SameNames(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return a.size() == b.size() &&
         std::ranges::all_of(a, [&](const std::string& name) { return HasName(b, name); });
}

// Rows without a key, and rows that lack a column of the new key, are recognised by the old key or
// else by the columns whose stored values still hold.
void NoteMatchColumns(const Layout& layout, const TableInfo& stored, TableEntry& entry) {
  if (!stored.key.empty() && !SameNames(layout.key, stored.key) && SendsAll(layout, stored.key)) {
    entry.match_columns = stored.key;
    return;
  }
  const Columns data = layout.With(Role::kData);
  std::vector<std::string> holding;
  for (const Column& column : data) {
    if (stored.Find(column.name) != nullptr && StoredValuesHold(column, entry) &&
        (!entry.match_columns || HasName(*entry.match_columns, column.name))) {
      holding.push_back(column.name);
    }
  }
  const bool key_is_stored = std::ranges::all_of(
      layout.key, [&](const std::string& name) { return stored.Find(name) != nullptr; });
  if (layout.key.empty() ? holding.size() < data.size() : !key_is_stored) {
    entry.match_columns = holding;
  }
}

void LogCollations(const std::string& table, const TableInfo& stored,
                   const std::vector<Retype>& retypes) {
  for (const bool caseless : {true, false}) {
    std::vector<std::string> names;
    for (const Retype& retype : retypes) {
      const StoredColumn* const same = stored.Find(retype.column);
      if (same != nullptr && retype.type.caseless == caseless && same->type.caseless != caseless) {
        names.push_back(retype.column);
      }
    }
    if (names.empty()) continue;
    singer::LogInfo("{}: letter case {} counts in {}, as in the source.", table,
                    caseless ? "no longer" : "now", singer::Join(names, ", "));
  }
}

}  // namespace

std::optional<std::string> OutdatedRows(const Layout& layout, const TableInfo& stored,
                                        const TableEntry& entry) {
  if (stored.key.empty() || layout.key.empty()) return std::nullopt;
  bool grown = false;
  for (const Column& column : layout.Named(layout.key)) {
    grown |= !HasName(stored.key, column.name);
    const auto earlier = entry.source_types.find(column.name);
    if (earlier != entry.source_types.end() && !StoredValuesHold(column, entry) &&
        !IsRespelled(earlier->second, column.field->source_type)) {
      return "1";
    }
  }
  if (!grown) return std::nullopt;
  if (!SendsAll(layout, stored.key)) return "1";
  // The old key was unique, so a row that shares it has a newer version.
  return fmt::format("({0}) IN (SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1)",
                     ListNames(layout.Named(stored.key), "", " COLLATE BINARY"),
                     QuoteName(layout.table));
}

bool AlterTable(Database& db, const Layout& layout, const TableInfo& stored,
                const std::optional<std::vector<ForeignKey>>& foreign_keys, OldRows old_rows,
                TableEntry& entry) {
  Rebuild changes = {.old_rows = old_rows};
  if (!SameNames(layout.key, stored.key)) {
    const std::string keys =
        fmt::format("({}) to ({})", singer::Join(stored.key, ", "), singer::Join(layout.key, ", "));
    if (entry.origin == Origin::kUser) {
      throw singer::Error(fmt::format(
          "The primary key of your table \"{}\" would have to change from {}. Change it, or name "
          "another table in table_names.",
          layout.table, keys));
    }
    singer::LogInfo("{}: the key changes from {}.", layout.table, keys);
    changes.key = layout.key;
  }
  NoteMatchColumns(layout, stored, entry);
  for (const Column& column : layout.columns) {
    const StoredColumn* const same = stored.Find(column.name);
    if (same == nullptr) {
      AddColumn(db, layout.table, column);
      continue;
    }
    if (same->name != column.name && entry.origin == Origin::kTarget) {
      FollowLetterCase(db, layout.table, column.name);
    }
  }
  changes.retypes = PlanRetypes(db, layout, stored, old_rows, entry);
  LogCollations(layout.table, stored, changes.retypes);
  if (foreign_keys && *foreign_keys != InspectForeignKeys(db, layout.table)) {
    changes.foreign_keys = foreign_keys;
  }
  return ChangeTable(db, entry, changes);
}

}  // namespace target
