#include "target-sqlite/session/hinted_read.h"

#include <fmt/core.h>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/indexes.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

using protocol::Covers;
using protocol::Outcome;
using protocol::ReadHints;

bool Prunes(const ReadHints& hints, const StreamSettings& settings) {
  return settings.load_method == LoadMethod::kOverwrite ||
         (hints.prune && settings.load_method == LoadMethod::kUpsert);
}

[[noreturn]] void RefuseBlocks(std::string_view why) {
  throw TableIsLost(fmt::format("The tap sends only the blocks that changed, but {}. Run again, "
                                "with the state of target-sqlite --print-state or --full-refresh.",
                                why),
                    singer::ExitCode::kRetry);
}

// With other digests, a row that changed and changed back would look as if the copy had it.
void RequireComparedDigests(Destination& destination, const StreamSchema& schema,
                            const std::string& table, bool sound) {
  if (destination.settings().For(schema.stream).load_method != LoadMethod::kUpsert) {
    RefuseBlocks("this load_method needs every row");
  }
  const protocol::Blocks& blocks = *schema.hints->blocks;
  const auto kept = sound ? FindDigests(destination.db(), table) : std::nullopt;
  if (!kept || kept->tag != blocks.compared ||
      (!blocks.changed.empty() && kept->rows != CountRows(destination.db(), table))) {
    RefuseBlocks(fmt::format("the table \"{}\" is not as the tap's state says", table));
  }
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
  const bool sound = choice.continued && destination.directory().CanGoOn(entry);
  if (choice.continued && !sound) destination.bookmarks().ForgetAllOf(entry.name);
  if (hints.Compares()) RequireComparedDigests(destination, schema, entry.name, sound);
  if (!hints.continues_from) return choice;
  if (settings.For(schema.stream).load_method == LoadMethod::kOverwrite) {
    throw singer::SettingsError(
        "The tap sends only what has changed, so load_method overwrite would lose the other rows. "
        "Use upsert, or run the tap with --full-refresh.");
  }
  const auto standing = sound ? destination.bookmarks().Find(hints.id, entry.name) : std::nullopt;
  if (!standing || !(standing->Reaches(hints) || standing->IsForgotten())) {
    const std::string message = fmt::format(
        "The tap's state is ahead of the table \"{}\" in {}, which was removed, altered, restored "
        "from a backup, or filled with other settings or under another state id. Take the state "
        "from target-sqlite --print-state, or run the tap once with --full-refresh.",
        entry.name, settings.database);
    if (!standing) throw TableIsLost(message);
    throw singer::Error(message);
  }
  if (standing->IsForgotten() || !standing->HoldsWithheld(hints)) {
    throw singer::Error(fmt::format("The tap's state is older than the table \"{}\", and the tap "
                                    "leaves out rows that it lacks or that have changed there. "
                                    "Run again with the state that this run prints, or that of "
                                    "target-sqlite --print-state.",
                                    entry.name),
                        singer::ExitCode::kRetry);
  }
  return choice;
}

OldRows OldRowsOf(const StreamSchema& schema, const StreamSettings& settings, Origin origin) {
  const bool replaced = Prunes(*schema.hints, settings) && !settings.max_deletes &&
                        ChooseRemoval(settings, origin) == Removal::kDelete;
  return replaced ? OldRows::kReplaced : OldRows::kKept;
}

