#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <vector>

#include "target-sqlite/schema/layout.h"
#include "target-sqlite/sqlite/database.h"

// Which stored row an incoming row is: by its key, or else by its values.
namespace target {

// The rowid for each of some incoming rows, if it has one.
using Matches = std::vector<std::optional<std::int64_t>>;

// Finds the unmarked rows that have the keys of incoming rows.
class KeyFinder {
 public:
  // `key` gives the cells of the key's columns in the incoming rows.
  KeyFinder(Database& db, const Layout& layout, const Columns& key);

  [[nodiscard]] Matches Find(Rows rows);

 private:
  Database& db_;
  Statement find_;
};

enum class LetterCase { kCounts, kAsDeclared };

// A condition: the stored row has the incoming row's values in `key`.
[[nodiscard]] std::string SameKey(const Columns& key, LetterCase letter_case = LetterCase::kCounts);

// Pairs incoming rows with stored rows of equal values, each stored row at most once, where there
// is no key to go by. While both come in one order this costs a scan. Stored rows that are passed
// over are remembered by a 128-bit digest.
class RowMatcher {
 public:
  enum class Scope {
    kRowsStoredNow,  // For a read, whose own rows must not match each other.
    kAllRows,        // For deletes, which may concern rows that come later.
  };

  // Only stored rows that meet `condition` take part. Exact columns count with their own.
  RowMatcher(Database& db, const Layout& layout, Columns columns, const std::string& condition,
             Scope scope);

  [[nodiscard]] Matches Match(Rows rows);

  // Call after deleting rows, whose rowids SQLite may give out again.
  void NoteDeletes();

  // Call when the layout has changed, though not the columns' names.
  void Follow(const Layout& layout);

 private:
  struct Digest {
    std::int64_t high;
    std::int64_t low;

    auto operator<=>(const Digest&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Candidate {
    Digest digest;
    std::int64_t rowid;
    std::int64_t copies_taken = 0;  // Counted in the first of those with one digest.
  };

  [[nodiscard]] Digest DigestOf(const Cursor& row);
  void Remember(const Digest& digest, std::int64_t rowid);
  [[nodiscard]] std::optional<std::int64_t> TakeRemembered(const Digest& digest);

  Database& db_;
  Columns columns_;
  Scope scope_;
  Statement highest_rowid_;
  Statement stored_;
  std::optional<Statement> incoming_;
  std::int64_t passed_ = INT64_MIN;  // Stored rows up to here are matched or remembered.
  std::int64_t last_ = INT64_MAX;
  std::vector<Candidate> in_memory_;  // Sorted.
  std::unique_ptr<Database> on_disk_;
  std::string bytes_;
};

}  // namespace target
