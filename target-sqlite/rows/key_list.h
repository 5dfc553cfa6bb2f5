#pragma once

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/rows/matching.h"
#include "target-sqlite/rows/row_set.h"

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

}  // namespace target
