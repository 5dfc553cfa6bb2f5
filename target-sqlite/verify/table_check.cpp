#include "target-sqlite/verify/table_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/conversion.h"
#include "target-sqlite/schema/plan.h"
#include "target-sqlite/schema/spelling.h"
#include "target-sqlite/sqlite/extensions.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr std::size_t kMostColumnsInExample = 6;

// SQL for text such as "id=7, name='x'".
template <typename ValueOf>
std::string ExampleSql(const Columns& identity, ValueOf value_of) {
  std::vector<std::string> parts;
  for (const Column& column : identity) {
    parts.push_back(fmt::format("{} || substr(quote({}), 1, 80)", QuoteText(column.name + "="),
                                value_of(column)));
  }
  return parts.empty() ? "''" : singer::Join(parts, " || ', ' || ");
}

}  // namespace

TableCheck::TableCheck(Database& db, const Settings& settings, TableEntry entry,
                       SchemaPointer schema)
    : db_(db), settings_(settings), entry_(std::move(entry)) {
  findings_.stream = entry_.stream;
  findings_.table = entry_.name;
  findings_.table_missing = !db.HasTable(entry_.name);
  if (settings.For(entry_.stream).load_method == LoadMethod::kAppendOnly) {
    throw singer::SettingsError("The stream " + entry_.stream +
                                " is append-only, so its table is no copy that could be verified.");
  }
  Plan(std::move(schema));
}

void TableCheck::Plan(SchemaPointer schema) {
  const TableInfo stored = InspectTable(db_, entry_.name);
  Layout planned = PlanLayout(*schema, settings_, stored, entry_);
  schema_ = std::move(schema);
  layout_ = planned;
  std::erase_if(layout_.columns, [&](const Column& each) { return !stored.Find(each.name); });
  FollowStoredTable(db_, *schema_, stored, entry_, layout_);
  absent_.clear();
  for (Column& column : planned.columns) {
    if (const Column* spelled = layout_.Find(column.name)) {
      column = *spelled;
    } else {
      absent_.push_back(column.name);
    }
  }
  compared_ = layout_.WithExact(planned.With(Role::kData));
  identity_ = layout_.key.empty() ? compared_ : planned.Named(layout_.key);
  if (layout_.key.empty()) identity_.resize(std::min(identity_.size(), kMostColumnsInExample));
  describe_ = db_.Prepare(fmt::format("SELECT {}, {} FROM {}", IsNewer(),
                                      ExampleSql(identity_, std::mem_fn(&Column::Incoming)),
                                      layout_.Feed()));
  if (findings_.table_missing) return;

  if (layout_.key.empty() || stored.key.size() != layout_.key.size() ||
      !std::ranges::all_of(layout_.key,
                           [&](const auto& name) { return HasName(stored.key, name); })) {
    if (matcher_) return matcher_->Follow(layout_);
    matcher_.emplace(db_, layout_, layout_.With(Role::kData), layout_.Live(),
                     RowMatcher::Scope::kRowsStoredNow);
    return;
  }
  std::vector<std::string> values;
  std::vector<std::string> differences;
  for (const Column& column : compared_) {
    values.push_back(StoredValue(column));
    differences.push_back(fmt::format("{} IS NOT {}", values.back(), column.Incoming()));
  }
  // Another tap sends the rows that it has marked, too.
  const bool sends_marks = layout_.Mark() != nullptr && layout_.Mark()->cell;
  compare_ = db_.Prepare(
      fmt::format("SELECT t.{}, ({}) IS NOT ({}) FROM {} LEFT JOIN {} ON {} AND {}", layout_.rowid,
                  singer::Join(values, ", "), ListIncoming(compared_), layout_.Feed(),
                  layout_.Stored(), SameKey(identity_), sends_marks ? "1" : layout_.Live()));
  differences_ = db_.Prepare(fmt::format("SELECT {} FROM {}, {} WHERE t.{} = ?",
                                         singer::Join(differences, ", "), layout_.Feed(),
                                         layout_.Stored(), layout_.rowid));
}

