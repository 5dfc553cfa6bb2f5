#include "tap-mysql/read/read.h"

#include <fmt/format.h>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {
namespace {

constexpr std::uint64_t kRowsPerAdvance = 512;

constexpr std::size_t kPartBytes = 300 << 10;

// Cuts one array of JSON values into the parts of a key list.
class KeyParts {
 public:
  KeyParts(const Plan& plan, std::string_view form, Extent extent, Read& read) : read_(read) {
    part_.Append(fmt::format(R"({{"id":{},"bounded":{},"{}":[)", JsonString(plan.id),
                             extent == Extent::kBounded || !plan.table->HasSnapshots(), form));
    opening_bytes_ = part_.size();
  }

  // Append one value to it.
  Buffer& Next() {
    if (part_.size() > opening_bytes_) part_.Append(",");
    return part_;
  }

  void SendIfFull() {
    if (part_.size() >= kPartBytes) Send(R"(],"last":false})");
  }

  void SendLast() { Send(R"(],"last":true})"); }

 private:
  void Send(std::string_view ending) {
    part_.Append(ending);
    read_.SendKeys(part_.view());
    part_.Truncate(opening_bytes_);
  }

  Read& read_;
  Buffer part_;
  std::size_t opening_bytes_ = 0;
};

bool FitsSpans(Connection& connection, const Plan& plan, const TableSql& table) {
  const Column& column = *plan.key[0];
  if (plan.key.size() > 1 || !plan.IsPageable() ||
      plan.fields[plan.IndexOf(&column)].spelling != Spelling::kNative) {
    return false;
  }
  if (column.kind != ColumnKind::kUnsigned) return column.kind == ColumnKind::kSigned;
  const Condition too_large = fmt::format("{} > {}", QuoteName(column.name), INT64_MAX);
  return column.data_type != "bigint" ||
         connection.Query(table.Select("1", too_large) + " LIMIT 1").empty();
}

void AppendSpans(RowReader& reader, KeyParts& parts) {
  for (bool more = reader.Next(); more;) {
    const std::uint64_t first = reader.row()[0].integer;
    std::uint64_t last = first;
    while ((more = reader.Next()) && reader.row()[0].integer == last + 1) ++last;
    for (const std::uint64_t edge : {first, last}) {
      const fmt::format_int digits(static_cast<std::int64_t>(edge));
      parts.Next().Append({digits.data(), digits.size()});
    }
    parts.SendIfFull();
  }
}

void AppendValues(RowReader& reader, const Plan& plan, KeyParts& parts) {
  std::vector<Field> fields;
  for (const Column* column : plan.key) fields.push_back(plan.fields[plan.IndexOf(column)]);
  while (reader.Next()) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      AppendValue(fields[i], reader.row()[i], parts.Next());
    }
    parts.SendIfFull();
  }
}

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
  output.PrintState();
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

void SendKeyList(Connection& connection, Extent extent, Read& read) {
  if (read.round().hints() == Hints::kOff) return;
  const Plan& plan = read.plan();
  const TableSql table(plan);
  const bool as_spans = FitsSpans(connection, plan, table);
  std::vector<ColumnKind> kinds;
  for (const Column* column : plan.key) kinds.push_back(column->kind);
  RowReader reader(connection, table.SelectInOrder(QuotedList(plan.key), {}), kinds);
  KeyParts parts(plan, as_spans ? "runs" : "values", extent, read);
  if (as_spans) {
    AppendSpans(reader, parts);
  } else {
    AppendValues(reader, plan, parts);
  }
  parts.SendLast();
}

}  // namespace tap
