#include "target-sqlite/ledger/status.h"

#include <map>

#include "common/json.h"
#include "common/text.h"
#include "target-sqlite/ledger/ledger.h"

namespace target {
namespace {

constexpr const char* kTableStatus = R"(
SELECT t.name AS "table", t.stream, t.state_id, t.synced_at,
       round((julianday() - julianday(t.synced_at)) * 86400, 3) AS age_seconds, t.highest_key,
       r.run, r.outcome, r.received, r.inserted, r.updated, r.unchanged, r.deleted, r.message,
       CASE WHEN r.outcome = 'unselected' OR coalesce(r.run, 0) < last.run THEN 'unread'
            WHEN r.outcome IN ('gone', 'failed') THEN r.outcome END AS not_current
FROM _singer_tables t LEFT JOIN
     (SELECT max(run), * FROM _singer_table_runs GROUP BY table_name) r ON r.table_name = +t.name
     LEFT JOIN (SELECT max(run) AS run, state_id FROM _singer_runs WHERE outcome = 'done'
                GROUP BY state_id) last USING (state_id)
ORDER BY t.name)";

constexpr const char* kRunStatus = R"(
SELECT r.run, r.state_id, r.started_at, r.seconds, r.outcome, count(t.run) AS tables,
       coalesce(sum(received), 0) AS received, coalesce(sum(inserted), 0) AS inserted,
       coalesce(sum(updated), 0) AS updated, coalesce(sum(unchanged), 0) AS unchanged,
       coalesce(sum(deleted), 0) AS deleted, r.message
FROM (SELECT * FROM _singer_runs ORDER BY run DESC LIMIT 10) r
     LEFT JOIN _singer_table_runs t ON t.run = r.run AND t.outcome != 'unselected'
GROUP BY r.run ORDER BY r.run DESC)";

singer::Json QueryObjects(Database& db, const char* sql) {
  singer::Json objects = singer::Json::array();
  for (Cursor rows = db.Prepare(sql).Query(); rows.Next();) {
    singer::Json& object = objects.emplace_back();
    for (int i = 0; i < rows.width(); ++i) {
      const Value value = rows.At(i);
      singer::Json& member = object[rows.Name(i)];
      if (value.type == Value::Type::kInteger) member = value.integer;
      if (value.type == Value::Type::kReal) member = value.real;
      if (value.type == Value::Type::kText) member = value.bytes();
    }
  }
  return objects;
}

std::string ForPeople(const std::string& name, const singer::Json& value) {
  if (value.is_null()) return name == "message" ? "" : "-";
  if (value.is_number_unsigned() || value.is_number_integer()) {
    return singer::WithCommas(value.get<std::uint64_t>());
  }
  if (value.is_number()) {
    const std::chrono::duration<double> seconds(value.get<double>());
    return singer::FormatDuration(std::chrono::round<singer::Duration>(seconds)) +
           (name == "age_seconds" ? " ago" : "");
  }
  std::string text = singer::TextOf(value);
  return name == "started_at" ? singer::ReplaceAll(text.substr(0, 19), "T", " ") : text;
}

// Each of `columns` is a heading and a member's name.
std::string Tabulate(const singer::Json& objects,
                     const std::vector<std::pair<std::string, std::string>>& columns) {
  std::vector<std::vector<std::string>> rows(1);
  for (const auto& column : columns) rows[0].push_back(column.first);
  for (const singer::Json& object : objects) {
    rows.emplace_back();
    for (const auto& [heading, name] : columns) {
      rows.back().push_back(ForPeople(name, object[name]));
    }
  }
  return singer::AlignColumns(rows);
}

}  // namespace

singer::Json TableStatus(Database& db) {
  singer::Json tables = HasLedger(db) ? QueryObjects(db, kTableStatus) : singer::Json::array();
  for (singer::Json& table : tables) {
    if (!db.HasTable(table["table"])) {
      table.update({{"outcome", "dropped"}, {"not_current", nullptr}});
    }
  }
  return tables;
}

std::string NotCurrent(const singer::Json& tables) {
  const std::map<std::string, std::string> reasons = {
      {"gone", "its source is gone, or may no longer be read"},
      {"failed", "its last read failed"},
      {"unread", "the last run did not read it"}};
  std::string lines;
  for (const singer::Json& table : tables) {
    if (table["not_current"].is_null()) continue;
    lines += singer::Printable(singer::TextOf(table["table"])) +
             " is not kept current: " + reasons.at(table["not_current"]) + ".\n";
  }
  return lines;
}

std::string Status(Database& db, ReportFormat format) {
  const singer::Json status = {
      {"tables", TableStatus(db)},
      {"runs", HasLedger(db) ? QueryObjects(db, kRunStatus) : singer::Json::array()}};
  if (format == ReportFormat::kJson) return singer::Dump(status, 2) + "\n";
  if (status["runs"].empty()) return "No run has written to this file yet.\n";
  return Tabulate(status["tables"], {{"TABLE", "table"},
                                     {"SYNCED", "age_seconds"},
                                     {"LAST RUN", "outcome"},
                                     {"INSERTED", "inserted"},
                                     {"UPDATED", "updated"},
                                     {"DELETED", "deleted"},
                                     {"HIGHEST KEY", "highest_key"}}) +
         NotCurrent(status["tables"]) + "\n" +
         Tabulate(status["runs"], {{"RUN", "run"},
                                   {"STATE ID", "state_id"},
                                   {"STARTED (UTC)", "started_at"},
                                   {"TOOK", "seconds"},
                                   {"OUTCOME", "outcome"},
                                   {"RECEIVED", "received"},
                                   {"INSERTED", "inserted"},
                                   {"UPDATED", "updated"},
                                   {"DELETED", "deleted"},
                                   {"", "message"}});
}

}  // namespace target
