#pragma once

#include <cstdint>
#include <optional>

#include "common/protocol/hints.h"
#include "target-sqlite/rows/row_set.h"

// Which block a row lies in, by its key as the table stores it. See "Blocks" in docs/hints.md.
namespace target {

// The placement of converted rows. Nothing if a column of the key is missing.
[[nodiscard]] std::optional<std::uint64_t> PlacementOf(const Layout& layout,
                                                       const protocol::Blocks& blocks, Rows rows);

// Adds to `rows` every rowid but those of the stored rows in the changed blocks.
// REQUIRES: the layout has the key's columns.
void AddRowsOfUnchangedBlocks(Database& db, const Layout& layout, const protocol::Blocks& blocks,
                              RowSet& rows);

}  // namespace target
