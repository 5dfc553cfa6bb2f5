#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target-sqlite/sqlite/database.h"

namespace target {

// How far one table has got under one state id and read id. See "Continuity" in docs/hints.md.
struct Progress {
  std::string table;
  std::optional<std::int64_t> checkpoint = {};
  std::optional<std::int64_t> load = {};
  std::optional<std::int64_t> settled = {};  // The last checkpoint that had no load.
  bool lacks_keys = false;
  std::string plan = {};

  // Whether the table holds all that was sent up to that checkpoint.
  [[nodiscard]] bool Reaches(std::int64_t wanted, std::optional<std::int64_t> wanted_load) const {
    return settled >= wanted || (wanted_load && wanted_load == load && checkpoint >= wanted);
  }

  void Advance(std::int64_t reached, std::optional<std::int64_t> reached_load) {
    checkpoint = reached;
    load = reached_load;
    if (!load) settled = reached;
  }
};

class Checkpoints {
 public:
  Checkpoints(Database& db, std::string state_id) : db_(db), state_id_(std::move(state_id)) {}

  // More than one if a mapper feeds several tables from the read.
  [[nodiscard]] std::vector<Progress> Of(const std::string& read_id) const;
  [[nodiscard]] Progress Of(const std::string& read_id, const std::string& table) const;

  void Save(const std::string& read_id, const Progress& progress);

  // Forgets the tables that the read fed once, and did not feed up to `checkpoint`.
  void ForgetOthers(const std::string& read_id, std::int64_t checkpoint);

 private:
  Database& db_;
  std::string state_id_;
};

}  // namespace target
