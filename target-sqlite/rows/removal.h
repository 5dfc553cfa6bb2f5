#pragma once

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/ledger/history.h"
#include "target-sqlite/rows/matching.h"
#include "target-sqlite/rows/row_set.h"
#include "target-sqlite/schema/table.h"

// Which rows are gone from the source, and what becomes of them.
namespace target {

// The keys that the source holds, as the rows of the copy that have them.
class KeyList {
 public:
  struct Verdict {
    RowSet gone;               // Rows whose key is not listed.
    std::int64_t lacking = 0;  // Listed keys that the copy should have and has not.
  };

  // REQUIRES: the layout has a key.
  KeyList(Database& db, const Layout& layout);

  void Add(const KeyPart& part);

  [[nodiscard]] bool whole() const { return whole_; }

  // REQUIRES: whole().
  [[nodiscard]] Verdict Judge();

 private:
  void LookUp(std::span<const Value> keys);

  Database& db_;
  const Layout& layout_;
  std::optional<KeyFinder> finder_;
  RowSet listed_;
  std::int64_t not_found_ = 0;
  bool unchecked_ = false;  // Some of listed_ are keys that were taken for rowids unseen.
  bool whole_ = false;
  bool bounded_ = false;
};

enum class Removal { kDelete, kMark };

// A table taken over holds rows that its source lost long ago, so by default they are only marked.
[[nodiscard]] Removal ChooseRemoval(const StreamSettings& settings, Origin origin);

// Deletes or marks the rows of one table that are gone from the source. Throws Error rather than
// pass max_deletes. Marking may add a column to the table.
class Remover {
 public:
  // `earlier` removals count against the limit, with those in `counts`.
  Remover(Database& db, Table& table, const StreamSettings& settings, const std::int64_t& earlier,
          Counts& counts);

  void Remove(RowSet& rows);

  // Removes the row that each tombstone stands for, if the table has it.
  void RemoveReported(Rows tombstones);

  // Call when the layout has changed, or another connection has written to the file.
  void Reset();

 private:
  void Admit(std::int64_t count) const;
  void RemoveSpan(RowSet::Span span, const std::string& time);

  Database& db_;
  Table& table_;
  Removal removal_;
  bool purges_marks_;
  std::optional<std::int64_t> max_deletes_;
  const std::int64_t& earlier_;
  Counts& counts_;
  std::optional<Statement> remove_;
  std::optional<KeyFinder> finder_;
  std::optional<RowMatcher> matcher_;
};

}  // namespace target
