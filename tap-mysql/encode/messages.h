#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol/hints.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/settings.h"

namespace tap {

// A SCHEMA and a newline. `read` says what the read relies on and promises; the plan tells the
// rest.
[[nodiscard]] std::string SchemaMessage(const Plan& plan, protocol::ReadHints read, Hints hints);

// Writes the rows of one plan as JSON, from text that is prepared once for each column. A row
// begins with a cell for each of the plan's fields. The plan must outlive the encoder.
class RecordEncoder {
 public:
  RecordEncoder(const Plan& plan, Hints hints, std::optional<std::int64_t> version = std::nullopt);

  // Appends a RECORD and a newline.
  void AppendRecord(Row row, Buffer& out);

  // The same for a row that was deleted at the given time.
  void AppendTombstone(Row row, singer::Time deleted_at, Buffer& out);

  // Appends the bare object and a newline, for a BATCH file. Appends nothing and returns false if
  // the row needs a hint, which only a RECORD can carry.
  [[nodiscard]] bool AppendBare(Row row, Buffer& out);

 private:
  void AppendFields(Row row, Buffer& out);
  void AppendEnding(Buffer& out) const;
  void NoteInexact(std::size_t index, const Cell& cell);

  const Plan& plan_;
  Hints hints_;
  singer::Snippet opening_;
  std::vector<singer::Snippet> labels_;  // {"id": and then ,"name":
  std::string version_;
  std::string exact_;  // Members of the current row's hint.
  bool warned_ = false;
};

}  // namespace tap
