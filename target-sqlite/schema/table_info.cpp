#include "target-sqlite/schema/table_info.h"

#include <algorithm>
#include <map>

#include "target-sqlite/sqlite/sql_text.h"

namespace target {

const StoredColumn* TableInfo::Find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const StoredColumn& column) { return SameName(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

bool TableInfo::KeyIsRowid() const {
  return key.size() == 1 && SameName(Find(key[0])->type.name, "INTEGER");
}

std::string TableInfo::RowidName() const {
  for (const char* name : {"rowid", "oid", "_rowid_"}) {
    if (Find(name) == nullptr) return name;
  }
  throw singer::Error("A table cannot have all three of the columns rowid, oid and _rowid_.");
}

TableInfo InspectTable(Database& db, const std::string& table) {
  TableInfo info;
  std::map<std::int64_t, std::string> key;
  bool has_caseless_key = false;
  for (Cursor rows = db.Prepare("PRAGMA table_xinfo(" + QuoteName(table) + ")").Query();
       rows.Next();) {
    const std::string name = rows.Text(1);
    const bool caseless = SameName(db.CollationOf(table, name), "NOCASE");
    info.columns.push_back({name, {rows.Text(2), caseless}, rows.Integer(6) != 0});
    if (rows.Integer(5) > 0) key[rows.Integer(5)] = name;
    has_caseless_key |= caseless && rows.Integer(5) > 0;
  }
  info.key_ignores_case =
      has_caseless_key &&
      db.Cached(
            "SELECT 1 FROM pragma_index_list(?) i, pragma_index_xinfo(i.name) c "
            "WHERE i.origin = 'pk' AND c.key AND upper(c.coll) = 'NOCASE'")
          .Integer({table});
  for (auto& part : key) info.key.push_back(std::move(part.second));
  return info;
}

std::vector<ForeignKey> InspectForeignKeys(Database& db, const std::string& table) {
  std::vector<ForeignKey> keys;
  for (Cursor rows = db.Prepare("PRAGMA foreign_key_list(" + QuoteName(table) + ")").Query();
       rows.Next();) {
    if (rows.Integer(1) == 0) keys.push_back({{}, rows.Text(2), {}});
    keys.back().columns.push_back(rows.Text(3));
    keys.back().references.push_back(rows.Text(4));
  }
  std::ranges::sort(keys);
  return keys;
}

std::vector<StoredIndex> InspectIndexes(Database& db, const std::string& table) {
  std::vector<StoredIndex> indexes;
  for (Cursor list = db.Prepare("PRAGMA index_list(" + QuoteName(table) + ")").Query();
       list.Next();) {
    if (list.Text(3) != "c") continue;
    StoredIndex& index = indexes.emplace_back(StoredIndex{list.Text(1), list.Integer(2) != 0, {}});
    for (Cursor parts = db.Prepare("PRAGMA index_info(" + QuoteName(index.name) + ")").Query();
         parts.Next();) {
      index.columns.push_back(parts.Text(2));
    }
  }
  return indexes;
}

bool IsEmpty(Database& db, const std::string& table) {
  return !db.Prepare("SELECT 1 FROM " + QuoteName(table) + " LIMIT 1").Integer();
}

}  // namespace target
