#include "tap-mysql/settings.h"

#include <unistd.h>

#include "common/io.h"
#include "common/settings.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;

std::optional<BatchOptions> ReadBatchOptions(const Json& config) {
  if (config.empty()) return std::nullopt;
  std::string root = TextOf(Member(Member(config, "storage"), "root"));
  constexpr std::string_view kScheme = "file://";
  if (root.starts_with(kScheme)) root = singer::PercentDecode(root.substr(kScheme.size()));
  if (root.empty() || root.contains("://")) {
    throw singer::SettingsError("batch_config.storage.root must be a local folder or file:// URL.");
  }
  return BatchOptions{std::filesystem::absolute(root),
                      TextOf(Member(Member(config, "storage"), "prefix")),
                      Member(Member(config, "encoding"), "compression") == "gzip",
                      config.value("batch_size", BatchOptions().rows_per_file)};
}

std::optional<std::vector<CatalogEntry>> ReadCatalog(const singer::Arguments& arguments) {
  const std::string path = arguments.Get(arguments.Has("catalog") ? "catalog" : "properties");
  if (arguments.Has("properties") && access(arguments.Get("properties").c_str(), F_OK) != 0) {
    throw singer::SettingsError(
        "The catalog that -p names does not exist. A password goes in TAP_MYSQL_PASSWORD or "
        "~/.my.cnf.");
  }
  if (path.empty() || arguments.Has("discover")) return std::nullopt;
  return ParseCatalog(singer::ParseJson(singer::ReadFile(path, "catalog"), "The catalog " + path));
}

}  // namespace

Delivery ReadDelivery(const singer::Arguments& arguments, const Json& given) {
  return {given["hints"] == true ? Hints::kOn : Hints::kOff,
          given["snapshot"] == "run" ? Commits::kTogether : Commits::kAsTablesEnd,
          arguments.Has("follow") ? Stay::kUntilStopped : Stay::kUntilCurrent};
}

Settings ReadSettings(const singer::Arguments& arguments, const Json& given) {
  Settings settings;
  settings.delivery = ReadDelivery(arguments, given);
  settings.endpoint = ResolveEndpoint(given);
  settings.catalog = ReadCatalog(arguments);
  settings.select = singer::TextsOf(Member(given, "select"));
  settings.filter_dbs = singer::TextsOf(Member(given, "filter_dbs"));
  settings.stream_names = TextOf(Member(given, "stream_names"));
  if (given.contains("source_name")) settings.source_name = given["source_name"];
  if (given.contains("workers")) settings.workers = given["workers"];
  if (given.contains("hash_on")) settings.hasher = HasherNamed(TextOf(given["hash_on"]));
  settings.retries = given["retries"];
  settings.metrics = given.value("metrics", singer::IsRunByMeltano());
  settings.batches = ReadBatchOptions(Member(given, "batch_config"));
  settings.for_all_tables = TableOptionsIn(given);
  // Meltano would demand brackets around one name if this were declared a list.
  if (const auto key = settings.for_all_tables.find("key"); key != settings.for_all_tables.end()) {
    key->second = singer::Split(key->second.at(0), ',');
    for (std::string& name : key->second) name = std::string(singer::Trim(name));
  }
  if (arguments.Has("follow")) {
    settings.for_all_tables.insert({"replication_method", {"LOG_BASED"}});
  }
  for (const auto& [pattern, entry] : Member(given, "tables").items()) {
    settings.tables.emplace_back(pattern, TableOptionsIn(entry));
  }
  return settings;
}

}  // namespace tap
