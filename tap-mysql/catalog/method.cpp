#include "tap-mysql/catalog/method.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"

namespace tap {
namespace {

std::vector<const Column*> FindColumns(const Table& table, const std::vector<std::string>& names,
                                       std::string_view setting) {
  std::vector<const Column*> columns;
  for (const std::string& name : names) {
    const Column* column = table.FindColumn(name);
    if (column == nullptr) {
      throw TableError(fmt::format("{} names \"{}\", which is not a column of the table.{}",
                                   setting, name, singer::DidYouMean(name, table.ColumnNames())));
    }
    if (!std::ranges::contains(columns, column)) columns.push_back(column);
  }
  return columns;
}

bool CanOrderChanges(const Column& column) {
  if (IsDated(column.kind) || IsNumeric(column.kind)) return true;
  return column.data_type.ends_with("char") || column.data_type.ends_with("binary") ||
         column.data_type == "uuid";
}

// Null if the columns can make a replication key together.
const Column* UnfitColumn(const std::vector<const Column*>& key) {
  const auto unfit = std::ranges::find_if(key, [&](const Column* column) {
    return !CanOrderChanges(*column) || (key.size() > 1 && !IsDated(column->kind));
  });
  return unfit == key.end() ? nullptr : *unfit;
}

// A key that was written for many tables is used as far as this one has its columns.
std::vector<const Column*> ConfiguredKey(const TableSettings& settings, const Table& table) {
  std::vector<std::string> names = settings.List("replication_key");
  const auto absent = [&](const std::string& name) { return table.FindColumn(name) == nullptr; };
  if (!settings.IsOwn("replication_key")) std::erase_if(names, absent);
  std::vector<const Column*> key = FindColumns(table, names, "replication_key");
  if (const Column* column = UnfitColumn(key)) {
    throw TableError(fmt::format(
        "the column {} of type {} cannot be the replication_key. Use a time, a number or an id "
        "that grows; a list of several may hold only dates and times.",
        column->name, column->column_type));
  }
  return key;
}

// The setting `key`, which is meant for whichever tables it fits. Returns why it does not.
std::string TryKey(const TableSettings& settings, Plan& plan) {
  std::vector<const Column*> key;
  for (const std::string& name : settings.List("key")) {
    const Column* column = plan.table->FindColumn(name);
    if (column != nullptr && !std::ranges::contains(key, column)) key.push_back(column);
  }
  if (key.empty()) return "it has no column " + singer::Join(settings.List("key"), " or ");
  if (plan.key.empty()) return "it has no primary key";
  // Text may hold dates in any spelling, so it is a key only where the user has looked at it.
  const auto text = std::ranges::find_if(
      key, [](const Column* column) { return !IsDated(column->kind) && !IsNumeric(column->kind); });
  if (const Column* unfit = text == key.end() ? UnfitColumn(key) : *text) {
    return fmt::format("its {} is of type {}", unfit->name, unfit->column_type);
  }
  if (settings.Text("hints") == "false" && !settings.Has("detect_deletes")) {
    throw singer::SettingsError(
        "key detects deletes, which needs hints. Turn them on, or set detect_deletes to false.");
  }
  plan.method = Method::kIncremental;
  plan.replication_key = key;
  plan.detect_deletes = true;
  plan.reason = "named by key";
  return {};
}

// Comparing would pass over these settings, and so copy or delete rows against the user's word.
void RequireNoLimitOfKey(const TableSettings& settings, const Plan& plan) {
  const Column* stamped = plan.table->StampedColumn();
  if (stamped == nullptr || plan.key.empty()) return;
  for (const char* name : {"start_date", "end_date", "detect_deletes"}) {
    if (!settings.Has(name) || settings.Text(name) == "true") continue;
    throw TableError(fmt::format(
        "{} needs a replication key, and none is named for this table. Use --key {}. To compare "
        "the table instead, {}.",
        name, stamped->name,
        settings.IsOwn(name) ? "remove that setting" : "set its replication_method to FULL_TABLE"));
  }
}

void ChooseUnaided(const TableSettings& settings, Plan& plan) {
  const std::string why_not =
      settings.Has("key") ? TryKey(settings, plan) : "no key is named for it";
  if (why_not.empty()) return;
  plan.reason = "compared, since " + why_not;
  RequireNoLimitOfKey(settings, plan);
}

void ChooseKey(const TableSettings& settings, Plan& plan) {
  const Table& table = *plan.table;
  // The live primary key beats the one that a catalog remembers, and one written for many tables.
  const Layer layer = settings.LayerOf("key_properties");
  const bool declared =
      layer == Layer::kTable || (layer != Layer::kNowhere && table.primary_key.columns.empty());
  plan.key =
      FindColumns(table, declared ? settings.List("key_properties") : table.primary_key.columns,
                  "key_properties");
}

}  // namespace

void ChooseMethod(const TableSettings& settings, Plan& plan) {
  ChooseKey(settings, plan);
  const std::string method = settings.Text("replication_method");
  const Layer method_layer = settings.LayerOf("replication_method");
  if (method == "INCREMENTAL" || settings.LayerOf("replication_key") > method_layer) {
    plan.replication_key = ConfiguredKey(settings, *plan.table);
  }
  plan.reason = method_layer == Layer::kCatalog ? "set in the catalog" : "set in the settings";
  if (!plan.replication_key.empty()) {
    plan.method = Method::kIncremental;
  } else if (method.empty()) {
    ChooseUnaided(settings, plan);
  } else if (method == "INCREMENTAL") {
    if (settings.Has("key") && TryKey(settings, plan).empty()) return;
    const Column* stamped = plan.table->StampedColumn();
    if (stamped == nullptr) {
      throw TableError("INCREMENTAL needs a replication_key. Name a column, or use FULL_TABLE.");
    }
    plan.method = Method::kIncremental;
    plan.replication_key = {stamped};
  } else if (method == "LOG_BASED") {
    if (plan.table->is_view) throw TableError("a view has no binlog. Use FULL_TABLE for it.");
    if (!plan.table->HasBinlog()) {
      throw TableError(
          fmt::format("the binlog does not show what a {} table holds. Use FULL_TABLE for it.",
                      singer::Upper(plan.table->engine)));
    }
    plan.method = Method::kLogBased;
  } else if (method != "FULL_TABLE") {
    throw singer::SettingsError(
        "the catalog's replication-method must be INCREMENTAL, FULL_TABLE or LOG_BASED." +
        singer::DidYouMean(method, {"INCREMENTAL", "FULL_TABLE", "LOG_BASED"}));
  }
}

}  // namespace tap
