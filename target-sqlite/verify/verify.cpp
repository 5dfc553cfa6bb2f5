#include "target-sqlite/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/io.h"
#include "common/json.h"
#include "common/signals.h"
#include "common/text.h"
#include "target-sqlite/ledger/status.h"
#include "target-sqlite/session/tap_run.h"
#include "target-sqlite/verify/table_check.h"

namespace target {
namespace {

constexpr std::size_t kExtraColumn = 3;

std::string FindingsAsJson(const std::vector<Findings>& tables, const singer::Json& uncompared) {
  singer::Json report = {{"same", std::ranges::all_of(tables, &Findings::Agree)},
                         {"tables", singer::Json::array()},
                         {"not_compared", uncompared}};
  for (const Findings& each : tables) {
    report["tables"].push_back(
        {{"table", each.table},
         {"stream", each.stream},
         {"exists", !each.table_missing},
         {"rows", each.rows},
         {"missing", each.missing.count},
         {"extra", each.bounded ? singer::Json() : singer::Json(each.extra.count)},
         {"different", each.different.count},
         {"newer", each.newer},
         {"columns", each.columns},
         {"examples",
          {{"missing", each.missing.examples},
           {"extra", each.extra.examples},
           {"different", each.different.examples}}}});
  }
  return singer::Dump(report, 2) + "\n";
}

std::string Details(const Findings& each) {
  std::string lines;
  const auto add = [&](const std::string& text) {
    lines += singer::Printable(each.table + ": " + text) + "\n";
  };
  const auto list = [&](std::string_view kind, const Discrepancy& rows) {
    if (rows.count == 0) return;
    add(fmt::format("{}: {}{}", kind, singer::Join(rows.examples, "; "),
                    rows.count > std::ssize(rows.examples) ? "; ..." : ""));
  };
  if (each.table_missing) add("the file has no such table");
  if (each.bounded) {
    add("extra rows were not looked for, because the tap has start_date or end_date");
  }
  list("missing", each.missing);
  list("extra", each.extra);
  list("different in " + singer::Join({each.columns.begin(), each.columns.end()}, ", "),
       each.different);
  return lines;
}

// `uncompared` has an object for each other table of the file.
std::string FormatFindings(const std::vector<Findings>& tables, const singer::Json& uncompared,
                           ReportFormat format) {
  if (format == ReportFormat::kJson) return FindingsAsJson(tables, uncompared);
  std::vector<std::vector<std::string>> rows = {
      {"TABLE", "ROWS", "MISSING", "EXTRA", "DIFFERENT", "NEWER"}};
  std::string details;
  for (const Findings& each : tables) {
    rows.push_back({each.table});
    for (const std::int64_t count :
         {each.rows, each.missing.count, each.extra.count, each.different.count, each.newer}) {
      rows.back().push_back(singer::WithCommas(static_cast<std::uint64_t>(count)));
    }
    if (each.bounded) rows.back()[kExtraColumn] = "-";
    details += Details(each);
  }
  std::vector<std::string> names;
  for (const singer::Json& table : uncompared) names.push_back(table["table"]);
  if (!names.empty()) {
    details += singer::Printable("Not compared, since the tap did not send them: " +
                                 singer::Join(names, ", ")) +
               "\n";
  }
  return singer::AlignColumns(rows) + "\n" + details + NotCurrent(uncompared) +
         (std::ranges::all_of(tables, &Findings::Agree)
              ? "The tables that were compared match the source as of their last sync.\n"
              : "If the source has changed since the last sync, sync and verify again.\n");
}

class Verifier {
 public:
  explicit Verifier(const Settings& settings)
      : settings_(settings),
        db_(settings.database, Access::kRead, settings.busy_timeout),
        directory_(db_, settings) {}

  void Apply(const Message& message) {
    if (const auto* schema = std::get_if<SchemaPointer>(&message.content)) {
      Begin(*schema);
    } else if (const auto* block = std::get_if<RowBlock>(&message.content)) {
      const auto check = open_.find(block->schema->stream);
      if (check != open_.end()) check->second.Compare(*block);
    } else if (const auto* state = std::get_if<State>(&message.content); state && state->hints) {
      std::ranges::for_each(state->hints->reads, [this](const auto& read) { Report(read); });
    }
  }

  [[nodiscard]] std::vector<Findings> Finish() {
    for (auto& [stream, check] : open_) finished_[stream] = check.Finish();
    std::vector<Findings> tables;
    for (auto& entry : finished_) tables.push_back(std::move(entry.second));
    return tables;
  }

  // The file's other tables, as --status has them.
  [[nodiscard]] singer::Json Uncompared(const std::vector<Findings>& compared) {
    std::set<std::string> names;
    for (const Findings& each : compared) names.insert(each.table);
    singer::Json others = singer::Json::array();
    for (singer::Json& table : TableStatus(db_)) {
      if (table["outcome"] == "dropped" || names.contains(table["table"])) continue;
      others.push_back({{"table", table["table"]}, {"not_current", table["not_current"]}});
    }
    return others;
  }

 private:
  void Begin(const SchemaPointer& schema) {
    const std::string& stream = schema->stream;
    if (schema->hints && schema->hints->continues_from) {
      // After a whole read, the tap may go on with the binlog or resume a load that was cut off.
      if (finished_.contains(stream) ||
          (open_.contains(stream) && schema->hints->continues_from->load)) {
        return;
      }
      throw singer::SettingsError(
          "The tap sends only the changes of " + stream +
          ", and --verify needs every row. Run the tap with --full-refresh.");
    }
    if (schema->hints) {
      open_.erase(stream);
      streams_by_id_.emplace(schema->hints->id, stream);
    }
    open_.try_emplace(stream, db_, settings_, directory_.Choose(stream).entry, schema);
  }

  void Report(const protocol::Report& report) {
    if (report.outcome != protocol::Outcome::kDone) return;
    for (auto [at, end] = streams_by_id_.equal_range(report.id); at != end; ++at) {
      if (auto check = open_.extract(at->second)) finished_[at->second] = check.mapped().Finish();
    }
  }

  const Settings& settings_;
  Database db_;
  TableDirectory directory_;
  std::map<std::string, TableCheck> open_;
  std::multimap<std::string, std::string> streams_by_id_;
  std::map<std::string, Findings> finished_;
};

}  // namespace

singer::ExitCode Verify(const Settings& settings, Input& input, ReportFormat format) {
  Verifier verifier(settings);
  TapRun tap;
  while (true) {
    const std::optional<Message> message = input.Next();
    singer::ThrowIfStopRequested();
    if (!message) continue;
    if (const auto* end = std::get_if<InputEnd>(&message->content)) {
      if (end->failure) std::rethrow_exception(end->failure);
      break;
    }
    tap.Observe(*message);
    if (tap.follows() == true) {
      throw singer::SettingsError(
          "With --follow the tap never ends. To verify, leave it out and set replication_method to "
          "LOG_BASED.");
    }
    verifier.Apply(*message);
  }
  if (tap.failure()) throw singer::Error(*tap.failure());
  tap.RequireEnded();
  const std::vector<Findings> tables = verifier.Finish();
  if (tables.empty()) throw singer::Error("The input had no stream, so nothing was verified.");
  singer::WriteStdout(FormatFindings(tables, verifier.Uncompared(tables), format));
  return std::ranges::all_of(tables, &Findings::Agree) ? singer::ExitCode::kDone
                                                       : singer::ExitCode::kDifferent;
}

}  // namespace target
