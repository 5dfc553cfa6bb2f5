#include "tap-mysql/binlog/feed.h"

#include <algorithm>

#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {
namespace {

std::vector<const Column*> ColumnsOf(const Plan& plan) {
  std::vector<const Column*> columns;
  columns.reserve(plan.fields.size());
  for (const Field& field : plan.fields) columns.push_back(field.column);
  return columns;
}

// The log holds such a value as the writer's time zone made it, where a SELECT makes it at UTC. It
// may reach the TIMESTAMP through another virtual column, so any of them counts.
bool SendsValueOfWritersZone(const Plan& plan) {
  const std::vector<Column>& columns = plan.table->columns;
  const auto is_from_timestamp = [&](const Column& column) {
    return column.is_virtual && std::ranges::any_of(columns, [&](const Column& other) {
             return other.kind == ColumnKind::kTimestamp &&
                    column.expression.contains(QuoteName(other.name));
           });
  };
  return std::ranges::any_of(plan.fields,
                             [](const Field& field) { return field.column->is_virtual; }) &&
         std::ranges::any_of(columns, is_from_timestamp);
}

const char* WhyNeverReadable(const Plan& plan) {
  if (SendsValueOfWritersZone(plan)) {
    return "it has changed, and a virtual column depends on the time zone";
  }
  if (plan.key.empty()) return "it has changed, and has no primary key";
  if (plan.table->system_versioned) return "it has changed, and is system-versioned";
  if (plan.IndexOf(plan.table->FindColumn("_sdc_deleted_at")) < plan.fields.size()) {
    return "it has changed, and its column _sdc_deleted_at would be taken for a delete";
  }
  return nullptr;
}

// A minimal image of a row of defaults.
bool IsEmptyBitmap(std::string_view bitmap, std::size_t bits) {
  for (std::size_t i = 0; i < bits; ++i) {
    if (BitAt(bitmap, i)) return false;
  }
  return true;
}

}  // namespace

Feed::Feed(const Plan& plan, LogBookmark bookmark, Hints hints, Charsets& charsets)
    : plan_(plan),
      bookmark_(std::move(bookmark)),
      encoder_(plan, hints),
      decoder_(*plan.table, ColumnsOf(plan), charsets),
      why_never_readable_(WhyNeverReadable(plan)),
      key_is_primary_(
          std::ranges::is_permutation(NamesOf(plan.key), plan.table->primary_key.columns)) {
  for (const Column* column : plan.key) key_places_.push_back(plan.table->PlaceOf(*column));
}

void Feed::MarkStale(std::string_view why) {
  if (!IsStale()) why_stale_ = why;
}

void Feed::Send(const TableMap& map, std::uint64_t map_number, const Rows& rows, Buffer& out) {
  if (IsStale()) return;
  const char* why = WhyUnreadable(map, map_number, rows);
  for (ByteReader images(rows.images); why == nullptr && !images.empty();) {
    why = SendChange(map, rows, images, out);
  }
  if (why != nullptr) MarkStale(why);
}

const char* Feed::WhyUnreadable(const TableMap& map, std::uint64_t map_number, const Rows& rows) {
  if (why_never_readable_ != nullptr) return why_never_readable_;
  if (rows.change == RowChange::kPartialUpdate) {
    return "only part of a JSON value was logged (binlog_row_value_options)";
  }
  if (IsEmptyBitmap(rows.before_columns, rows.column_count) ||
      IsEmptyBitmap(rows.after_columns, rows.column_count)) {
    return kColumnsMissing;
  }
  if (std::exchange(checked_map_, map_number) != map_number && !Describes(map, *plan_.table)) {
    return "its columns in the log are not those that the user sees, or are in an old format";
  }
  return nullptr;
}

const char* Feed::SendChange(const TableMap& map, const Rows& rows, ByteReader& images,
                             Buffer& out) {
  if (rows.change != RowChange::kInsert) CutImage(map, rows.before_columns, images, before_);
  if (rows.change != RowChange::kDelete) CutImage(map, rows.after_columns, images, after_);
  const bool moved =
      rows.change == RowChange::kUpdate &&
      std::ranges::any_of(key_places_, [this](std::size_t i) { return before_[i] != after_[i]; });
  if (moved || rows.change == RowChange::kDelete) {
    if (const char* why = decoder_.Decode(map, before_)) return why;
    // For a while two rows may share a key that the server does not enforce.
    if (!key_is_primary_) return "a row has lost a key that is not the primary key";
    encoder_.AppendTombstone(decoder_.row(), singer::Time(std::chrono::seconds(rows.seconds)), out);
    ++count_;
  }
  if (rows.change == RowChange::kDelete) return nullptr;
  if (const char* why = decoder_.Decode(map, after_)) return why;
  encoder_.AppendRecord(decoder_.row(), out);
  ++count_;
  return nullptr;
}

}  // namespace tap::binlog
