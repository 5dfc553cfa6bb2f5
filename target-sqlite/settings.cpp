#include "target-sqlite/settings.h"

#include <algorithm>
#include <filesystem>

#include "common/errors.h"
#include "common/json.h"
#include "common/log.h"
#include "common/text.h"

namespace target {
namespace {

void Override(StreamSettings& settings, const singer::Json& given) {
  if (const singer::Json& method = singer::Member(given, "load_method"); !method.is_null()) {
    settings.load_method = method == "upsert"      ? LoadMethod::kUpsert
                           : method == "overwrite" ? LoadMethod::kOverwrite
                                                   : LoadMethod::kAppendOnly;
  }
  if (given.contains("hard_delete")) settings.hard_delete = given["hard_delete"].get<bool>();
  if (given.contains("max_deletes")) {
    settings.max_deletes = given["max_deletes"].get<std::int64_t>();
  }
  settings.add_record_metadata = given.value("add_record_metadata", settings.add_record_metadata);
  settings.indexes = given.value("indexes", settings.indexes);
}

}  // namespace

StreamSettings Settings::For(const std::string& stream) const {
  StreamSettings settings;
  Override(settings, *given);
  const singer::Json& streams = singer::Member(*given, "streams");
  std::vector<std::string> patterns;
  for (const auto& entry : streams.items()) {
    if (singer::MatchesGlob(entry.key(), stream)) patterns.push_back(entry.key());
  }
  std::ranges::stable_sort(patterns, {}, &std::string::size);
  for (const std::string& pattern : patterns) Override(settings, streams[pattern]);
  if (streams.contains(stream)) Override(settings, streams[stream]);
  const singer::Json& table = singer::Member(singer::Member(*given, "table_names"), stream);
  if (!table.is_null()) settings.table = singer::TextOf(table);
  return settings;
}

void Settings::WarnOfUnusedEntries(const std::vector<std::string>& streams) const {
  for (const std::string setting : {"streams", "table_names"}) {
    for (const auto& entry : singer::Member(*given, setting).items()) {
      const auto applies = [&](const std::string& stream) {
        return setting == "streams" ? singer::MatchesGlob(entry.key(), stream)
                                    : entry.key() == stream;
      };
      if (std::ranges::any_of(streams, applies)) continue;
      singer::LogWarning("The entry \"{}\" of {} matches no stream, so it has no effect.{}",
                         entry.key(), setting, singer::DidYouMean(entry.key(), streams));
    }
  }
}

Settings ReadSettings(singer::Json given) {
  std::filesystem::path path = singer::TextOf(singer::Member(given, "database"));
  if (!path.has_filename()) {
    throw singer::SettingsError("Name the SQLite file with --database or the setting database.");
  }
  if (!path.has_extension()) path += ".db";
  Settings settings;
  settings.database = path;
  settings.state_id = given["state_id"];
  settings.timestamp_column = given["timestamp_column"];
  settings.busy_timeout = singer::ParseDuration(singer::TextOf(given["busy_timeout"])).value();
  settings.started = singer::Now();
  settings.given = std::make_shared<const singer::Json>(std::move(given));
  return settings;
}

}  // namespace target
