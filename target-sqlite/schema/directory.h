#pragma once

#include <optional>
#include <set>
#include <string>

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/settings.h"

namespace target {

// Stands in the CREATE TABLE of each table that the target makes, so that it is not mistaken for
// one that the user has made in its place.
inline constexpr std::string_view kSignature = "/* target-sqlite */";

// The stream's name with - and . as _, kept clear of reserved prefixes.
[[nodiscard]] std::string DefaultTableName(std::string_view stream);

struct TableChoice {
  TableEntry entry;
  bool continued = false;        // The ledger knows the table, and it is still there.
  bool has_stale_entry = false;  // The ledger knows a table of this name that is not.
};

// Decides which table each stream has. Writes nothing, and needs no ledger.
class TableDirectory {
 public:
  TableDirectory(Database& db, const Settings& settings) : db_(db), settings_(settings) {}

  // Throws Error if the table is the user's or another stream's.
  [[nodiscard]] TableChoice Choose(const std::string& stream);

  // The name that the stream's table has or would have, as a foreign key needs it.
  [[nodiscard]] std::string NameOf(const std::string& stream);

  // False if the table was dropped, or replaced by one of the user's.
  [[nodiscard]] bool IsIntact(const TableEntry& entry);

  // Whether it is intact, and has every column that the last read filled.
  [[nodiscard]] bool CanGoOn(const TableEntry& entry);

  [[nodiscard]] bool HasTriggers(const std::string& table);

  // Call when another program has changed the schema.
  void Forget() {
    unsigned_.reset();
    triggered_.reset();
  }

 private:
  [[nodiscard]] bool HasEntries();
  [[nodiscard]] std::optional<TableEntry> Owner(const std::string& name);
  [[nodiscard]] bool IsMeltanos(const std::string& name);
  [[nodiscard]] TableChoice Claim(const std::string& stream, const std::string& name);

  Database& db_;
  const Settings& settings_;
  std::optional<bool> has_ledger_;
  // Tables in lower case. One scan of the schema serves all.
  std::optional<std::set<std::string>> unsigned_;
  std::optional<std::set<std::string>> triggered_;
};

}  // namespace target
