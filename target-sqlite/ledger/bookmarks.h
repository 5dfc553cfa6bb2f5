#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/protocol/hints.h"
#include "target-sqlite/sqlite/database.h"

// The owner of tap-mysql's bookmarks. Each has a row in _singer_bookmarks, which is written in the
// transaction of its read's rows, and every state that the target gives out is assembled from those
// rows. So a read that is refused or rolled back leaves its bookmark as it was. For a table that
// must be read again the row is emptied, and stays so that an old state cannot bring the bookmark
// back. A read that a mapper sends to several tables has a row for each. A bookmark that the tap
// was given, and that the file knows nothing of, has a row without a table.
namespace target {

// How far a read has brought a table. See "Continuity" in docs/hints.md.
struct Standing {
  std::string plan;
  protocol::Checkpoint checkpoint = {};
  std::optional<std::int64_t> settled = {};  // The last checkpoint that had no load.

  // The checkpoint that the last read went on from, and all that reads from there found departed.
  std::optional<std::int64_t> base = {};
  std::set<std::string> departed = {};
  // The checksums of any earlier checkpoint may no longer describe the table. That may be so of
  // the last checkpoint too, whose bookmark is then given out without them.
  std::int64_t disturbed = 0;

  [[nodiscard]] bool IsForgotten() const { return checkpoint.number == 0; }

  // Whether the table holds all that was sent up to where the read goes on from, and whether it
  // holds the rows that the read withholds as they are. REQUIRES: the read goes on from somewhere.
  [[nodiscard]] bool Reaches(const protocol::ReadHints& read) const;
  [[nodiscard]] bool HoldsWithheld(const protocol::ReadHints& read) const;
};

class Bookmarks {
 public:
  // Given an id, the tables that its read feeds, and the bookmark's text.
  using Filter =
      std::function<bool(const std::string&, const std::vector<std::string>&, const std::string&)>;

  Bookmarks(Database& db, std::string state_id) : db_(db), state_id_(std::move(state_id)) {}

  [[nodiscard]] std::optional<Standing> Find(const std::string& id, const std::string& table) const;
  [[nodiscard]] std::vector<std::string> TablesOf(const std::string& id) const;

  // The reads that have fed a table which the file still has, under any state id.
  [[nodiscard]] std::vector<std::string> IdsWithTables() const;

  // The bookmark's text must follow through Offer.
  void Save(const std::string& id, const std::string& table, const Standing& standing);

  // Forgets the tables that the read fed once, and did not feed up to `checkpoint`.
  void ForgetOthers(const std::string& id, std::int64_t checkpoint);

  // Takes a bookmark's text, unless its checkpoint is another than its table's. Returns whether
  // anything changed.
  bool Offer(const std::string& id, const std::string& text);

  // The next read must send the whole table.
  void Forget(const std::string& id);

  // These two reach every state id. The first is for a table that no read can go on with, and the
  // second for one whose rows were edited. It spares the read `editor`, which must have saved a
  // checkpoint that covers the edits.
  void ForgetAllOf(const std::string& table);
  void VoidChecksumsOf(const std::string& table, const std::string& editor);

  // The tap's `state` with the bookmarks of the rows that pass, in place of its own.
  [[nodiscard]] std::string Assemble(const std::string& state, const Filter& passes) const;

 private:
  Database& db_;
  std::string state_id_;
};

}  // namespace target
