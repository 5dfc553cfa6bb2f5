#include "target-sqlite/schema/migration.h"

#include <algorithm>
#include <deque>

#include "common/log.h"
#include "common/signals.h"
#include "common/text.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/plan.h"
#include "target-sqlite/schema/retype.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// Only hints tell which columns are identifiers, so any that may be one waits for its SCHEMA.
bool MigrateTable(Database& db, TableEntry& entry) {
  const TableInfo stored = InspectTable(db, entry.name);
  std::vector<std::string> identifiers = stored.key;
  const auto add = [&](const auto& each) { identifiers.append_range(each.columns); };
  std::ranges::for_each(InspectForeignKeys(db, entry.name), add);
  std::ranges::for_each(InspectIndexes(db, entry.name), add);
  std::deque<Field> fields;
  Layout layout;
  layout.table = entry.name;
  layout.key = stored.key;
  for (const auto& [name, source_type] : entry.source_types) {
    const StoredColumn* const same = stored.Find(name);
    if (same == nullptr) continue;
    Column column = {name, Role::kData, AffinityOf(same->type.name)};
    column.caseless = same->type.caseless;
    if (entry.origin != Origin::kMeltano) column.time = TimeSpelling::Of(source_type);
    column.may_round = source_type.starts_with("decimal") && column.affinity == Affinity::kNone &&
                       !stored.key.empty() && !HasName(identifiers, name);
    if (!column.time && !column.may_round) continue;
    column.field = &fields.emplace_back(
        Field{name, column.time ? Kind::kText : Kind::kDecimal, "", source_type});
    layout.columns.push_back(column);
  }
  const Rebuild changes = {PlanRetypes(db, layout, stored, OldRows::kKept, entry)};
  NoteTimes(layout, entry);
  UpdateTable(db, entry);
  return ChangeTable(db, entry, changes);
}

}  // namespace

std::vector<std::string> MigrateFromFormat1(Database& db, TableDirectory& directory) {
  std::vector<std::string> changed;
  for (TableEntry& entry : AllTables(db)) {
    singer::ThrowIfStopRequested();
    if (directory.IsIntact(entry) && MigrateTable(db, entry)) changed.push_back(entry.name);
  }
  MigrateLedger(db);
  return changed;
}

void LogMigration(Database& db, const std::string& path, const std::vector<std::string>& changed) {
  singer::LogWarning(
      "{} is now in format 2.{} Each table ignores letter case as its source does from its next "
      "sync on. CHANGELOG.md says which queries to change.",
      path,
      changed.empty() ? ""
                      : " Times now read 2024-03-05 10:20:30, and long decimals are numbers, in " +
                            singer::JoinFirstFew(changed) + ".");
  std::vector<std::string> dated;
  for (Cursor rows =
           db.Prepare("SELECT name FROM sqlite_master WHERE sql GLOB '*[0-9d]T[0-9%][0-9H]*'")
               .Query();
       rows.Next();) {
    dated.push_back(rows.Text(0));
  }
  if (changed.empty() || dated.empty()) return;
  singer::LogWarning(
      "These of yours spell a time with a T, which no longer matches. Change them: {}.",
      singer::JoinFirstFew(dated));
}

}  // namespace target
