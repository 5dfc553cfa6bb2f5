#include "target-sqlite/schema/rebuild.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// Renaming a table parses the whole file's schema again, which with thousands of tables takes far
// longer than copying a small one twice.
constexpr std::int64_t kMostRowsCopiedBack = 10'000;

// SQLite's grammar allows only numbers in the brackets of a type that is not quoted.
std::string Definition(std::string_view name, const ColumnType& type) {
  std::string definition = QuoteName(name);
  if (!type.name.empty()) {
    definition += " " + (type.name.ends_with(')') ? QuoteName(type.name) : type.name);
  }
  return type.caseless ? definition + " COLLATE NOCASE" : definition;
}

std::string Definition(const Column& column) {
  const std::string_view type =
      column.time ? column.time->DeclaredType() : DeclaredType(column.affinity);
  return Definition(column.name, {std::string(type), column.caseless});
}

// `key` is SQL for the primary key's terms, if there is one.
void Create(Database& db, const std::string& table, std::vector<std::string> definitions,
            const std::string& key, const std::vector<ForeignKey>& foreign_keys) {
  if (!key.empty()) definitions.push_back("PRIMARY KEY (" + key + ")");
  for (const ForeignKey& each : foreign_keys) {
    definitions.push_back(fmt::format("FOREIGN KEY ({}) REFERENCES {} ({})",
                                      QuoteNames(each.columns), QuoteName(each.table),
                                      QuoteNames(each.references)));
  }
  db.Execute(fmt::format("CREATE TABLE {} ( {}\n  {}\n)", QuoteName(table), kSignature,
                         singer::Join(definitions, ",\n  ")));
}

class Rebuilder {
 public:
  Rebuilder(Database& db, const std::string& table, const Rebuild& changes)
      : db_(db),
        table_(table),
        changes_(changes),
        stored_(InspectTable(db, table)),
        indexes_(InspectIndexes(db, table)),
        key_(changes.key.value_or(stored_.key)) {}

  void Run() {
    std::vector<std::string> definitions;
    std::vector<std::pair<std::string, std::string>> dependents;
    for (Cursor rows =
             db_.Prepare("SELECT type, sql, name FROM sqlite_master "
                         "WHERE tbl_name = ? COLLATE NOCASE AND sql NOTNULL ORDER BY rowid")
                 .Query({table_});
         rows.Next();) {
      if (rows.Text(0) == "table") {
        definitions = NewDefinitions(SplitDefinitions(rows.Text(1)));
      } else {
        dependents.emplace_back(rows.Text(2), KeepingItsMeaning(rows.Text(2), rows.Text(1)));
      }
    }
    const std::string fits = FitsKey();
    const std::string key = KeyTerms(fits);
    const auto create = [&](const std::string& name) {
      Create(db_, name, definitions, key,
             changes_.foreign_keys.value_or(std::vector<ForeignKey>()));
    };
    create("_singer_rebuilt");
    const auto [names, values] = CopiedColumns();
    const std::string table = QuoteName(table_);
    const std::int64_t rows =
        db_.Prepare(fmt::format("INSERT INTO _singer_rebuilt ({}) SELECT {} FROM {} WHERE {}",
                                names, values, table, fits))
            .Run();
    if (changes_.old_rows == OldRows::kKept) SetAside("NOT (" + fits + ")");
    db_.Execute("DROP TABLE " + table);
    if (rows > kMostRowsCopiedBack) {
      // With legacy_alter_table, this leaves views and other tables' references alone.
      db_.Execute("ALTER TABLE _singer_rebuilt RENAME TO " + table);
    } else {
      create(table_);
      db_.Execute(fmt::format(
          "INSERT INTO {0} ({1}) SELECT {1} FROM _singer_rebuilt; DROP TABLE _singer_rebuilt",
          table, names));
    }
    for (const auto& [name, sql] : dependents) Restore(name, sql);
  }

