#pragma once

#include <optional>
#include <string>

#include "target-sqlite/decode/json_text.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

struct StoredState {
  std::string value;  // As the tap wrote it.
  // Bookmarks of earlier states with hints that `value` does not mention, as a JSON object.
  std::string earlier_bookmarks;

  // Those of `value`, then the earlier ones.
  [[nodiscard]] JsonMembers Bookmarks() const;
  [[nodiscard]] bool HasHints() const;
};

[[nodiscard]] std::optional<StoredState> FindState(Database& db, const std::string& state_id);

void SaveState(Database& db, const std::string& state_id, const std::string& value);

}  // namespace target
