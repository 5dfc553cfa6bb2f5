#include "target-sqlite/schema/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/alter.h"
#include "target-sqlite/schema/conversion.h"
#include "target-sqlite/schema/letter_case.h"
#include "target-sqlite/schema/plan.h"
#include "target-sqlite/schema/retype.h"
#include "target-sqlite/schema/spelling.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

bool KeepsAll(const Layout& layout, const Column& column, Rows rows) {
  if (column.field == nullptr || !column.members.empty()) return true;
  if (column.affinity == Affinity::kText && column.field->kind == Kind::kText) return true;
  const bool rowid = layout.key_is_rowid && layout.key[0] == column.name;
  for (std::size_t at = *column.cell; at < rows.cells.size(); at += rows.width) {
    const Value& value = rows.cells[at];
    if (rowid ? value.type != Value::Type::kInteger : !Keeps(column.affinity, value)) return false;
  }
  return true;
}

bool HasLongNumber(const Column& column, Rows rows) {
  for (std::size_t at = *column.cell; at < rows.cells.size(); at += rows.width) {
    if (IsLongNumber(column.affinity, rows.cells[at])) return true;
  }
  return false;
}

}  // namespace

void Table::Conform(SchemaPointer schema, OldRows old_rows) {
  TableInfo stored = InspectTable(db_, entry_.name);
  layout_ = PlanLayout(*schema, settings_, stored, entry_);
  LogNames(stored);
  schema_ = std::move(schema);
  const std::optional<std::vector<ForeignKey>> foreign_keys = WantedForeignKeys();
  if (std::exchange(has_stale_entry_, false)) ForgetTable(db_, entry_.name);
  if (!saved_ && entry_.origin == Origin::kMeltano) {
    singer::LogInfo("{}: continuing this table of Meltano's target-sqlite.", entry_.name);
  }
  if (stored.columns.empty()) {
    CreateTable(db_, layout_, foreign_keys.value_or(std::vector<ForeignKey>()));
    fresh_ = true;
  } else {
    outdated_rows_ = OutdatedRows(layout_, stored, entry_);
    fresh_ |= AlterTable(db_, layout_, stored, foreign_keys, old_rows, entry_);
  }
  NoteTimes(layout_, entry_);
  const bool added = std::ranges::any_of(
      layout_.columns, [&](const Column& column) { return stored.Find(column.name) == nullptr; });
  Adopt(fresh_ || added ? InspectTable(db_, entry_.name) : stored);

  for (const auto& [name, type] : std::exchange(entry_.source_types, {})) {
    if (layout_.Find(name) != nullptr || stored.Find(name) == nullptr) continue;
    const std::string drop = "ALTER TABLE " + QuoteName(entry_.name) + " DROP COLUMN ";
    const auto exact = entry_.exact.find(singer::Lower(name));
    singer::LogWarning("{}.{} is no longer sent, and keeps its old values. To remove them: {}{}",
                       entry_.name, name, drop + QuoteName(name),
                       exact == entry_.exact.end() ? "" : "; " + drop + QuoteName(exact->second));
  }
  for (const Column& column : layout_.columns) {
    if (column.field == nullptr || column.field->source_type.empty()) continue;
    entry_.source_types[column.name] = column.field->source_type;
  }
  SaveEntry();
}

bool Table::AddExactColumnsFor(Rows rows) {
  bool added = false;
  for (const Column& column : layout_.columns) {
    // A column of the user's that can hold the digits as text was declared so for a reason.
    const bool holds_numbers =
        column.affinity < Affinity::kText ||
        (column.affinity == Affinity::kNone && entry_.origin != Origin::kUser);
    if (column.may_round && holds_numbers && !entry_.exact.contains(singer::Lower(column.name)) &&
        HasLongNumber(column, rows)) {
      added |= AddExactColumn(db_, layout_, column.name, entry_);
    }
  }
  if (added) Adopt(InspectTable(db_, entry_.name));
  return added;
}

bool Table::MakeRoomFor(Rows rows) {
  Rebuild changes;
  if (layout_.key_ignores_case && layout_.is_ours && KeysClash(db_, layout_, *schema_, rows)) {
    changes.key_case = KeyCase::kCounts;
  }
  for (const Column& column : layout_.columns) {
    if (KeepsAll(layout_, column, rows)) continue;
    if (entry_.origin == Origin::kUser) {
      throw singer::Error(fmt::format(
          "The type of the column \"{}\" of your table \"{}\" would alter a value. Declare the "
          "column without a type.",
          column.name, entry_.name));
    }
    changes.retypes.push_back({column.name, {"", column.caseless}, QuoteName(column.name)});
    if (column.may_round) entry_.untyped.insert(singer::Lower(column.name));
    singer::LogWarning(
        "{}.{} has a value that its type would alter, so it no longer has a type. Such values are "
        "stored exactly. A long number is text: write it in quotes to find it.",
        entry_.name, column.name);
  }
  if (!ChangeTable(db_, entry_, changes)) return false;
  fresh_ = true;
  Adopt(InspectTable(db_, entry_.name));
  return true;
}

bool Table::RestoreCaselessKey() {
  if (!layout_.is_ours || !layout_.KeyKeepsCase() || StoredKeysClash(db_, layout_)) return false;
  ChangeTable(db_, entry_, {.key_case = KeyCase::kReconsidered});
  fresh_ = true;
  Adopt(InspectTable(db_, entry_.name));
  return true;
}

void Table::AddMark() {
  AddColumn(db_, entry_.name, layout_.columns.emplace_back(PlanMark(*schema_)));
  entry_.own.insert(layout_.columns.back().name);
}

void Table::SaveEntry() {
  if (saved_ == entry_) return;
  saved_ ? UpdateTable(db_, entry_) : AddTable(db_, entry_);
  saved_ = entry_;
}

void Table::LogNames(const TableInfo& stored) const {
  for (const auto& [field, name] : entry_.renamed) {
    if (stored.Find(name) != nullptr) continue;
    singer::LogWarning("{}: the name {} is taken, so that column is {}.", entry_.name, field, name);
  }
}

std::optional<std::vector<ForeignKey>> Table::WantedForeignKeys() {
  if (!schema_->hints || entry_.origin != Origin::kTarget) return std::nullopt;
  std::vector<ForeignKey> keys;
  for (const protocol::ForeignKey& hint : schema_->hints->foreign_keys) {
    ForeignKey key = {{}, directory_.NameOf(hint.stream), hint.references};
    for (const std::string& field : hint.columns) {
      if (const Column* column = layout_.FindField(field)) key.columns.push_back(column->name);
    }
    if (!key.columns.empty() && key.columns.size() == key.references.size()) keys.push_back(key);
  }
  std::ranges::sort(keys);
  return keys;
}

void Table::Adopt(const TableInfo& stored) {
  layout_.is_ours = entry_.origin == Origin::kTarget;
  LookForTriggers();
  FollowStoredTable(db_, *schema_, stored, entry_, layout_);
}

}  // namespace target
