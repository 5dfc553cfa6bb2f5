#include "target-sqlite/schema/retype.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// Plans the change of one column. Each step may wrap the SQL for its stored value, or set its type.
class ColumnChange {
 public:
  ColumnChange(Database& db, const Layout& layout, const Column& column, const StoredColumn& stored,
               TableEntry& entry, std::vector<Retype>& retypes)
      : db_(db),
        layout_(layout),
        column_(column),
        field_(*column.field),
        stored_(stored),
        entry_(entry),
        retypes_(retypes),
        folded_(singer::Lower(column.name)),
        is_key_(HasName(layout.key, column.name)),
        change_{column.name, stored.type, QuoteName(column.name)} {}

  void Plan(OldRows old_rows) {
    const bool respelled = RespellTimes();
    const bool rejoined = RejoinExact();
    if (rejoined || NeedsRetype(respelled)) Convert(rejoined ? OldRows::kKept : old_rows);
    if (entry_.origin == Origin::kTarget) change_.type.caseless = column_.caseless;
    if (change_.type != stored_.type || change_.value != QuoteName(column_.name)) {
      retypes_.push_back(change_);
    }
  }

 private:
  // The tap spells a key by the source's new type, and the stored row must be found by it.
  bool RespellTimes() {
    const auto earlier = entry_.times.find(folded_);
    if (!column_.time ||
        (earlier != entry_.times.end() && TimeSpelling::Of(earlier->second) == column_.time)) {
      return false;
    }
    if (is_key_ && column_.time->parts == TimeSpelling::Parts::kDate) {
      change_.value = fmt::format("iif({0} GLOB '[0-9][0-9][0-9][0-9]-*', substr({0}, 1, 10), {0})",
                                  change_.value);
    }
    change_.value =
        fmt::format("_singer_time({}, {})", change_.value, QuoteText(field_.source_type));
    return true;
  }

  // A column that may no longer be rounded takes its digits back.
  bool RejoinExact() {
    if (column_.may_round) return false;
    entry_.untyped.erase(folded_);
    const auto found = entry_.exact.extract(folded_);
    if (!found || entry_.origin == Origin::kUser) return false;
    change_.value = fmt::format(
        "CASE WHEN {0} ISNULL THEN {1} WHEN CAST(CAST({0} AS INTEGER) AS TEXT) = {0} "
        "THEN CAST({0} AS INTEGER) ELSE {0} END",
        QuoteName(found.mapped()), change_.value);
    retypes_.push_back({found.mapped(), {"TEXT"}, "NULL"});
    return true;
  }

  [[nodiscard]] bool NeedsRetype(bool respelled) const {
    if (entry_.origin == Origin::kUser || !field_.declared || HasWantedType()) return false;
    // Numbers that have no type for no known reason may have lost it to a long one.
    const bool untyped = column_.affinity == Affinity::kNone;
    if (untyped && column_.may_round && !entry_.untyped.contains(folded_)) return true;
    if (entry_.origin != Origin::kTarget) return false;
    // Any other lost its type for a reason, and one of hex text can go on taking bytes.
    const bool serves =
        untyped || (column_.affinity == Affinity::kText && field_.kind == Kind::kHex);
    return !serves || respelled || SourceTypeChanged(column_, entry_);
  }

  [[nodiscard]] bool HasWantedType() const {
    if (column_.time) return SameName(stored_.type.name, column_.time->DeclaredType());
    return column_.affinity == AffinityFor(field_.kind) && !TimeSpelling::Of(stored_.type.name);
  }

  void Convert(OldRows old_rows) {
    const Affinity wanted = AffinityFor(field_.kind);
    const std::string value = "(" + change_.value + ")";
    change_.type.name = column_.time ? column_.time->DeclaredType() : DeclaredType(wanted);
    entry_.untyped.erase(folded_);
    if (column_.time) {
      // The comparison applies the same affinity as storing would.
      UntypeIfAny(fmt::format("typeof({0}) = 'text' AND CAST({0} AS NUMERIC) = {0}", value));
    } else if (column_.affinity == Affinity::kBlob && field_.format == "binary") {
      change_.value = fmt::format("iif(typeof({0}) = 'blob', hex({0}), {0})", value);
    } else if (wanted != Affinity::kNone &&
               (is_key_ || column_.may_round ||
                (wanted != Affinity::kBlob && old_rows == OldRows::kKept))) {
      Cast(value, wanted, old_rows);
    }
  }

