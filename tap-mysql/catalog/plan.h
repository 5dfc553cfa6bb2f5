#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/time.h"
#include "tap-mysql/catalog/table.h"

namespace tap {

enum class Method { kFullTable, kIncremental, kLogBased };
enum class BookmarkMode { kMaxKey, kRunStart, kNone };
enum class Boundary { kInclusive, kChanged, kExclusive };

// How a column is written. All but kNative come from a catalog that declares another type.
enum class Spelling { kNative, kBoolean, kDateAsTime, kGeoJson, kHexText, kIntegerAsNumber };

struct Field {
  const Column* column = nullptr;
  Spelling spelling = Spelling::kNative;
  bool is_key = false;
};

// A limit on the replication key: a value of the key, or else a time from the run's start.
struct Bound {
  std::string value;
  std::optional<singer::Duration> from_run_start;
};

struct Reference {
  const ForeignKey* key = nullptr;
  std::string parent_stream;
};

// All that is decided about one table before any row is read. Its pointers lead into `table`.
struct Plan {
  std::shared_ptr<const Table> table;
  std::string id;      // The bookmark's name.
  std::string stream;  // The name in messages.
  std::string source;
  std::string server;  // Its identity, where `source` says no more than "localhost".

  Method method = Method::kFullTable;
  std::string reason;
  std::vector<Field> fields;
  std::vector<const Column*> key;              // Identifies a row. May be empty.
  std::vector<const Column*> replication_key;  // Empty unless INCREMENTAL.
  std::vector<Reference> references;
  bool primary_key_is_caseless = false;

  std::string where;
  std::optional<Bound> start;
  std::optional<Bound> end;
  BookmarkMode bookmark = BookmarkMode::kMaxKey;
  Boundary boundary = Boundary::kInclusive;
  std::optional<singer::Duration> lookback;
  std::optional<singer::Duration> every;
  std::optional<singer::Duration> full_refresh_every;
  bool detect_deletes = false;

  // The table and `where`, as SQL. The filter is empty if there is none.
  [[nodiscard]] std::string QuotedTable() const { return table->QuotedName(); }
  [[nodiscard]] std::string Filter() const;

  // The position of a key column in `fields`, and so in a row.
  [[nodiscard]] std::size_t IndexOf(const Column* column) const;

  // The kind that all columns of the replication key can be compared as.
  // REQUIRES: the method is INCREMENTAL.
  [[nodiscard]] ColumnKind ReplicationKind() const;

  // Whether a load can stop after any key and carry on from it.
  [[nodiscard]] bool IsPageable() const;

  // Changes when rows that were sent before may be missing or stale.
  [[nodiscard]] std::string Fingerprint() const;
};

[[nodiscard]] std::string_view NameOf(Method method);
[[nodiscard]] std::vector<std::string> NamesOf(const std::vector<const Column*>& columns);

}  // namespace tap
