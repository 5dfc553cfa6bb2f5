#include "tap-mysql/encode/record_encoder.h"

#include <utility>

#include "common/log.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/encode/value.h"

namespace tap {

RecordEncoder::RecordEncoder(const Plan& plan, Hints hints, std::optional<std::int64_t> version)
    : plan_(plan),
      hints_(hints),
      opening_(R"({"type":"RECORD","stream":)" + JsonString(plan.stream) + R"(,"record":)"),
      version_(version ? fmt::format(R"(,"version":{})", *version) : "") {
  for (const Field& field : plan.fields) {
    labels_.emplace_back((labels_.empty() ? "{" : ",") + JsonString(field.column->name) + ":");
  }
}

void RecordEncoder::AppendRecord(Row row, Buffer& out) {
  out.Append(opening_);
  AppendFields(row, out);
  AppendEnding(out);
}

void RecordEncoder::AppendTombstone(Row row, singer::Time deleted_at, Buffer& out) {
  out.Append(opening_);
  AppendFields(row, out);
  out.Append(fmt::format(R"(,"_sdc_deleted_at":"{}")", singer::FormatTime(deleted_at)));
  AppendEnding(out);
}

bool RecordEncoder::AppendBare(Row row, Buffer& out) {
  const std::size_t start = out.size();
  AppendFields(row, out);
  out.Append("}\n");
  if (!exact_.empty()) out.Truncate(start);
  return exact_.empty();
}

void RecordEncoder::AppendFields(Row row, Buffer& out) {
  exact_.clear();
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    out.Append(labels_[i]);
    if (AppendValue(plan_.fields[i], row[i], out) != Fidelity::kExact) NoteInexact(i, row[i]);
  }
}

void RecordEncoder::AppendEnding(Buffer& out) const {
  out.Append("}");
  if (!version_.empty()) out.Append(version_);
  if (!exact_.empty()) out.Append(fmt::format(R"(,"x-sync":{{"exact":{{{}}}}})", exact_));
  out.Append("}\n");
}

void RecordEncoder::NoteInexact(std::size_t index, const Cell& cell) {
  const Column& column = *plan_.fields[index].column;
  if (IsDated(column.kind)) {
    if (hints_ == Hints::kOff) return;
    exact_ += fmt::format("{}{}:{}", exact_.empty() ? "" : ",", JsonString(column.name),
                          JsonString(ImpossibleDateText(column, cell.clock)));
  } else if (!std::exchange(warned_, true)) {
    singer::LogWarning(
        "{}: the column {} holds bytes that are no character, which JSON cannot carry. Each is "
        "sent as U+FFFD.",
        plan_.id, column.name);
  }
}

}  // namespace tap
