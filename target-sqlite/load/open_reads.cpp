#include "target-sqlite/load/open_reads.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/signals.h"

namespace target {
namespace {

// What the Python taps for SQL databases keep in their state while a table is half read.
constexpr std::string_view kResumePosition = "\"last_pk_fetched\"";

template <typename Action>
void ForStream(const std::string& stream, Action action) {
  try {
    action();
  } catch (const StorageError&) {
    throw;
  } catch (const singer::Error& error) {
    throw singer::Error(fmt::format("Stream {}: {}", stream, error.what()), error.code());
  }
}

}  // namespace

void OpenReads::Apply(const SchemaPointer& schema) {
  const std::string& stream = schema->stream;
  if (schema->hints && refusals_.Has(schema->hints->id)) return;
  if (hinted_.contains(stream)) {
    Begin();
    hinted_.at(stream).Pause();
    Close(stream);
  }
  if (schema->hints) {
    destination_.MarkRead();
    wrote_before_mark_.merge(rows_since_mark_);
    rows_since_mark_.clear();
    wrote_since_mark_ = {stream};
  }
  Begin();
  touched_.insert(stream);
  if (schema->hints) {
    plain_.erase(stream);
    return Attempt(schema->hints->id, stream, [&] {
      hinted_.try_emplace(stream, destination_, schema);
      streams_by_id_.emplace(schema->hints->id, stream);
    });
  }
  ForStream(stream, [&] {
    const auto [read, added] = plain_.try_emplace(stream, destination_, schema);
    if (!added) read->second.OnSchema(schema);
  });
}

void OpenReads::Apply(const RowBlock& block) {
  const std::string& stream = block.schema->stream;
  const std::optional<ReadHints>& hints = block.schema->hints;
  if (hints && refusals_.Has(hints->id)) return;
  Begin();
  touched_.insert(stream);
  wrote_since_mark_.insert(stream);
  rows_since_mark_.insert(stream);
  if (!hints) return ForStream(stream, [&] { plain_.at(stream).Write(block, resuming_); });
  Attempt(hints->id, stream, [&] {
    if (!hinted_.contains(stream)) {
      throw singer::Error("A record follows the STATE that ended its read, with no new SCHEMA.");
    }
    hinted_.at(stream).Write(block);
  });
}

void OpenReads::Apply(const KeyPart& part) {
  Begin();
  for (const std::string& stream : StreamsOf(part.id)) {
    Attempt(part.id, stream, [&] { hinted_.at(stream).AddKeys(part); });
  }
}

void OpenReads::Apply(const Activation& activation) {
  const auto read = plain_.find(activation.stream);
  if (read == plain_.end()) return;
  Begin();
  touched_.insert(activation.stream);
  ForStream(activation.stream, [&] { read->second.Activate(activation.version, resuming_); });
}

void OpenReads::Apply(const State& state) {
  if (state.hints && state.hints->rollback) RollBackAll();
  if (state.hints) DropFailedReads(state.hints->reads);
  Begin();
  if (state.hints) {
    reporting_ = true;
    for (const ReadReport& report : state.hints->reads) {
      if (!refusals_.Has(report.id)) Report(report);
      reported_ = true;
    }
    reporting_ = reported_ = false;
    if (tap_.all_or_none() && !lacking_.empty()) KeepOnlyTheLacks();
  } else if (state.value) {
    resuming_ = state.value->find(kResumePosition) != std::string::npos;
  }
  for (const std::string& stream : std::exchange(touched_, {})) {
    if (plain_.contains(stream)) plain_.at(stream).OnState();
    if (hinted_.contains(stream)) hinted_.at(stream).Pause();
  }
  wrote_since_mark_.clear();
  wrote_before_mark_.clear();
  rows_since_mark_.clear();
}

void OpenReads::Finish() {
  Begin();
  for (auto& entry : plain_) ForStream(entry.first, [&] { entry.second.Finish(); });
}

void OpenReads::Begin() {
  const ForeignChange change = destination_.Begin();
  if (change == ForeignChange::kNone) return;
  const auto tell = [&](auto& entry) {
    ForStream(entry.first, [&] { entry.second.load().OnForeignChange(change); });
  };
  std::ranges::for_each(plain_, tell);
  std::ranges::for_each(hinted_, tell);
}

void OpenReads::Attempt(const std::string& id, const std::string& stream,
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
    if (StreamsOf(id).size() > 1 || !Withdraw(stream)) throw;
    refusals_.Add(id, stream, error);
    Begin();
    RecordWithoutRows({.id = id,
                       .outcome = Outcome::kFailed,
                       .checkpoint = {},
                       .load = {},
                       .key = {},
                       .error = error.what()});
    if (hinted_.contains(stream)) Close(stream);
    destination_.MarkRead();
  }
}

