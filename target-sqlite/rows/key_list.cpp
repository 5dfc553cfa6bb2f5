#include "target-sqlite/rows/key_list.h"

#include <fmt/core.h>

#include "target-sqlite/schema/conversion.h"

namespace target {
namespace {

constexpr std::size_t kKeysPerLookUp = 4096;

}  // namespace

KeyList::KeyList(Database& db, const Layout& layout) : db_(db), layout_(layout) {}

void KeyList::Add(const KeyPart& part) {
  whole_ = part.last;
  bounded_ |= part.bounded;
  LookUp(part.values);
  std::vector<Value> keys;
  for (std::size_t i = 0; i < part.spans.size(); i += 2) {
    const RowSet::Span span = {part.spans[i], part.spans[i + 1]};
    if (span.first > span.last || layout_.key.size() != 1) {
      throw singer::Error("The key list's runs do not fit the stream's key.");
    }
    if (layout_.key_is_rowid) {
      listed_.Add(span);
      unchecked_ = true;
      continue;
    }
    for (std::int64_t key = span.first;; ++key) {
      keys.push_back(Value::Integer(key));
      if (keys.size() == kKeysPerLookUp) LookUp(std::exchange(keys, {}));
      if (key == span.last) break;
    }
  }
  LookUp(keys);
}

KeyList::Verdict KeyList::Judge() {
  Verdict verdict = {UnseenRows(db_, layout_, listed_), not_found_};
  if (bounded_) {
    verdict.lacking = 0;
  } else if (unchecked_) {
    // Without any WHERE, SQLite counts by pages and not by rows.
    const std::string live = layout_.Mark() == nullptr ? "" : " WHERE " + layout_.Live();
    const std::int64_t rows =
        db_.Prepare("SELECT count(*) FROM " + layout_.Stored() + live).Integer().value();
    verdict.lacking += listed_.Count() - (rows - verdict.gone.Count());
  }
  return verdict;
}

void KeyList::LookUp(std::span<const Value> keys) {
  if (keys.empty()) return;
  Columns key = layout_.Named(layout_.key);
  for (std::size_t i = 0; i < key.size(); ++i) key[i].cell = i;
  if (!finder_) finder_.emplace(db_, layout_, key);
  const ConvertedRows converted(key, {keys, key.size()});
  for (const std::optional<std::int64_t> rowid : finder_->Find(converted.rows())) {
    if (rowid) {
      listed_.Add(*rowid);
    } else {
      ++not_found_;
    }
  }
}

}  // namespace target