 private:
  [[nodiscard]] const Retype* RetypeOf(std::string_view column) const {
    const auto found = std::ranges::find_if(
        changes_.retypes, [&](const Retype& retype) { return SameName(retype.column, column); });
    return found == changes_.retypes.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::string ValueOf(std::string_view column) const {
    return RetypeOf(column) != nullptr ? RetypeOf(column)->value : QuoteName(column);
  }

  [[nodiscard]] ColumnType TypeOf(const StoredColumn& column) const {
    const Retype* const retype = RetypeOf(column.name);
    ColumnType type = retype != nullptr ? retype->type : column.type;
    // An INTEGER key would be the rowid, which takes nothing else and turns a null into a number.
    if (SameName(type.name, "INTEGER") && key_.size() == 1 && SameName(key_[0], column.name) &&
        db_.Prepare(fmt::format("SELECT 1 FROM {} WHERE typeof({}) != 'integer'", QuoteName(table_),
                                ValueOf(column.name)))
            .Integer()) {
      type.name = "INT";
    }
    return type;
  }

  // The key compares bytes if NOCASE would make one row of two of those that meet `fits`.
  [[nodiscard]] std::string KeyTerms(const std::string& fits) const {
    std::vector<std::string> folded;
    std::vector<std::string> binary;
    std::string whole = "1";
    bool caseless = false;
    for (const std::string& name : key_) {
      const bool folds = TypeOf(*stored_.Find(name)).caseless;
      caseless |= folds;
      folded.push_back(fmt::format("({}) COLLATE {}", ValueOf(name), folds ? "NOCASE" : "BINARY"));
      binary.push_back(QuoteName(name) + (folds ? " COLLATE BINARY" : ""));
      whole += fmt::format(" AND ({}) NOTNULL", ValueOf(name));
    }
    const bool clash =
        caseless &&
        (changes_.key_case == KeyCase::kCounts ||
         db_.Prepare(
                fmt::format("SELECT 1 FROM {} WHERE ({}) AND {} GROUP BY {} HAVING count(*) > 1",
                            QuoteName(table_), fits, whole, singer::Join(folded, ", ")))
             .Integer());
    if (!clash) return QuoteNames(key_);
    singer::LogInfo(
        "{}: some keys differ only in letter case or after a NUL, and may be two rows of the "
        "source. Each keeps its row.",
        table_);
    return singer::Join(binary, ", ");
  }

  // A unique index of the user's would refuse rows once its column ignores case.
  [[nodiscard]] std::string KeepingItsMeaning(const std::string& name,
                                              const std::string& sql) const {
    const auto index = std::ranges::find(indexes_, name, &StoredIndex::name);
    const auto becomes_stricter = [&](const std::string& column) {
      const StoredColumn* const same = stored_.Find(column);
      return same != nullptr && !same->type.caseless && TypeOf(*same).caseless;
    };
    if (index == indexes_.end() || !index->unique ||
        std::ranges::none_of(index->columns, becomes_stricter)) {
      return sql;
    }
    singer::LogInfo("{}: your index {} is now COLLATE BINARY, so that it allows what it did.",
                    table_, name);
    return WithBinaryTerms(sql);
  }

  void Restore(const std::string& name, const std::string& sql) {
    try {
      db_.Execute(sql);
    } catch (const StorageError&) {
      throw;
    } catch (const singer::Error& error) {
      throw singer::Error(
          fmt::format("The table \"{}\" must be rebuilt, and your index or trigger \"{}\" cannot "
                      "be made again. Drop it, run again, and then create it anew. {}",
                      table_, name, error.what()));
    }
  }

  [[nodiscard]] std::vector<std::string> NewDefinitions(const std::vector<std::string>& old) const {
    std::vector<std::string> definitions;
    for (const StoredColumn& column : stored_.columns) {
      const bool changes = RetypeOf(column.name) != nullptr || HasName(key_, column.name) ||
                           HasName(stored_.key, column.name);
      definitions.push_back(changes ? Definition(column.name, TypeOf(column))
                                    : old.at(definitions.size()));
    }
    for (std::size_t i = stored_.columns.size(); i < old.size(); ++i) {
      const std::string constraint = singer::Upper(old[i]);
      if (constraint.starts_with("PRIMARY")) continue;
      if (!changes_.foreign_keys || !constraint.starts_with("FOREIGN")) {
        definitions.push_back(old[i]);
      }
    }
    return definitions;
  }

  // Lists of their names and of their new values.
  [[nodiscard]] std::pair<std::string, std::string> CopiedColumns() const {
    std::vector<std::string> names;
    std::vector<std::string> values;
    if (!InspectTable(db_, "_singer_rebuilt").KeyIsRowid()) names = values = {stored_.RowidName()};
    for (const StoredColumn& column : stored_.columns) {
      if (column.generated) continue;
      names.push_back(QuoteName(column.name));
      values.push_back(ValueOf(column.name));
    }
    return {singer::Join(names, ", "), singer::Join(values, ", ")};
  }

  // A condition that holds for one row of each key, and for all rows that have none.
  [[nodiscard]] std::string FitsKey() const {
    const bool converted = std::ranges::any_of(
        key_, [&](const std::string& name) { return ValueOf(name) != QuoteName(name); });
    if (key_.empty() || (!changes_.key && !converted)) return "1";
    std::vector<std::string> values;
    for (const std::string& name : key_) values.push_back("(" + ValueOf(name) + ") COLLATE BINARY");
    return fmt::format("{0} ISNULL OR {1} IN (SELECT max({1}) FROM {2} GROUP BY {3})",
                       singer::Join(values, " ISNULL OR "), stored_.RowidName(), QuoteName(table_),
                       singer::Join(values, ", "));
  }

  void SetAside(const std::string& condition) {
    const std::string rows = fmt::format("FROM {} WHERE {}", QuoteName(table_), condition);
    const std::int64_t count = db_.Prepare("SELECT count(*) " + rows).Integer().value();
    if (count == 0) return;
    const std::string aside = CreateSideTable(db_, table_);
    db_.Execute(fmt::format("INSERT INTO {} SELECT * {}", QuoteName(aside), rows));
    singer::LogWarning("{}: {} old rows share the new key with a later row, and are now in {}.",
                       table_, count, aside);
  }

  Database& db_;
  const std::string& table_;
  const Rebuild& changes_;
  const TableInfo stored_;
  const std::vector<StoredIndex> indexes_;
  const std::vector<std::string> key_;
};

}  // namespace