// Returns whether the stream's changes since the last STATE are undone, or may stay.
bool OpenReads::Withdraw(const std::string& stream) {
  wrote_since_mark_.erase(stream);
  rows_since_mark_.erase(stream);
  if (wrote_since_mark_.empty() && !wrote_before_mark_.contains(stream) && !reported_) {
    destination_.RollBackToRead();
    return true;
  }
  // A read that fails at its report has only upserted rows that the source has.
  return reporting_ && !hinted_.at(stream).load().layout().key.empty();
}

void OpenReads::RollBackAll() {
  hinted_.clear();
  streams_by_id_.clear();
  wrote_since_mark_.clear();
  wrote_before_mark_.clear();
  destination_.RollBackToState();
}

// The run is dropped, yet the next one must know which tables to read whole.
void OpenReads::KeepOnlyTheLacks() {
  RollBackAll();
  plain_.clear();
  refusals_.PutBackAll();
  Begin();
  for (const auto& [table, lack] : lacking_) {
    Progress progress = destination_.checkpoints().Of(lack.read_id, table);
    progress.lacks_keys = true;
    if (progress.checkpoint) destination_.checkpoints().Save(lack.read_id, progress);
    destination_.history().Add({lack.stream, table, singer::Now(), "incomplete"});
  }
}

std::vector<std::string> OpenReads::StreamsOf(const std::string& id) const {
  std::vector<std::string> streams;
  for (auto [at, end] = streams_by_id_.equal_range(id); at != end; ++at) {
    streams.push_back(at->second);
  }
  return streams;
}

void OpenReads::Close(const std::string& stream) {
  auto at = streams_by_id_.lower_bound(hinted_.at(stream).id());
  while (at->second != stream) ++at;
  streams_by_id_.erase(at);
  hinted_.erase(stream);
}

void OpenReads::DropFailedReads(const std::vector<ReadReport>& reports) {
  bool rolls_back = false;
  bool separable = true;
  for (const ReadReport& report : reports) {
    if (report.outcome != Outcome::kFailed) continue;
    for (const std::string& stream : StreamsOf(report.id)) {
      rolls_back |= wrote_since_mark_.erase(stream) > 0;
      separable &= !wrote_before_mark_.contains(stream);
    }
  }
  if (!separable || (rolls_back && !wrote_since_mark_.empty())) {
    throw singer::Error(
        "A read failed whose rows are mixed with those of others. All since the last state were "
        "dropped; see the tap's message, and run again.");
  }
  if (rolls_back) destination_.RollBackToRead();
}

void OpenReads::Report(const ReadReport& report) {
  const std::vector<std::string> streams = StreamsOf(report.id);
  const bool reached = report.outcome == Outcome::kDone || report.outcome == Outcome::kPartial;
  if (!reached) RecordWithoutRows(report);
  for (const std::string& stream : streams) {
    if (reached) Attempt(report.id, stream, [&] { hinted_.at(stream).Report(report); });
    if (refusals_.Has(report.id)) return;
    took_any_ |= reached;
    HintedRead& read = hinted_.at(stream);
    if (read.lacking() > 0) {
      lacking_[read.load().layout().table] = {report.id, stream, read.lacking()};
      refusals_.Withhold(report.id);
    }
    if (report.outcome != Outcome::kPartial) Close(stream);
    touched_.erase(stream);
  }
  if (reached && report.checkpoint && !streams.empty()) {
    destination_.checkpoints().ForgetOthers(report.id, *report.checkpoint);
  }
}

// The read may have had no SCHEMA, and then only the ledger knows its table.
void OpenReads::RecordWithoutRows(const ReadReport& report) {
  TableEvent event = {report.id, {}, singer::Now(), "skipped"};
  if (report.outcome == Outcome::kFailed) event.outcome = "failed";
  if (!report.error.empty()) event.message = report.error;
  for (const Progress& progress : destination_.checkpoints().Of(report.id)) {
    if (const auto entry = FindTableNamed(destination_.db(), progress.table)) {
      event.stream = entry->stream;
      event.table = entry->name;
    }
  }
  for (const std::string& stream : StreamsOf(report.id)) {
    event.stream = stream;
    event.table = hinted_.at(stream).load().layout().table;
  }
  destination_.history().Add(event);
}

}  // namespace target
