#pragma once

#include <optional>

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/ledger/digests.h"
#include "target-sqlite/schema/layout.h"

namespace target {

// Stores the digests of one read, but only those that describe its table exactly. Without them the
// next read is a whole one, so in any doubt none are stored. The arguments must outlive it.
class DigestKeeper {
 public:
  // REQUIRES: the read has written nothing, and if it compared, the table has its digests.
  DigestKeeper(Database& db, const Layout& layout, const protocol::Blocks& blocks);

  void Note(Rows converted);
  void Take(const DigestPart& part) { part_ = part; }

  // Whether the digests for the coming report have arrived.
  [[nodiscard]] bool has_part() const { return part_.has_value(); }

  // Call at each report: the first before its changes are recorded, and the second after.
  void CheckNoOtherWriter();
  void Save(protocol::Outcome outcome);

 private:
  Database& db_;
  const Layout& layout_;
  const protocol::Blocks& blocks_;
  std::optional<std::uint64_t> placement_;  // Nothing once the digests cannot be right.
  std::optional<DigestPart> part_;
  std::optional<std::string> saved_tag_;
  std::optional<std::int64_t> rows_;  // Known while the table only gains the rows of a load.
};

}  // namespace target
