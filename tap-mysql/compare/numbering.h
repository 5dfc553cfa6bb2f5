#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/protocol/hints.h"
#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {

// How a table's rows get their numbers. The target works out the same numbers from the keys that it
// stores, so this follows "Blocks" in docs/hints.md. The plan must outlive it.
class Numbering {
 public:
  explicit Numbering(const Plan& plan);

  // What a SCHEMA says of it.
  [[nodiscard]] const protocol::Blocks& hint() const { return hint_; }

  // No block need be narrower.
  [[nodiscard]] unsigned lowest_shift() const;

  // A row's block, as SQL.
  [[nodiscard]] std::string BlockAt(unsigned shift) const;

  // What to select after the plan's fields, if anything, for Of to find a row's number.
  [[nodiscard]] std::vector<std::string> Extra() const;
  [[nodiscard]] std::uint64_t Of(Row row) const {
    return hint_.columns.empty() ? 0 : row[cell_].integer;
  }

  // Conditions that share out the rows of some blocks, which must ascend.
  [[nodiscard]] std::vector<Condition> Shares(std::span<const std::uint64_t> blocks,
                                              unsigned shift) const;

 private:
  const Plan& plan_;
  protocol::Blocks hint_;
  std::string sql_ = "0";
  std::size_t cell_ = 0;
};

}  // namespace tap
