#include "target-sqlite/schema/migration.h"

#include <deque>

#include "common/signals.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/plan.h"
#include "target-sqlite/schema/retype.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

bool MigrateTable(Database& db, TableEntry& entry) {
  const TableInfo stored = InspectTable(db, entry.name);
  std::vector<std::string> identifiers = stored.key;
  for (const ForeignKey& key : InspectForeignKeys(db, entry.name)) {
    identifiers.insert(identifiers.end(), key.columns.begin(), key.columns.end());
  }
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
                       !HasName(identifiers, name);
    if (!column.time && !column.may_round) continue;
    column.field = &fields.emplace_back(
        Field{name, column.time ? Kind::kText : Kind::kDecimal, "", source_type});
    layout.columns.push_back(column);
  }
  const Rebuild changes = {PlanRetypes(db, layout, stored, OldRows::kKept, entry)};
  NoteTimes(layout, entry);
  SaveTable(db, entry);
  return ChangeTable(db, entry, changes);
}

}  // namespace

std::vector<std::string> MigrateFromFormat1(Database& db, TableDirectory& directory) {
  std::vector<std::string> changed;
  for (TableEntry& entry : AllTables(db)) {
    singer::ThrowIfStopRequested();
    if (directory.IsIntact(entry) && MigrateTable(db, entry)) changed.push_back(entry.name);
  }
  MarkLedgerCurrent(db);
  return changed;
}

}  // namespace target
