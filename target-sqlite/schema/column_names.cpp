#include "target-sqlite/schema/column_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "common/text.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

std::string FieldIdentity(const Column& column) {
  return column.members.empty() ? column.field->name
                                : fmt::format("{}.{}", column.name, column.field->name);
}

// How many of the last SCHEMA's fields have left both the stream and the table.
std::size_t GoneFromBoth(const Columns& fields, const TableInfo& stored, const TableEntry& entry) {
  std::vector<std::string> sent;
  for (const Column& field : fields) {
    const auto renamed = entry.renamed.find(FieldIdentity(field));
    sent.push_back(renamed == entry.renamed.end() ? field.name : renamed->second);
  }
  return static_cast<std::size_t>(std::ranges::count_if(entry.uses, [&](const auto& each) {
    return each.second == ColumnUse::kField && stored.Find(each.first) == nullptr &&
           !HasName(sent, each.first);
  }));
}

}  // namespace

std::set<std::string> UsersColumns(const Columns& fields, const TableInfo& stored,
                                   const TableEntry& entry) {
  const bool knows_its_own = entry.origin == Origin::kTarget && !entry.uses.empty();
  std::set<std::string> users;
  std::set<std::string> claimed;  // New to the ledger, and named like a field.
  for (const StoredColumn& column : stored.columns) {
    std::string name = singer::Lower(column.name);
    const auto use = entry.uses.find(name);
    if (column.generated || (use != entry.uses.end() && use->second == ColumnUse::kUsers)) {
      users.insert(std::move(name));
    } else if (knows_its_own && use == entry.uses.end()) {
      (HasName(NamesOf(fields), name) ? claimed : users).insert(std::move(name));
    }
  }
  // In place of fields that have gone, they were renamed along with the source.
  if (!claimed.empty() && claimed.size() > GoneFromBoth(fields, stored, entry)) {
    users.merge(claimed);
  }
  return users;
}

void MakeNamesDistinct(Columns& fields, const TableInfo& stored,
                       const std::set<std::string>& reserved,
                       std::map<std::string, std::string>& renamed) {
  std::erase_if(renamed, [&](const auto& each) { return stored.Find(each.second) == nullptr; });
  std::unordered_set<std::string> taken(reserved.begin(), reserved.end());
  for (const auto& earlier : renamed) taken.insert(singer::Lower(earlier.second));
  const auto take = [&](const std::string& name) {
    return taken.insert(singer::Lower(name)).second;
  };

  std::vector<Column*> unnamed;
  for (Column& column : fields) {
    std::ranges::replace(column.name, '\0', '_');
    const StoredColumn* const same = stored.Find(column.name);
    if (const auto earlier = renamed.find(FieldIdentity(column)); earlier != renamed.end()) {
      column.name = earlier->second;
    } else if (same == nullptr || same->name != column.name || !take(column.name)) {
      unnamed.push_back(&column);
    }
  }
  std::vector<Column*> colliding;
  for (Column* column : unnamed) {
    const std::string folded = singer::Lower(column->name);
    const bool hides_rowid =
        (folded == "rowid" || folded == "oid" || folded == "_rowid_") &&
        taken.count("rowid") + taken.count("oid") + taken.count("_rowid_") == 2;
    if (hides_rowid || !take(folded)) colliding.push_back(column);
  }
  for (Column* column : colliding) {
    std::string name;
    for (int number = 2; name.empty() || stored.Find(name) != nullptr || !take(name); ++number) {
      name = fmt::format("{}_{}", column->name, number);
    }
    column->name = renamed[FieldIdentity(*column)] = name;
  }
}

std::map<std::string, ColumnUse> ColumnUses(const Columns& planned, const TableInfo& stored,
                                            const std::set<std::string>& users) {
  std::map<std::string, ColumnUse> uses;
  for (const Column& column : planned) {
    const bool declared = column.field != nullptr && column.field->declared;
    uses.emplace(singer::Lower(column.name), declared ? ColumnUse::kField : ColumnUse::kTargets);
  }
  for (const StoredColumn& column : stored.columns) {
    const std::string name = singer::Lower(column.name);
    uses.emplace(name, users.contains(name) ? ColumnUse::kUsers : ColumnUse::kTargets);
  }
  return uses;
}

}  // namespace target
