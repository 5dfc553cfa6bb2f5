#include "target-sqlite/session/reads.h"

#include <algorithm>

#include "common/log.h"
#include "common/signals.h"
#include "common/text.h"

namespace target {
namespace {

using protocol::Outcome;

// What the Python taps for SQL databases keep in their state while a table is half read.
constexpr std::string_view kResumePosition = "\"last_pk_fetched\"";
constexpr std::size_t kMostRefusalsLogged = 10;

void ForStream(const std::string& stream, const std::function<void()>& action) {
  try {
    action();
  } catch (const StorageError&) {
    throw;
  } catch (singer::Error& error) {
    error.Prefix("Stream " + stream + ": ");
    throw;
  }
}

}  // namespace

void Reads::Begin() {
  const ForeignChange change = destination_.Begin();
  if (change == ForeignChange::kNone) return;
  for (const std::string& table :
       change == ForeignChange::kSchema ? tables_ : std::set<std::string>()) {
    const std::optional<TableEntry> entry = FindTableNamed(destination_.db(), table);
    if (!entry || destination_.directory().CanGoOn(*entry)) continue;
    throw singer::Error(fmt::format("The table \"{}\", or a column of it, was dropped from the "
                                    "copy during this run. Run again, and it is read anew.",
                                    table),
                        singer::ExitCode::kRetry);
  }
  const auto tell = [&](auto& entry) {
    ForStream(entry.first, [&] { entry.second.OnForeignChange(change); });
  };
  std::ranges::for_each(plain_, tell);
  std::ranges::for_each(hinted_, tell);
}

void Reads::Apply(const SchemaPointer& schema) {
  const std::string& stream = schema->stream;
  const std::string id = schema->hints ? schema->hints->id : "";
  if (schema->hints && refused_.contains(id)) return;
  Begin();
  const auto previous = hinted_.find(std::exchange(newest_stream_, stream));
  if (previous != hinted_.end()) previous->second.Rest();
  bool has_earlier_rows = false;
  if (const auto earlier = hinted_.find(stream); earlier != hinted_.end()) {
    has_earlier_rows = earlier->second.counts().received > 0;
    NoteWriter(earlier->second.id());
    earlier->second.Pause();
    Close(stream);
  }
  if (schema->hints && writer_ && writer_ != id && !has_earlier_rows) {
    destination_.SetReadSavepoint();
    writer_.reset();
  }
  NoteWriter(id);
  touched_.insert(stream);
  if (!schema->hints) {
    return ForStream(stream, [&] {
      const auto [read, added] = plain_.try_emplace(stream, destination_, schema);
      if (!added) read->second.OnSchema(schema);
    });
  }
  plain_.erase(stream);
  Attempt(id, stream, Stage::kRows, [&] {
    tables_.insert(hinted_.try_emplace(stream, destination_, schema).first->second.layout().table);
    ids_and_streams_.emplace(id, stream);
  });
}

void Reads::Apply(const RowBlock& block) {
  const std::string& stream = block.schema->stream;
  const auto& hints = block.schema->hints;
  if (hints && refused_.contains(hints->id)) return;
  Begin();
  touched_.insert(stream);
  NoteWriter(hints ? hints->id : "");
  if (!hints) return ForStream(stream, [&] { plain_.at(stream).Take(block, resuming_); });
  Attempt(hints->id, stream, Stage::kRows, [&] {
    if (!hinted_.contains(stream)) {
      throw singer::Error("A record follows the STATE that ended its read, with no new SCHEMA.");
    }
    hinted_.at(stream).Take(block);
  });
}

void Reads::Apply(const KeyPart& part) {
  Begin();
  for (const std::string& stream : StreamsOf(part.id)) {
    if (refused_.contains(part.id)) return;
    Attempt(part.id, stream, Stage::kReport, [&] { hinted_.at(stream).AddKeys(part); });
  }
}

void Reads::Apply(const DigestPart& part) {
  for (const std::string& stream : StreamsOf(part.id)) hinted_.at(stream).AddDigests(part);
}

void Reads::Apply(const Activation& activation) {
  const auto read = plain_.find(activation.stream);
  if (read == plain_.end()) return;
  Begin();
  touched_.insert(activation.stream);
  NoteWriter("");
  ForStream(activation.stream, [&] { read->second.Activate(activation.version, resuming_); });
}

void Reads::Apply(const State& state) {
  if (state.hints) {
    if (state.hints->rollback) RollBackAll();
    for (const protocol::Report& report : state.hints->reads) DropFailed(report);
  } else if (state.value) {
    resuming_ = state.value->contains(kResumePosition);
  }
  Begin();
  if (state.hints) {
    for (const protocol::Report& report : state.hints->reads) Take(report, state);
    if (tap_.all_or_none() && !lacking_.empty()) KeepOnlyTheLacks();
  }
  for (const std::string& stream : std::exchange(touched_, {})) {
    if (plain_.contains(stream)) plain_.at(stream).OnState();
    if (hinted_.contains(stream)) hinted_.at(stream).Pause();
  }
  if (state.hints && state.hints->hold) return NoteWriter("");
  destination_.SetStateSavepoint();
  writer_.reset();
}

void Reads::Finish() {
  Begin();
  for (auto& entry : plain_) ForStream(entry.first, [&] { entry.second.Finish(); });
}

std::optional<singer::Error> Reads::Refusal() const {
  if (refused_.empty()) return std::nullopt;
  std::vector<std::string> streams;
  for (const auto& each : refused_) streams.push_back(each.second);
  return singer::Error("Not loaded: " + singer::JoinFirstFew(streams) + ". Any other stream was.",
                       refusal_code_);
}

std::optional<singer::Error> Reads::Lack() const {
  if (lacking_.empty()) return std::nullopt;
  std::vector<std::string> tables;
  for (const auto& [table, lack] : lacking_) {
    tables.push_back(singer::WithCommas(static_cast<std::uint64_t>(lack.keys)) + " in " + table);
  }
  return singer::Error(
      fmt::format("The source has rows that the copy lacks ({}), so {}. Run again: "
                  "the state now has no bookmark for those tables, so the tap reads them whole.",
                  singer::JoinFirstFew(tables),
                  tap_.all_or_none() ? "nothing was loaded" : "none were deleted there"),
      singer::ExitCode::kRetry);
}

void Reads::NoteWriter(const std::string& id) { writer_ = writer_.value_or(id) == id ? id : ""; }

bool Reads::UndoAlone(const std::string& id) {
  if (id.empty() || writer_.value_or(id) != id) return false;
  destination_.RollBackToRead();
  writer_ = "";
  Begin();
  return true;
}

void Reads::Attempt(const std::string& id, const std::string& stream, Stage stage,
                    const std::function<void()>& action) {
  try {
    ForStream(stream, action);
  } catch (const StorageError&) {
    throw;
  } catch (const singer::Error& error) {
    singer::ThrowIfStopRequested();
    if (tap_.all_or_none()) {
      throw singer::Error(fmt::format("{} Nothing was loaded, because the tap's snapshot setting "
                                      "asks for all tables or none.",
                                      error.what()),
                          error.code());
    }
    // One STATE may report many reads. Rows with a key can stay: the source has them, and they come
    // again.
    const bool may_stay = stage == Stage::kReport && StreamsOf(id).size() == 1 &&
                          !hinted_.at(stream).layout().key.empty();
    if (!UndoAlone(id)) {
      if (!may_stay) throw;
      hinted_.at(stream).Pause();
    }
    if (refused_.size() < kMostRefusalsLogged) singer::Log(singer::LogLevel::kError, error.what());
    refused_[id] = stream;
    if (refusal_code_ == singer::ExitCode::kRetry) refusal_code_ = error.code();
    RecordWithoutRows({.id = id, .outcome = Outcome::kFailed, .error = error.what()}, stream);
    if (dynamic_cast<const TableIsLost*>(&error) != nullptr &&
        !destination_.bookmarks().TablesOf(id).empty()) {
      destination_.bookmarks().Forget(id);
    }
    for (const std::string& each : StreamsOf(id)) Close(each);
  }
}

void Reads::DropFailed(const protocol::Report& report) {
  const auto is_touched = [&](const std::string& stream) { return touched_.contains(stream); };
  if (report.outcome != Outcome::kFailed ||
      std::ranges::none_of(StreamsOf(report.id), is_touched) || UndoAlone(report.id)) {
    return;
  }
  throw singer::Error(
      "A read failed whose rows are mixed with those of others. All since the last state were "
      "dropped; see the tap's message, and run again.");
}

void Reads::Take(const protocol::Report& report, const State& state) {
  const std::string& id = report.id;
  if (refused_.contains(id)) return;
  NoteWriter(id);
  Bookmarks& bookmarks = destination_.bookmarks();
  const auto offer = [&] {
    if (const auto text = state.bookmarks.find(id); text != state.bookmarks.end()) {
      bookmarks.Offer(id, text->second);
    }
  };
  if (!report.checkpoint) offer();  // Before the bookmark may be forgotten.
  const bool reached = report.outcome == Outcome::kDone || report.outcome == Outcome::kPartial;
  if (!reached) RecordWithoutRows(report, id);
  const std::vector<std::string> streams = StreamsOf(id);
  bool lacks = false;
  for (const std::string& stream : streams) {
    if (reached) Attempt(id, stream, Stage::kReport, [&] { hinted_.at(stream).Report(report); });
    if (refused_.contains(id)) return;
    if (const HintedRead& read = hinted_.at(stream); read.lacking() > 0) {
      lacking_[read.layout().table] = {id, stream, read.lacking()};
      lacks = true;
    }
    touched_.erase(stream);
  }
  if (report.outcome != Outcome::kPartial) {
    std::ranges::for_each(streams, std::bind_front(&Reads::Close, this));
  }
  if (lacks) return bookmarks.Forget(id);
  if (!reached || !report.checkpoint) return;
  if (!streams.empty()) bookmarks.ForgetOthers(id, report.checkpoint->number);
  offer();
}

// The read may have had no SCHEMA, and then only the ledger knows its table.
void Reads::RecordWithoutRows(const protocol::Report& report, const std::string& stream) {
  Database& db = destination_.db();
  TableEvent event = {stream, {}, singer::Now(), protocol::NameOf(report.outcome)};
  if (!report.error.empty()) event.message = report.error;
  const std::vector<std::string> tables = destination_.bookmarks().TablesOf(report.id);
  const auto entry = tables.empty() ? FindTableOf(db, stream) : FindTableNamed(db, tables[0]);
  const bool is_there = entry && db.HasTable(entry->name);
  // Dropping the copy of a table that is gone is how the user ends the warnings.
  if (report.outcome == Outcome::kGone && !is_there) {
    return destination_.bookmarks().Forget(report.id);
  }
  if (report.outcome == Outcome::kUnselected && !is_there) return;
  if (report.outcome == Outcome::kGone) tables_.erase(entry->name);
  if (entry) std::tie(event.stream, event.table) = std::tie(entry->stream, entry->name);
  if (is_there && report.outcome == Outcome::kSkipped && !tables.empty()) {
    tables_.insert(entry->name);
  }
  destination_.history().Add(event);
}

void Reads::RollBackAll() {
  hinted_.clear();
  ids_and_streams_.clear();
  destination_.RollBackToState();
  writer_.reset();
}

// The run is dropped, yet the next one must know which tables to read whole.
void Reads::KeepOnlyTheLacks() {
  RollBackAll();
  plain_.clear();
  Begin();
  for (const auto& [table, lack] : lacking_) {
    destination_.bookmarks().Forget(lack.id);
    destination_.history().Add({lack.stream, table, singer::Now(), "incomplete"});
  }
}

std::vector<std::string> Reads::StreamsOf(const std::string& id) const {
  std::vector<std::string> streams;
  for (auto at = ids_and_streams_.lower_bound({id, ""});
       at != ids_and_streams_.end() && at->first == id; ++at) {
    streams.push_back(at->second);
  }
  return streams;
}

void Reads::Close(const std::string& stream) {
  ids_and_streams_.erase({hinted_.at(stream).id(), stream});
  hinted_.erase(stream);
}

}  // namespace target
