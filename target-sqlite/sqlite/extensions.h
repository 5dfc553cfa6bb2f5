#pragma once

#include <functional>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>

#include "target-sqlite/decode/value.h"

struct sqlite3;
struct sqlite3_context;

// Handing values to SQL, through functions and a virtual table.
namespace target {

using Arguments = std::span<const Value>;

// Its result may point into the arguments or the arena. What it throws fails the statement.
using SqlFunction = std::function<Value(Arguments, std::pmr::memory_resource& arena)>;

// The user's views and triggers cannot call the function. REQUIRES: `arity` is at most 2.
void DefineFunction(sqlite3* connection, const char* name, int arity, SqlFunction function);

enum class Lifetime { kOutlivesStatement, kBrief };

void SetResult(sqlite3_context* context, const Value& value, Lifetime lifetime);

// Shows decoded rows to SQL as a virtual table with the columns c0, c1 and so on, so that one
// statement takes any number of rows and no value is bound or copied. Also defines two functions:
//   _singer_member(json, name)   a member of a JSON object, with every digit kept
//   _singer_met(rowid, differs)  tells the observer of a stored row, and returns `differs`
class RowFeed {
 public:
  using Observer = std::function<void(std::int64_t rowid)>;

  explicit RowFeed(sqlite3* connection);
  RowFeed(const RowFeed&) = delete;

  // The table that shows rows of this width.
  [[nodiscard]] static std::string TableFor(std::size_t width);

  // Both must stay valid while statements read the table.
  void Show(Rows rows, Observer observer = {}) {
    rows_ = rows;
    observer_ = std::move(observer);
    rowid_cell_.reset();
  }

  // Until the next Show, an integer in this cell reads as null if it is one more than the previous
  // row's. Given no rowid, SQLite takes one more than its highest, and need not search the table.
  // REQUIRES: the integers ascend, from above the highest rowid.
  void ImplyRowids(std::size_t cell) { rowid_cell_ = cell; }

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] std::optional<std::size_t> rowid_cell() const { return rowid_cell_; }

 private:
  Rows rows_;
  std::optional<std::size_t> rowid_cell_;
  Observer observer_;
};

}  // namespace target