// A condition that holds for every stored row which the read may send again, and for few others.
std::string MayBeSentAgain(const StreamSchema& schema, const Layout& layout) {
  Columns key;
  for (const std::string& field : schema.replication_key) {
    if (layout.FindField(field) == nullptr) return "1";
    key.push_back(*layout.FindField(field));
  }
  const std::string& from = schema.hints->from;
  if (key.empty() || from.empty() || schema.hints->covers != Covers::kRange) return "1";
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
    : HintedRead(destination, schema, ChooseAndCheck(destination, *schema)) {}

HintedRead::HintedRead(Destination& destination, const SchemaPointer& schema,
                       const TableChoice& choice)
    : TableWriter(
          destination, choice, schema,
          OldRowsOf(*schema, destination.settings().For(schema->stream), choice.entry.origin)),
      hints_(*schema->hints) {
  table().entry().source = hints_.source;
  const bool prunes = Prunes(hints_, settings());
  if (layout().key.empty() && settings().load_method != LoadMethod::kAppendOnly &&
      hints_.covers != Covers::kChanges && !hints_.Compares()) {
    MatchStoredRows(MayBeSentAgain(*schema, layout()));
  }
  sets_aside_ = !prunes && hints_.covers == Covers::kAll && table().outdated_rows();
  if (prunes || sets_aside_ || hints_.Compares()) NoteRows();
  if (hints_.blocks && settings().load_method == LoadMethod::kUpsert) {
    digests_.emplace(destination.db(), layout(), *hints_.blocks);
  }
}

void HintedRead::Take(const RowBlock& block) {
  const ConvertedRows converted = Prepare(block);
  Write(converted.rows());
  if (digests_) digests_->Note(converted.rows());
  // The user's triggers may need the indexes for each row.
  if (indexes_ != Indexes::kDropped && !layout().has_triggers &&
      RebuildingIsCheaper(destination().db(), layout().table, counts().updated)) {
    SetIndexes({});
    indexes_ = Indexes::kDropped;
  }
}

void HintedRead::Pause() {
  if (indexes_ == Indexes::kDropped) BuildIndexes();
  Record("partial");
}

void HintedRead::AddKeys(const KeyPart& part) {
  got_keys_ = true;
  if (layout().key.empty()) return;
  if (!keys_) keys_.emplace(destination().db(), layout());
  keys_->Add(part);
}

void HintedRead::AddDigests(const DigestPart& part) {
  if (digests_) digests_->Take(part);
}

void HintedRead::Report(const protocol::Report& report) {
  if (digests_) digests_->CheckNoOtherWriter();
  if (hints_.Compares() && !first_checkpoint_) ReplaceChangedBlocks();
  if (indexes_ == Indexes::kDropped) BuildIndexes();
  const bool done = report.outcome == Outcome::kDone;
  if (done && sets_aside_) SetAsideUnnoted();
  if (done) RemoveUnnoted();
  if (keys_ && keys_->whole()) ApplyKeyList();
  if (done) RestoreCaselessKey();
  if (done && report.keys_listed && (!got_keys_ || keys_)) {
    singer::LogWarning(
        "{}: the tap's list of keys did not arrive, so deleted rows stay. A mapper removes such "
        "lists; use FULL_TABLE or LOG_BASED through it.",
        layout().table);
  }
  if (report.checkpoint) SaveStanding(*report.checkpoint);
  const bool backfill = !report.checkpoint && hints_.covers != Covers::kAll;
  if (done && !backfill && (!hints_.continues_from || hints_.continues_from->load)) {
    table().entry().match_columns.reset();
  }
  Record(lacking_ > 0 ? "incomplete"
         : done       ? "done"
                      : "partial",
         report.highest_key, report.checkpoint ? hints_.id : "");
  if (digests_) digests_->Save(report.outcome);
  // A read of the binlog is current at each checkpoint, though it may never be done.
  if (done || (report.checkpoint && !report.checkpoint->load && hints_.tombstones)) {
    if (done || indexes_ != Indexes::kBuilt) BuildIndexes();
    RefreshStatistics();
    NoteSynced(destination().db(), layout().table,
               report.checkpoint ? report.highest_key : std::nullopt);
  }
}

void HintedRead::SaveStanding(const protocol::Checkpoint& checkpoint) {
  Bookmarks& bookmarks = destination().bookmarks();
  Standing standing = bookmarks.Find(hints_.id, layout().table).value_or(Standing());
  if (standing.plan != hints_.plan && !hints_.continues_from) standing = {};
  standing.plan = hints_.plan;
  standing.checkpoint = checkpoint;
  if (!checkpoint.load) standing.settled = checkpoint.number;

  // Only checksums that held can tell all that has departed.
  auto base = hints_.continues_from ? std::optional(hints_.continues_from->number) : std::nullopt;
  if (base != standing.base && base < standing.disturbed) base.reset();
  if (std::exchange(standing.base, base) != base) standing.departed.clear();
  standing.departed.insert_range(hints_.departed);
  // What a load sends after its first checkpoint comes again if it is resumed from there.
  if (!first_checkpoint_) first_checkpoint_ = checkpoint.number;
  if (!base || !hints_.departed.empty()) standing.disturbed = *first_checkpoint_;
  bookmarks.Save(hints_.id, layout().table, standing);
}

// What follows in a resumed load only adds rows.
void HintedRead::ReplaceChangedBlocks() {
  if (!digests_.value().has_part()) RefuseBlocks("a mapper has removed their digests");
  NoteUnchangedBlocks(*hints_.blocks);
  RemoveUnnoted();
}

void HintedRead::ApplyKeyList() {
  KeyList::Verdict verdict = keys_->Judge();
  keys_.reset();
  lacking_ = verdict.lacking;
  if (lacking_ == 0) Remove(verdict.gone);
}

// Indexes come last: sorting once is far cheaper than keeping them through a first load.
void HintedRead::BuildIndexes() {
  SetIndexes(settings().indexes ? hints_.indexes : std::vector<protocol::Index>());
  indexes_ = Indexes::kBuilt;
}

void HintedRead::SetIndexes(const std::vector<protocol::Index>& wanted) {
  if (table().entry().origin != Origin::kUser &&
      SyncIndexes(destination().db(), layout(), wanted)) {
    destination().AnalyzeLater(layout().table);
  }
}

}  // namespace target
