#include "target-sqlite/session/plain_read.h"

namespace target {

VersionedLoads::Step VersionedLoads::OnRecord(std::int64_t version, bool resuming) {
  if (open_ == version) return Step::kNothing;
  whole_ = IsFreshStart(version, resuming);
  open_ = version;
  announced_.reset();
  return whole_ ? Step::kBegin : Step::kAbandon;
}

VersionedLoads::Step VersionedLoads::OnActivate(std::int64_t version, bool resuming) {
  Step step = Step::kNothing;
  if (open_ == version) {
    step = whole_ ? Step::kReplace : Step::kAbandon;
  } else if (announced_ == version && IsFreshStart(version, resuming)) {
    step = Step::kReplaceAll;
  } else {
    announced_ = version;
    return step;
  }
  open_.reset();
  history_ = {version, false};
  return step;
}

void VersionedLoads::OnUnversionedRecord() { sent_unnoted_ |= !open_; }

// Rows of an earlier read do not belong to the load that may follow.
void VersionedLoads::OnSchema() { sent_unnoted_ = sent_unnoted_ && announced_; }

void VersionedLoads::OnState() {
  if (open_) history_ = {open_, true};
}

bool VersionedLoads::IsFreshStart(std::int64_t version, bool resuming) const {
  return !resuming && !open_ && !sent_unnoted_ && !history_.unclosed && version > history_.last;
}

PlainRead::PlainRead(Destination& destination, const SchemaPointer& schema)
    : TableWriter(destination, destination.directory().Choose(schema->stream), schema,
                  OldRows::kKept),
      versions_(table().entry().versions) {
  if (settings().load_method == LoadMethod::kOverwrite) NoteRows();
}

void PlainRead::Take(const RowBlock& block, bool resuming) {
  const ConvertedRows converted = Prepare(block);
  const Rows rows = converted.rows();
  std::size_t first = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Value& version = rows.At(i, kVersionCell);
    if (version.type != Value::Type::kInteger) {
      versions_.OnUnversionedRecord();
      continue;
    }
    const VersionedLoads::Step step = versions_.OnRecord(version.integer, resuming);
    if (step == VersionedLoads::Step::kNothing) continue;
    Write(rows.Slice(first, i - first));
    first = i;
    Follow(step);
  }
  Write(rows.Slice(first, rows.size() - first));
}

void PlainRead::Activate(std::int64_t version, bool resuming) {
  Follow(versions_.OnActivate(version, resuming));
}

void PlainRead::OnSchema(const SchemaPointer& schema) {
  versions_.OnSchema();
  Conform(schema);
}

void PlainRead::OnState() {
  versions_.OnState();
  Record("partial");
}

void PlainRead::Finish() {
  if (settings().load_method == LoadMethod::kOverwrite) RemoveUnnoted();
  Record("done");
  RefreshStatistics();
  NoteSynced(destination().db(), layout().table, std::nullopt);
}

void PlainRead::Follow(VersionedLoads::Step step) {
  using enum VersionedLoads::Step;
  if (settings().load_method != LoadMethod::kUpsert) return;
  if (step == kBegin || step == kReplaceAll) NoteRows();
  if (step == kReplace || step == kReplaceAll) RemoveUnnoted();
  if (step == kAbandon) ForgetRows();
}

}  // namespace target
