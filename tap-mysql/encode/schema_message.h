#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/json_fwd.h"
#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/encode/record_encoder.h"

namespace tap {

// A point in a table's sync, as docs/hints.md defines it under Continuity.
struct Checkpoint {
  std::int64_t number = 0;
  std::optional<std::int64_t> load;  // Set while a load of the whole table is unfinished.
};

enum class Covers {
  kChanges,  // Rows and tombstones from the binlog.
  kRange,
  kAll,
  kAllAndPrune,
};

// What a read relies on, and what it promises.
struct Coverage {
  Covers covers = Covers::kAll;
  std::optional<Checkpoint> continues_from;
  KeyValue from;
};

// A SCHEMA and a newline.
[[nodiscard]] std::string SchemaMessage(const Plan& plan, const Coverage& coverage, Hints hints);

// A key as a state holds it: a number where JSON keeps its digits, otherwise text.
[[nodiscard]] singer::Json KeyAsJson(ColumnKind kind, const KeyValue& value);

}  // namespace tap
