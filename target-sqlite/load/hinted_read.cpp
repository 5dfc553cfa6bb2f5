#include "target-sqlite/load/hinted_read.h"

#include <fmt/core.h>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/indexes.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

bool Prunes(const ReadHints& hints, const StreamSettings& settings) {
  return settings.load_method == LoadMethod::kOverwrite ||
         (hints.prune && settings.load_method == LoadMethod::kUpsert);
}

bool FollowsOn(const Progress& progress, const ReadHints& hints) {
  return progress.Reaches(*hints.continues_from, hints.load) &&
         (progress.plan == hints.plan || progress.plan.empty() || hints.plan.empty());
}

TableChoice ChooseAndCheck(Destination& destination, const StreamSchema& schema) {
  const ReadHints& hints = *schema.hints;
  const Settings& settings = destination.settings();
  TableChoice choice = destination.directory().Choose(schema.stream);
  TableEntry& entry = choice.entry;
  const bool moved = !entry.source.empty() && entry.source != hints.source;
  if (moved && entry.state_id != settings.state_id) {
    throw singer::Error(fmt::format(
        "The table \"{}\" is a copy of {} (state id \"{}\"), and this stream comes from {}. Give "
        "it another table in table_names, or the same source_name if both are one source.",
        entry.name, entry.source, entry.state_id, hints.source));
  }
  if (moved) {
    singer::LogWarning(
        "{} was a copy of {}, and becomes one of {}. To keep both, give each source its own file, "
        "or its own --state-id and table_names.",
        entry.name, entry.source, hints.source);
  }
  if (choice.continued && destination.directory().HasLostColumn(entry)) {
    ForgetCheckpoints(destination.db(), entry.name);
  }
  if (!hints.continues_from) return choice;
  if (settings.For(schema.stream).load_method == LoadMethod::kOverwrite) {
    throw singer::SettingsError(
        "The tap sends only what has changed, so load_method overwrite would lose the other rows. "
        "Use upsert, or run the tap with --full-refresh.");
  }
  if (!choice.continued || !FollowsOn(destination.checkpoints().Of(hints.id, entry.name), hints)) {
    throw singer::Error(fmt::format(
        "The tap's state is ahead of the table \"{}\" in {}, which was removed, altered, restored "
        "from a backup, or filled with other settings or under another state id. Take the state "
        "from target-sqlite --print-state, or run the tap once with --full-refresh.",
        entry.name, settings.database));
  }
  return choice;
}

TableLoad StartLoad(Destination& destination, const SchemaPointer& schema) {
  TableChoice choice = ChooseAndCheck(destination, *schema);
  const StreamSettings settings = destination.settings().For(schema->stream);
  const bool replaced = Prunes(*schema->hints, settings) && !settings.max_deletes &&
                        ChooseRemoval(settings, choice.entry.origin) == Removal::kDelete;
  return {destination, std::move(choice), schema, replaced ? OldRows::kReplaced : OldRows::kKept};
}

// A condition that holds for every stored row which the read may send again, and for few others.
std::string MayBeSentAgain(const StreamSchema& schema, const Layout& layout) {
  Columns key;
  for (const std::string& field : schema.replication_key) {
    if (layout.FindField(field) == nullptr) return "1";
    key.push_back(*layout.FindField(field));
  }
  const std::string& from = schema.hints->from;
  if (key.empty() || from.empty() || schema.hints->covers != Coverage::kRange) return "1";
  const std::string value = "coalesce(" + ListNames(key, "t.") + ", NULL)";
  // Times are compared by their day, which is spelled one way only. Text sorts above any number.
  const std::string below =
      LooksNumeric(from)
          ? fmt::format("{0} < {1} - abs({1} / 1e6) - 1", value, QuoteText(from))
          : fmt::format("{0} < {1} AND {0} >= '0001'", value, QuoteText(from.substr(0, 10)));
  return "(" + below + ") IS NOT 1";
}

}  // namespace

