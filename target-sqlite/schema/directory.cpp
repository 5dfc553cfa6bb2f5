#include "target-sqlite/schema/directory.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/meltano.h"
#include "target-sqlite/schema/table_info.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

std::set<std::string> AsSet(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

bool IsReserved(std::string_view name) {
  return SameName(name.substr(0, 7), "sqlite_") || SameName(name.substr(0, 8), "_singer_");
}

}  // namespace

std::string DefaultTableName(std::string_view stream) {
  std::string name(stream);
  std::ranges::replace_if(name, [](char c) { return c == '-' || c == '.' || c == '\0'; }, '_');
  return IsReserved(name) ? "t_" + name : name;
}

TableChoice TableDirectory::Choose(const std::string& stream) {
  const std::optional<std::string> named = settings_.For(stream).table;
  if (named && IsReserved(*named)) {
    throw singer::SettingsError("A name in table_names cannot begin with sqlite_ or _singer_.");
  }
  TableChoice choice = Claim(stream, NameOf(stream));
  if (choice.continued) return choice;

  const std::string& name = choice.entry.name;
  choice.entry.named = named && !SameName(name, DefaultTableName(stream));
  if (InspectTable(db_, name).columns.empty()) return choice;
  choice.entry.origin = IsMeltanos(name) ? Origin::kMeltano : Origin::kUser;
  if (choice.entry.origin == Origin::kUser && !named) {
    throw singer::Error(fmt::format(
        "The file has a table or view \"{}\" that this program did not make. Set table_names to "
        "give the stream another name, or this one if it may write there.",
        name));
  }
  Cursor kind = db_.Prepare("PRAGMA table_list(" + QuoteName(name) + ")").Query();
  if (!kind.Next() || kind.Text(2) != "table" || kind.Integer(4) != 0) {
    throw singer::SettingsError(
        fmt::format("\"{}\" in table_names is a view, or a virtual or WITHOUT ROWID table. Name an "
                    "ordinary one.",
                    name));
  }
  return choice;
}

std::string TableDirectory::NameOf(const std::string& stream) {
  if (const std::optional<std::string> named = settings_.For(stream).table) return *named;
  if (const auto known = HasEntries() ? FindTableOf(db_, stream) : std::nullopt) {
    return known->name;
  }
  std::string meltano = MeltanoTableName(stream);
  if (!Owner(meltano) && IsMeltanos(meltano)) return meltano;
  const std::string usual = DefaultTableName(stream);
  std::string name = usual;
  for (int number = 2; Owner(name) && Owner(name)->stream != stream; ++number) {
    name = fmt::format("{}_{}", usual, number);
  }
  return name;
}

bool TableDirectory::IsIntact(const TableEntry& entry) {
  if (!db_.HasTable(entry.name)) return false;
  if (entry.origin != Origin::kTarget) return true;
  if (!unsigned_) {
    unsigned_ = AsSet(
        db_.Prepare(
               "SELECT lower(name) FROM sqlite_master WHERE type = 'table' AND NOT instr(sql, ?)")
            .Texts({std::string(kSignature)}));
  }
  return !unsigned_->contains(singer::Lower(entry.name));
}

bool TableDirectory::CanGoOn(const TableEntry& entry) {
  if (!IsIntact(entry)) return false;
  const TableInfo stored = InspectTable(db_, entry.name);
  return std::ranges::none_of(entry.source_types, [&](const auto& column) {
    const auto exact = entry.exact.find(singer::Lower(column.first));
    return stored.Find(column.first) == nullptr ||
           (exact != entry.exact.end() && stored.Find(exact->second) == nullptr);
  });
}

bool TableDirectory::HasTriggers(const std::string& table) {
  if (!triggered_) {
    triggered_ = AsSet(
        db_.Prepare("SELECT lower(tbl_name) FROM sqlite_master WHERE type = 'trigger'").Texts());
  }
  return triggered_->contains(singer::Lower(table));
}

// A writer makes the ledger before it asks, and a reader's snapshot never changes.
bool TableDirectory::HasEntries() {
  if (!has_ledger_) has_ledger_ = HasLedger(db_);
  return *has_ledger_;
}

std::optional<TableEntry> TableDirectory::Owner(const std::string& name) {
  return HasEntries() ? FindTableNamed(db_, name) : std::nullopt;
}

bool TableDirectory::IsMeltanos(const std::string& name) {
  return db_.HasTable(name) && InspectTable(db_, name).Find(settings_.timestamp_column) != nullptr;
}

TableChoice TableDirectory::Claim(const std::string& stream, const std::string& name) {
  std::optional<TableEntry> owner = Owner(name);
  if (owner && IsIntact(*owner)) {
    if (owner->stream == stream) return {std::move(*owner), true};
    throw singer::SettingsError(fmt::format(
        "The table \"{}\" belongs to the stream {}. Give each stream its own in table_names.", name,
        owner->stream));
  }
  TableChoice choice;
  choice.has_stale_entry = owner.has_value();
  choice.entry.name = name;
  choice.entry.stream = stream;
  return choice;
}

}  // namespace target
