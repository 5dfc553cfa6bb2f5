#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/settings.h"

namespace tap {

struct Problem {
  std::string id;  // Of the one table that it concerns. Empty if it forbids the whole run.
  std::string message;
};

// Throws SettingsError with every problem that forbids the whole run, if there is any.
void RefuseIfForbidden(const std::vector<Problem>& problems);

struct Candidate {
  std::shared_ptr<Table> table;
  std::string id;
  std::string stream;
  const CatalogEntry* entry = nullptr;

  // What a pattern may call it.
  [[nodiscard]] std::vector<std::string> Names() const;

  [[nodiscard]] TableSettings SettingsIn(const Settings& settings) const;
};

enum class Purpose { kDiscover, kSync };

struct Selection {
  std::vector<Candidate> chosen;
  std::vector<std::string> vanished;  // Streams that were synced and would be, but have no table.
  std::vector<std::string> views_left_out;  // Only because nothing names them.
  std::vector<Problem> problems;
};

// The tables that the request selects, each described. Discovery takes views too. `synced` are
// the streams that have a bookmark of ours.
[[nodiscard]] Selection SelectTables(Connection& connection, const Settings& settings,
                                     Purpose purpose, const std::vector<std::string>& synced);

}  // namespace tap
