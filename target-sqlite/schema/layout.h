#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target-sqlite/decode/stream_schema.h"
#include "target-sqlite/schema/affinity.h"

namespace target {

enum class Role {
  kData,
  kMark,   // Null unless the row is gone from the source.
  kStamp,  // Written with each change, and no change in itself.
  kExact,  // The digits of the long numbers that another column rounds, and otherwise null.
};

// One column that the target writes, and where its values come from.
struct Column {
  std::string name;
  Role role = Role::kData;
  Affinity affinity = Affinity::kNone;  // The file's, once the column is there.
  const Field* field = nullptr;         // Points into the schema.
  std::optional<std::size_t> cell = {};
  std::vector<std::string> members =
      {};                    // The way into the cell's JSON object, if it is flattened.
  std::string form = "{0}";  // SQL for the stored value, with {0} for the cell's.

  std::optional<TimeSpelling> time = {};
  bool caseless = false;
  bool may_round = false;   // It holds numbers that are no identifiers.
  std::size_t rounded = 0;  // For kExact, the other column's place in the layout.

  // SQL for the value of the row `r` of the feed.
  [[nodiscard]] std::string Incoming() const;
};

using Columns = std::vector<Column>;

// How a stream's rows map onto its table. SQL calls the table `t` and the feed `r`.
struct Layout {
  std::string table;
  std::string rowid;  // Its name in this table.
  bool key_is_rowid = false;
  bool key_ignores_case = false;  // Its index does. See letter_case.h.
  bool has_triggers = false;
  bool is_ours = false;  // The target made the table.
  Columns columns;
  std::vector<std::string> key;
  std::size_t width = 0;                      // Of an incoming row, once converted.
  std::optional<std::size_t> tombstone_cell;  // Where it is not null, the row reports a delete.

  [[nodiscard]] const Column* Find(std::string_view name) const;
  [[nodiscard]] const Column* FindField(std::string_view field) const;
  [[nodiscard]] const Column* Mark() const;

  // Those of `names` that the layout has, in that order.
  [[nodiscard]] Columns Named(const std::vector<std::string>& names) const;
  [[nodiscard]] Columns With(Role role) const;

  // `some`, followed by those of their exact columns that they lack.
  [[nodiscard]] Columns WithExact(Columns some) const;

  // Whether the key has a caseless column, and yet its index compares bytes.
  [[nodiscard]] bool KeyKeepsCase() const;

  // "name AS t" and "feed AS r".
  [[nodiscard]] std::string Stored() const;
  [[nodiscard]] std::string Feed() const;

  // A condition: the stored row is not marked as gone.
  [[nodiscard]] std::string Live() const;
};

[[nodiscard]] std::vector<std::string> NamesOf(const Columns& columns);

// Lists for SQL. `prefix` and `suffix` surround each quoted name.
[[nodiscard]] std::string ListNames(const Columns& columns, std::string_view prefix = "",
                                    std::string_view suffix = "");
[[nodiscard]] std::string ListIncoming(const Columns& columns);

}  // namespace target
