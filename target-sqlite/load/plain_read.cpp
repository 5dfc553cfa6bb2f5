#include "target-sqlite/load/plain_read.h"

namespace target {

PlainRead::PlainRead(Destination& destination, const SchemaPointer& schema)
    : destination_(destination),
      load_(destination, destination.directory().Choose(schema->stream), schema, OldRows::kKept),
      versions_(load_.table().entry().versions) {
  if (load_.settings().load_method == LoadMethod::kOverwrite) load_.NoteRows();
}

void PlainRead::Write(const RowBlock& block, bool resuming) {
  const ConvertedRows converted = load_.Prepare(block);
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
    load_.Write(rows.Slice(first, i - first));
    first = i;
    Take(step);
  }
  load_.Write(rows.Slice(first, rows.size() - first));
}

void PlainRead::Activate(std::int64_t version, bool resuming) {
  Take(versions_.OnActivate(version, resuming));
}

void PlainRead::OnSchema(const SchemaPointer& schema) {
  versions_.OnSchema();
  load_.Conform(schema);
}

void PlainRead::OnState() {
  versions_.OnState();
  load_.Record("partial");
}

void PlainRead::Finish() {
  if (load_.settings().load_method == LoadMethod::kOverwrite) load_.RemoveUnnoted();
  load_.Record("done");
  load_.RefreshStatistics();
  MarkSynced(destination_.db(), load_.layout().table, std::nullopt);
}

void PlainRead::Take(VersionedLoads::Step step) {
  using enum VersionedLoads::Step;
  if (load_.settings().load_method != LoadMethod::kUpsert) return;
  if (step == kBegin || step == kReplaceAll) load_.NoteRows();
  if (step == kReplace || step == kReplaceAll) load_.RemoveUnnoted();
  if (step == kAbandon) load_.ForgetRows();
}

}  // namespace target
