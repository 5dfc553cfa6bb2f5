#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

// Streams the result of a SELECT through the binary protocol, which is faster than text and keeps
// every digit of a FLOAT. Memory follows the largest row. The connection serves nothing else until
// the last row is read, and is unusable if the reader is destroyed before that.
class RowReader {
 public:
  // `kinds` has an entry for each column of the result.
  RowReader(Connection& connection, const std::string& sql, const std::vector<ColumnKind>& kinds);
  ~RowReader();

  // False only at the true end of the rows. A result that was cut off throws ServerError.
  [[nodiscard]] bool Next();

  [[nodiscard]] Row row() const { return cells_; }

 private:
  class Statement;

  std::vector<Cell> cells_;
  std::unique_ptr<Statement> statement_;
};

}  // namespace tap