void CreateTable(Database& db, const Layout& layout, const std::vector<ForeignKey>& foreign_keys) {
  std::vector<std::string> definitions;
  for (const Column& column : layout.columns) definitions.push_back(Definition(column));
  Create(db, layout.table, std::move(definitions), QuoteNames(layout.key), foreign_keys);
}

void AddColumn(Database& db, const std::string& table, const Column& column) {
  db.Execute(fmt::format("ALTER TABLE {} ADD COLUMN {}", QuoteName(table), Definition(column)));
}

std::string CreateSideTable(Database& db, const std::string& table) {
  std::string name = table + "_displaced";
  for (int number = 2; db.HasTable(name); ++number) {
    name = fmt::format("{}_displaced_{}", table, number);
  }
  db.Execute(fmt::format("CREATE TABLE {} AS SELECT * FROM {} WHERE 0", QuoteName(name),
                         QuoteName(table)));
  return name;
}

bool ChangeTable(Database& db, const TableEntry& entry, const Rebuild& changes) {
  if (changes.retypes.empty() && !changes.key && !changes.foreign_keys &&
      changes.key_case == KeyCase::kAsFound) {
    return false;
  }
  if (entry.origin != Origin::kUser) {
    Rebuilder(db, entry.name, changes).Run();
    return true;
  }
  for (const Retype& retype : changes.retypes) {
    const std::string table = QuoteName(entry.name);
    const std::string column = QuoteName(retype.column);
    const std::string outdated = column + " IS NOT " + retype.value;
    db.ExecuteWithoutTriggers(fmt::format("UPDATE OR IGNORE {} SET {} = {} WHERE {}", table, column,
                                          retype.value, outdated));
    if (db.Prepare(fmt::format("SELECT 1 FROM {} WHERE {}", table, outdated)).Integer()) {
      singer::LogWarning(
          "{}.{}: a constraint of yours keeps some times from being spelled like 2024-03-05 "
          "10:20:30. Change it and them.",
          entry.name, retype.column);
    }
  }
  return true;
}

}  // namespace target
