#include "target-sqlite/rows/blocks.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>

namespace target {
namespace {

// Gives rows their numbers.
class Numberer {
 public:
  Numberer(const Layout& layout, const protocol::Blocks& blocks) : hashed_(blocks.hashed) {
    for (const std::string& field : blocks.columns) {
      const Column* column = layout.FindField(field);
      if (column == nullptr || !column->cell) continue;
      columns_.push_back(*column);
      by_digits_.push_back(std::ranges::contains(blocks.by_digits, field));
    }
  }

  [[nodiscard]] const Columns& columns() const { return columns_; }

  // `value_of` is given a position in columns().
  template <typename ValueOf>
  std::uint64_t Number(const ValueOf& value_of) {
    if (columns_.empty()) return 0;
    if (!hashed_ && value_of(0).type == Value::Type::kInteger) {
      return static_cast<std::uint64_t>(value_of(0).integer);
    }
    bytes_.clear();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (i > 0) bytes_ += ',';
      const std::size_t start = bytes_.size();
      Append(value_of(i));
      if (by_digits_[i]) KeepDigits(start);
    }
    if (hashed_) return crc32_z(0, reinterpret_cast<const Bytef*>(bytes_.data()), bytes_.size());
    std::uint64_t number = 0;  // An unsigned id too long for an INTEGER.
    std::from_chars(bytes_.data(), bytes_.data() + bytes_.size(), number);
    return number;
  }

 private:
  void Append(const Value& value) {
    if (value.type == Value::Type::kInteger) {
      bytes_ += std::to_string(value.integer);
    } else if (value.type == Value::Type::kReal) {
      bytes_ += fmt::format("{}", value.real);
    } else if (!value.is_null()) {
      bytes_ += value.bytes();
    }
  }

  // What is left is the same in every spelling of a number or a time.
  void KeepDigits(std::size_t start) {
    std::string digits = bytes_.substr(start, bytes_.find('e', start) - start);
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    digits.erase(digits.find_last_not_of('0') + 1).erase(0, digits.find_first_not_of('0'));
    bytes_.replace(start, std::string::npos, digits);
  }

  bool hashed_;
  Columns columns_;
  std::vector<bool> by_digits_;
  std::string bytes_;
};

RowSet RowsOfChangedBlocks(Database& db, const Layout& layout, const protocol::Blocks& blocks) {
  RowSet rows;
  if (blocks.changed.empty()) return rows;
  if (layout.key_is_rowid && !blocks.hashed && !blocks.columns.empty()) {
    for (const auto [first, last] : protocol::SpansOf(blocks.changed, blocks.shift)) {
      rows.Add({static_cast<std::int64_t>(first), static_cast<std::int64_t>(last)});
    }
    return rows;
  }
  Numberer numberer(layout, blocks);
  const Statement keys = db.Prepare(
      fmt::format("SELECT t.{}{}{} FROM {}", layout.rowid, numberer.columns().empty() ? "" : ", ",
                  ListNames(numberer.columns(), "t."), layout.Stored()));
  for (Cursor row = keys.Query(); row.Next();) {
    const std::uint64_t number =
        numberer.Number([&](std::size_t i) { return row.At(static_cast<int>(i) + 1); });
    if (std::ranges::binary_search(blocks.changed, number >> blocks.shift)) {
      rows.Add(row.Integer(0));
    }
  }
  return rows;
}

}  // namespace

std::optional<std::uint64_t> PlacementOf(const Layout& layout, const protocol::Blocks& blocks,
                                         Rows rows) {
  Numberer numberer(layout, blocks);
  const Columns& key = numberer.columns();
  if (key.size() != blocks.columns.size()) return std::nullopt;
  std::uint64_t placement = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    placement += protocol::PlacementOf(
        numberer.Number([&](std::size_t i) { return rows.At(row, *key[i].cell); }));
  }
  return placement;
}

void AddRowsOfUnchangedBlocks(Database& db, const Layout& layout, const protocol::Blocks& blocks,
                              RowSet& rows) {
  std::optional<std::int64_t> next = INT64_MIN;
  RowsOfChangedBlocks(db, layout, blocks).ForEachSpan([&](RowSet::Span span) {
    if (span.first > next) rows.Add({next.value(), span.first - 1});
    next = span.last == INT64_MAX ? std::nullopt : std::optional(span.last + 1);
  });
  if (next) rows.Add({*next, INT64_MAX});
}

}  // namespace target
