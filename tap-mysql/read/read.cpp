#include "tap-mysql/read/read.h"

#include <fmt/format.h>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/encode/json_text.h"

namespace tap {
namespace {

constexpr std::uint64_t kRowsPerAdvance = 512;

}  // namespace

Read::Read(const Round& round, Channel& channel, const Plan& plan, const protocol::ReadHints& hints,
           std::optional<std::int64_t> version)
    : round_(round),
      channel_(channel),
      plan_(plan),
      version_(version),
      encoder_(plan, round.hints(), version),
      // Without hints only a version replaces a table that the binlog feeds, and rows in files
      // carry none.
      in_batches_(round.settings.batches &&
                  (round.hints() == Hints::kOn || plan.method != Method::kLogBased)),
      expected_rows_(hints.covers == protocol::Covers::kRange ? 0 : plan.table->estimated_rows) {
  channel_.buffer().Append(SchemaMessage(plan, hints, round.hints()));
  ShowProgress();
}

void Read::Send(Row row) {
  if (!in_batches_ || !AddToBatch(row)) encoder_.AppendRecord(row, channel_.buffer());
  channel_.FlushIfFull();
  if (++rows_ % kRowsPerAdvance == 0) ShowProgress();
}

bool Read::AddToBatch(Row row) {
  if (!batch_) batch_.emplace(*round_.settings.batches, plan_.stream);
  if (!encoder_.AppendBare(row, batch_->buffer())) return false;
  batch_->CountRow();
  if (batch_->IsFull()) FinishBatch();
  return true;
}

void Read::FinishBatch() {
  if (!batch_) return;
  channel_.buffer().Append(batch_->Finish());
  batch_.reset();
  channel_.Flush();
}

void Read::SendKeys(std::string_view part) {
  FinishBatch();
  channel_.Flush().AddKeys(part);
  keys_listed_ = true;
}

void Read::Pause(const Update& update) {
  FinishBatch();
  Output& output = channel_.Flush();
  if (!output.StateIsDue()) return;
  output.Add(update);
  output.PrintStateIfReportsWait();
}

void Read::Finish(Update update) {
  Close();
  update.report.keys_listed = keys_listed_;
  channel_.End(update);
}

void Read::Close() {
  FinishBatch();
  // Records in files carry no version, so a target would take them all for stale.
  if (version_ && !in_batches_) {
    const singer::Json message = {
        {"type", "ACTIVATE_VERSION"}, {"stream", plan_.stream}, {"version", *version_}};
    channel_.buffer().Append(singer::Dump(message) + "\n");
    // With no record before it, the first only announces the version.
    if (rows_ == 0 && round_.hints() == Hints::kOff) {
      channel_.buffer().Append(singer::Dump(message) + "\n");
    }
  }
  ShowProgress();
  if (round_.settings.metrics) PrintMetrics();
}

void Read::ShowProgress() {
  round_.progress.Advance(plan_.stream, rows_ - rows_shown_, rows_, expected_rows_);
  rows_shown_ = rows_;
}

void Read::PrintMetrics() const {
  singer::Json tags = {{"database", plan_.table->database}, {"table", plan_.table->name}};
  singer::LogMetric(singer::Dump(
      {{"type", "counter"}, {"metric", "record_count"}, {"value", rows_}, {"tags", tags}}));
  tags.update({{"job_type", "sync_table"}, {"status", "succeeded"}});
  const std::chrono::duration<double> elapsed = singer::Now() - started_at_;
  singer::LogMetric(singer::Dump(
      {{"type", "timer"}, {"metric", "job_duration"}, {"value", elapsed.count()}, {"tags", tags}}));
}

}  // namespace tap
