#include "tap-mysql/catalog/method.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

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

// A key that was written for many tables is used as far as this one has its columns.
std::vector<const Column*> ConfiguredKey(const TableSettings& settings, const Table& table) {
  std::vector<std::string> names = settings.List("replication_key");
  const auto absent = [&](const std::string& name) { return table.FindColumn(name) == nullptr; };
  if (!settings.IsOwn("replication_key")) std::erase_if(names, absent);
  std::vector<const Column*> key = FindColumns(table, names, "replication_key");
  for (const Column* column : key) {
    if (!CanOrderChanges(*column) || (key.size() > 1 && !IsDated(column->kind))) {
      throw TableError(fmt::format(
          "the column {} of type {} cannot be the replication_key. Use a time, a number or an id "
          "that grows; a list of several may hold only dates and times.",
          column->name, column->column_type));
    }
  }
  return key;
}

const Column* StampedColumn(const Table& table) {
  const Column* best = nullptr;
  for (const Column& column : table.columns) {
    if (!column.stamped_by_server) continue;
    if (best == nullptr || (table.IsIndexed(column) && !table.IsIndexed(*best))) best = &column;
  }
  return best;
}

// Why no column can be trusted to show every change, or nothing if one can.
std::string WhyNotIncremental(const Plan& plan) {
  const Table& table = *plan.table;
  if (table.is_view) return "it is a view";
  if (plan.key.empty()) return "it has no primary key";
  if (StampedColumn(table) == nullptr) {
    return "the server keeps no column current (DEFAULT and ON UPDATE CURRENT_TIMESTAMP)";
  }
  if (table.may_hide_foreign_keys) {
    return "grants on single columns hide whether a foreign key changes rows";
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.parent_update_edits || key.parent_delete_edits) {
      return fmt::format("the foreign key {} changes rows without stamping them", key.name);
    }
  }
  for (const Column& column : table.columns) {
    if (column.changes_unwritten) {
      return fmt::format("the column {} changes by itself", column.name);
    }
  }
  return {};
}

void ChooseUnaided(Plan& plan) {
  plan.reason = WhyNotIncremental(plan);
  if (!plan.reason.empty()) return;
  const Column* stamped = StampedColumn(*plan.table);
  plan.method = Method::kIncremental;
  plan.replication_key = {stamped};
  plan.detect_deletes = true;
  plan.reason = fmt::format("the server keeps {} current", stamped->name);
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
    ChooseUnaided(plan);
  } else if (method == "INCREMENTAL") {
    const Column* stamped = StampedColumn(*plan.table);
    if (stamped == nullptr) {
      throw TableError("INCREMENTAL needs a replication_key. Name a column, or use FULL_TABLE.");
    }
    plan.method = Method::kIncremental;
    plan.replication_key = {stamped};
  } else if (method == "LOG_BASED") {
    if (plan.table->is_view) throw TableError("a view has no binlog. Use FULL_TABLE for it.");
    for (const char* engine :
         {"MRG_MYISAM", "FEDERATED", "CONNECT", "SPIDER", "BLACKHOLE", "MEMORY"}) {
      if (singer::Upper(plan.table->engine) != engine) continue;
      throw TableError(fmt::format(
          "the binlog does not show what a {} table holds. Use FULL_TABLE for it.", engine));
    }
    plan.method = Method::kLogBased;
  } else if (method != "FULL_TABLE") {
    throw singer::SettingsError(
        "the catalog's replication-method must be INCREMENTAL, FULL_TABLE or LOG_BASED." +
        singer::DidYouMean(method, {"INCREMENTAL", "FULL_TABLE", "LOG_BASED"}));
  }
}

std::vector<std::string> AdviceFor(const Plan& plan) {
  const Table& table = *plan.table;
  std::vector<std::string> advice;
  for (const Column* column : plan.replication_key) {
    if (table.is_view || table.IsIndexed(*column)) continue;
    advice.push_back(
        fmt::format("{}.{} has no index, so each run scans the table: CREATE INDEX {} ON {} ({});",
                    table.name, column->name, QuoteName("by_" + column->name), plan.QuotedTable(),
                    QuoteName(column->name)));
  }
  if (plan.method != Method::kFullTable || plan.key.empty()) return advice;
  for (const Column& column : table.columns) {
    const std::string name = singer::Lower(column.name);
    if (IsDated(column.kind) &&
        (singer::MatchesGlob("*updat*", name) || singer::MatchesGlob("*modif*", name) ||
         singer::MatchesGlob("*changed*", name))) {
      advice.push_back(fmt::format(
          R"({0}.{1} looks like a replication key; if every change moves it, set "tables": )"
          R"({{"{2}": {{"replication_key": "{1}", "detect_deletes": true}}}})",
          table.name, column.name, plan.id));
    }
  }
  return advice;
}

}  // namespace tap
