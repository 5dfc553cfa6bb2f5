#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/json_fwd.h"
#include "tap-mysql/catalog/catalog.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

// What the user asked for.
struct Request {
  singer::Json settings;
  Endpoint endpoint;
  std::optional<std::vector<CatalogEntry>> catalog;
};

struct Problem {
  std::string id;  // Of the one table that it concerns. Empty if it forbids the whole run.
  std::string message;
};

struct Candidate {
  std::shared_ptr<Table> table;
  std::string id;
  std::string stream;
  const CatalogEntry* entry = nullptr;

  // What a pattern may call it.
  [[nodiscard]] std::vector<std::string> Names() const;
};

enum class Purpose { kDiscover, kSync };

// The tables that the request selects, by name alone. Discovery takes views too.
[[nodiscard]] std::vector<Candidate> SelectTables(Connection& connection, const Request& request,
                                                  Purpose purpose, std::vector<Problem>& problems);

}  // namespace tap