// A condition: the incoming row's replication key is above the highest that was synced.
std::string TableCheck::IsNewer() const {
  Columns key;
  for (const std::string& field : schema_->replication_key) {
    if (layout_.FindField(field) == nullptr) return "0";
    key.push_back(*layout_.FindField(field));
  }
  if (key.empty()) return "0";
  const std::optional<std::string> highest =
      HasLedger(db_) && schema_->hints ? HighestKey(db_, entry_.name) : std::nullopt;
  if (!highest && !entry_.source.empty() && IsEmpty(db_, entry_.name)) return "1";
  if (!highest) {
    return fmt::format("coalesce({}, NULL) > (SELECT max(coalesce({}, NULL)) FROM {})",
                       ListIncoming(key), ListNames(key, "t."), layout_.Stored());
  }
  const Kind kind = key[0].field->kind;
  for (Column& column : key) column.form = "{0}";  // The ledger has the tap's own spelling.
  const std::string value = "coalesce(" + ListIncoming(key) + ", NULL)";
  if (kind == Kind::kHex) return fmt::format("hex({}) > upper({})", value, QuoteText(*highest));
  if (key[0].time) {
    // With the most digits, it is never below the same time with fewer.
    std::array<char, TimeSpelling::kLongest> buffer;
    const TimeSpelling finest = {.fraction_digits = 6};
    return fmt::format("{} > {}", value, QuoteText(finest.Respell(*highest, buffer.data())));
  }
  if (kind == Kind::kText) return fmt::format("{} > {}", value, QuoteText(*highest));
  return fmt::format("{} + 0 > {} + 0", value, QuoteText(*highest));
}

// The plus keeps the column's affinity from rounding the incoming value to match.
std::string TableCheck::StoredValue(const Column& column) const {
  return HasName(absent_, column.name) ? "NULL"
                                       : "+t." + QuoteName(column.name) + " COLLATE BINARY";
}

void TableCheck::Compare(const RowBlock& block) {
  if (block.schema != schema_) Plan(block.schema);
  const ConvertedRows converted(layout_.columns, block.rows());
  const Rows rows = converted.rows();
  findings_.rows += static_cast<std::int64_t>(rows.size());
  if (compare_ && !matcher_) return CompareByKey(rows);
  const Matches matches = matcher_ ? matcher_->Match(rows) : Matches(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (matches[i]) seen_.Add(*matches[i]);
    const bool lacks_value = std::ranges::any_of(compared_, [&](const Column& column) {
      return !absent_.empty() && column.cell && !rows.At(i, *column.cell).is_null() &&
             HasName(absent_, column.name);
    });
    if (!matches[i] || lacks_value) Classify(rows.Slice(i, 1), matches[i]);
  }
}

void TableCheck::CompareByKey(Rows rows) {
  std::vector<std::pair<std::size_t, std::optional<std::int64_t>>> wrong;
  db_.feed().Show(rows);
  std::size_t i = 0;
  for (Cursor result = compare_->Query(); result.Next(); ++i) {
    const std::optional<std::int64_t> rowid = result.MaybeInteger(0);
    if (rowid) seen_.Add(*rowid);
    if (!rowid || result.Integer(1) != 0) wrong.emplace_back(i, rowid);
  }
  for (const auto& [row, rowid] : wrong) Classify(rows.Slice(row, 1), rowid);
}

void TableCheck::Classify(Rows row, std::optional<std::int64_t> rowid) {
  if (layout_.tombstone_cell && !row.At(0, *layout_.tombstone_cell).is_null() && !rowid) return;
  db_.feed().Show(row);
  Cursor described = describe_->Query();
  if (described.Next() && described.Integer(0) != 0) {
    ++findings_.newer;
    return;
  }
  Discrepancy& kind = rowid ? findings_.different : findings_.missing;
  ++kind.count;
  if (kind.wants_example()) kind.examples.push_back(described.Text(1));
  if (!rowid) return;
  if (matcher_) return findings_.columns.insert_range(absent_);
  for (Cursor differs = differences_->Query({*rowid}); differs.Next();) {
    for (int i = 0; i < differs.width(); ++i) {
      if (differs.Integer(i) != 0) {
        findings_.columns.insert(compared_[static_cast<std::size_t>(i)].name);
      }
    }
  }
}

Findings TableCheck::Finish() {
  findings_.bounded = schema_->hints && schema_->hints->covers != protocol::Covers::kAll;
  if (findings_.table_missing || findings_.bounded) return findings_;
  RowSet extra = UnseenRows(db_, layout_, seen_);
  findings_.extra.count = extra.Count();
  extra.ForEachSpan([&](RowSet::Span span) {
    if (!findings_.extra.wants_example()) return;
    Cursor rows =
        db_.Prepare(fmt::format(
                        "SELECT {} FROM {} WHERE t.{} BETWEEN ? AND ?",
                        ExampleSql(identity_, [&](const auto& each) { return StoredValue(each); }),
                        layout_.Stored(), layout_.rowid))
            .Query({span.first, span.last});
    while (findings_.extra.wants_example() && rows.Next()) {
      findings_.extra.examples.push_back(rows.Text(0));
    }
  });
  return findings_;
}

}  // namespace target
