#include "target-sqlite/verify/verify.h"

#include <algorithm>
#include <map>

#include "common/io.h"
#include "common/json.h"
#include "common/signals.h"
#include "target-sqlite/ledger/status.h"
#include "target-sqlite/session/tap_run.h"
#include "target-sqlite/verify/table_check.h"

namespace target {
namespace {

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
          (open_.contains(stream) && schema->hints->continues_from->load))
        return;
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