  // A value is cast where that can be undone, and a long number is rounded where it may be.
  void Cast(const std::string& value, Affinity wanted, OldRows old_rows) {
    const std::string cast = fmt::format("CAST({} AS {})", value, DeclaredType(wanted));
    const std::string undone = fmt::format(
        "+{0} IS +CASE typeof({0}) WHEN 'integer' THEN CAST({1} AS INTEGER) WHEN 'real' THEN "
        "CAST({1} AS REAL) WHEN 'text' THEN CAST({1} AS TEXT) ELSE {2} END COLLATE BINARY",
        value, cast, is_key_ ? "CAST(" + cast + " AS BLOB)" : "NULL");
    std::string is_long =
        fmt::format("_singer_is_long({}, {})", value, static_cast<int>(field_.kind));
    const bool rounds =
        column_.may_round && Any(is_long) &&
        (entry_.exact.contains(folded_) || AddExactColumn(db_, layout_, column_.name, entry_));
    if (is_key_ || old_rows == OldRows::kKept || (column_.may_round && !rounds)) {
      UntypeIfAny(fmt::format("typeof({}) != 'blob' AND NOT {} AND NOT {}", value, undone,
                              rounds ? is_long : "0"));
    }
    change_.value = fmt::format("iif({}, {}, {})", undone, cast, value);
    if (!rounds) return;
    if (change_.type.name.empty()) is_long += fmt::format(" AND typeof({}) = 'text'", value);
    const std::string& exact = entry_.exact.at(folded_);
    retypes_.push_back(
        {exact,
         {"TEXT"},
         fmt::format("iif({}, CAST({} AS TEXT), {})", is_long, value, QuoteName(exact))});
    change_.value = fmt::format("iif({}, _singer_nearest(CAST({} AS TEXT)), {})", is_long, value,
                                change_.value);
  }

  void UntypeIfAny(const std::string& condition) {
    if (!Any(condition)) return;
    change_.type.name.clear();
    if (column_.may_round) entry_.untyped.insert(folded_);
  }

  [[nodiscard]] bool Any(const std::string& condition) const {
    return db_.Prepare(fmt::format("SELECT 1 FROM {} WHERE {}", layout_.Stored(), condition))
        .Integer()
        .has_value();
  }

  Database& db_;
  const Layout& layout_;
  const Column& column_;
  const Field& field_;
  const StoredColumn& stored_;
  TableEntry& entry_;
  std::vector<Retype>& retypes_;
  const std::string folded_;
  const bool is_key_;
  Retype change_;
};

}  // namespace

bool SourceTypeChanged(const Column& column, const TableEntry& entry) {
  if (column.field == nullptr || column.field->source_type.empty()) return false;
  const auto earlier = entry.source_types.find(column.name);
  if (earlier == entry.source_types.end()) return !entry.source_types.empty();
  return earlier->second != column.field->source_type;
}

std::vector<Retype> PlanRetypes(Database& db, const Layout& layout, const TableInfo& stored,
                                OldRows old_rows, TableEntry& entry) {
  std::vector<Retype> retypes;
  for (const Column& column : layout.columns) {
    const StoredColumn* const same = stored.Find(column.name);
    if (same == nullptr || column.role != Role::kData || column.field == nullptr) continue;
    ColumnChange(db, layout, column, *same, entry, retypes).Plan(old_rows);
  }
  return retypes;
}

bool AddExactColumn(Database& db, const Layout& layout, const std::string& column,
                    TableEntry& entry) {
  const TableInfo stored = InspectTable(db, entry.name);
  const auto makes_unique = [&](const StoredIndex& index) {
    return index.unique && HasName(index.columns, column);
  };
  if (stored.columns.size() >= kMaxFields ||
      std::ranges::any_of(InspectIndexes(db, entry.name), makes_unique)) {
    return false;
  }
  // One that was emptied when the column took its digits back serves again.
  const auto is_free = [&](const std::string& name) {
    return stored.Find(name) == nullptr ||
           (entry.own.contains(singer::Lower(name)) && !entry.source_types.contains(name) &&
            layout.Find(name) == nullptr &&
            !db.Prepare(fmt::format("SELECT 1 FROM {} WHERE {} NOTNULL", layout.Stored(),
                                    QuoteName(name)))
                 .Integer());
  };
  std::string name = column + "__exact";
  for (int number = 2; !is_free(name); ++number) name = fmt::format("{}__exact_{}", column, number);
  if (stored.Find(name) == nullptr) {
    AddColumn(db, entry.name, {.name = name, .affinity = Affinity::kText});
  }
  entry.exact[singer::Lower(column)] = name;
  entry.own.insert(singer::Lower(name));
  singer::LogWarning(
      "{}.{} has a number with more digits than SQLite holds. The column has the nearest number, "
      "and the new column {} has every digit of such values.",
      entry.name, column, name);
  return true;
}

}  // namespace target
