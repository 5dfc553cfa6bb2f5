#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/program.h"
#include "tap-mysql/catalog/catalog.h"
#include "tap-mysql/mysql/endpoint.h"

// What the user asked for. schemas/tap-config.json says what each setting means.
namespace tap {

enum class Hints { kOff, kOn };
enum class Commits { kAsTablesEnd, kTogether };
enum class Stay { kUntilCurrent, kUntilStopped };

// Who hashes the rows of a table that is compared.
enum class Hasher { kTap, kServer };

[[nodiscard]] inline std::string_view NameOf(Hasher hasher) {
  return hasher == Hasher::kServer ? "server" : "tap";
}

[[nodiscard]] inline Hasher HasherNamed(std::string_view name) {
  return name == NameOf(Hasher::kServer) ? Hasher::kServer : Hasher::kTap;
}

// What the first STATE tells the target, and so must be known before anything can fail.
struct Delivery {
  Hints hints = Hints::kOn;
  Commits commits = Commits::kAsTablesEnd;
  Stay stay = Stay::kUntilCurrent;
};

struct BatchOptions {
  std::filesystem::path folder;
  std::string prefix;
  bool gzip = false;
  std::uint64_t rows_per_file = 100000;
};

struct Settings {
  Delivery delivery;
  Endpoint endpoint;
  std::optional<std::vector<CatalogEntry>> catalog;
  std::vector<std::string> select;
  std::vector<std::string> filter_dbs;
  std::string stream_names;  // Empty if unset.
  std::optional<std::string> source_name;
  std::optional<std::size_t> workers;
  std::optional<Hasher> hasher;
  int retries = 0;
  bool metrics = false;
  std::optional<BatchOptions> batches;
  TableOptions for_all_tables;
  std::vector<std::pair<std::string, TableOptions>> tables;  // By name or glob, as written.
};

// `given` comes from arguments.Settings(). ReadSettings throws SettingsError.
[[nodiscard]] Delivery ReadDelivery(const singer::Arguments& arguments, const singer::Json& given);
[[nodiscard]] Settings ReadSettings(const singer::Arguments& arguments, const singer::Json& given);

}  // namespace tap
