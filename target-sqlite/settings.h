#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/json_fwd.h"
#include "common/time.h"

namespace target {

enum class LoadMethod { kUpsert, kAppendOnly, kOverwrite };
enum class ReportFormat { kText, kJson };

// See schemas/target-config.json for what each setting means.
struct StreamSettings {
  LoadMethod load_method = LoadMethod::kUpsert;
  std::optional<bool> hard_delete;
  std::optional<std::int64_t> max_deletes;
  bool add_record_metadata = false;
  bool indexes = true;
  std::optional<std::string> table;
};

struct Settings {
  std::string database;
  std::string state_id;
  std::string timestamp_column;
  singer::Duration busy_timeout{};
  singer::Time started;  // Of this run.
  std::shared_ptr<const singer::Json> given;

  // In `streams` the stream's own name beats a long glob, which beats a short one.
  [[nodiscard]] StreamSettings For(const std::string& stream) const;

  // `streams` are all that the file has ever been sent.
  void WarnOfUnusedEntries(const std::vector<std::string>& streams) const;
};

// REQUIRES: `given` comes from MergeSettings. Throws SettingsError.
[[nodiscard]] Settings ReadSettings(singer::Json given);

}  // namespace target