HintedRead::HintedRead(Destination& destination, const SchemaPointer& schema)
    : destination_(destination), hints_(*schema->hints), load_(StartLoad(destination, schema)) {
  load_.table().entry().source = hints_.source;
  const bool prunes = Prunes(hints_, load_.settings());
  if (load_.layout().key.empty() && load_.settings().load_method != LoadMethod::kAppendOnly &&
      hints_.covers != Coverage::kUnknown) {
    load_.MatchStoredRows(MayBeSentAgain(*schema, load_.layout()));
  }
  sets_aside_ = !prunes && hints_.covers == Coverage::kAll && load_.table().outdated_rows();
  if (prunes || sets_aside_) load_.NoteRows();
}

void HintedRead::Write(const RowBlock& block) {
  load_.Write(load_.Prepare(block).rows());
  // The user's triggers may need the indexes for each row.
  if (indexes_ != Indexes::kDropped && !load_.layout().has_triggers &&
      RebuildingIsCheaper(destination_.db(), load_.layout().table, load_.counts().updated)) {
    SetIndexes({});
    indexes_ = Indexes::kDropped;
  }
}

void HintedRead::Pause() {
  if (indexes_ == Indexes::kDropped) BuildIndexes();
  load_.Record("partial");
}

void HintedRead::AddKeys(const KeyPart& part) {
  got_keys_ = true;
  if (load_.layout().key.empty()) return;
  if (!keys_) keys_.emplace(destination_.db(), load_.layout());
  keys_->Add(part);
}

void HintedRead::Report(const ReadReport& report) {
  if (indexes_ == Indexes::kDropped) BuildIndexes();
  const bool done = report.outcome == Outcome::kDone;
  const std::string& table = load_.layout().table;
  Progress progress = destination_.checkpoints().Of(hints_.id, table);
  if (report.checkpoint) {
    if (progress.plan != hints_.plan && !hints_.continues_from) progress = {table};
    progress.plan = hints_.plan;
    progress.Advance(*report.checkpoint, report.load);
    if (!hints_.continues_from) progress.lacks_keys = lacking_ > 0;
  }
  if (done && sets_aside_) load_.SetAsideUnnoted();
  if (done) load_.RemoveUnnoted();
  if (keys_ && keys_->whole()) ApplyKeyList(progress);
  if (done) load_.RestoreCaselessKey();
  if (done && report.keys_listed && (!got_keys_ || keys_)) {
    singer::LogWarning(
        "{}: the tap's list of keys did not arrive, so deleted rows stay. A mapper removes such "
        "lists; use FULL_TABLE or LOG_BASED through it.",
        table);
  }
  if (report.checkpoint || progress.checkpoint) {
    destination_.checkpoints().Save(hints_.id, progress);
  }
  const bool backfill = !report.checkpoint && hints_.covers != Coverage::kAll;
  if (done && !backfill && (!hints_.continues_from || hints_.load)) {
    load_.table().entry().match_columns.reset();
  }
  load_.Record(lacking_ > 0 ? "incomplete" : done ? "done" : "partial", report.key);
  // A read of the binlog is current at each checkpoint, though it may never be done.
  if (done || (report.checkpoint && !report.load && hints_.tombstones)) {
    if (done || indexes_ != Indexes::kBuilt) BuildIndexes();
    load_.RefreshStatistics();
    MarkSynced(destination_.db(), table, report.checkpoint ? report.key : std::nullopt);
  }
}

void HintedRead::ApplyKeyList(Progress& progress) {
  KeyList::Verdict verdict = keys_->Judge();
  keys_.reset();
  lacking_ = verdict.lacking;
  progress.lacks_keys = lacking_ > 0;
  if (lacking_ == 0) load_.Remove(verdict.gone);
}

// Indexes come last: sorting once is far cheaper than keeping them through a first load.
void HintedRead::BuildIndexes() {
  SetIndexes(load_.settings().indexes ? hints_.indexes : std::vector<IndexHint>());
  indexes_ = Indexes::kBuilt;
}

void HintedRead::SetIndexes(const std::vector<IndexHint>& wanted) {
  if (load_.table().entry().origin != Origin::kUser &&
      SyncIndexes(destination_.db(), load_.layout(), wanted)) {
    destination_.AnalyzeLater(load_.layout().table);
  }
}

}  // namespace target
