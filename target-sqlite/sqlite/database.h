#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/errors.h"
#include "common/time.h"
#include "target-sqlite/decode/value.h"

struct sqlite3;
namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

// SQLiteCpp behind a small interface whose failures are Errors that name a remedy.
namespace target {

// The file, the disk or a lock is at fault, so nothing more can be written.
class StorageError : public singer::Error {
 public:
  using Error::Error;
};

// NOLINTBEGIN(google-explicit-constructor): parameters are written as a plain list.
struct Parameter {
  Parameter(std::int64_t number) : value(number) {}
  Parameter(std::string text) : value(std::move(text)) {}
  Parameter(const char* text) : value(text) {}
  template <typename T>
  Parameter(const std::optional<T>& maybe) {
    if (maybe) value = *maybe;
  }

  std::variant<std::monostate, std::int64_t, std::string> value;
};

// NOLINTEND(google-explicit-constructor)

using Parameters = std::initializer_list<Parameter>;

// The rows of a running statement, which is reset when the cursor goes.
class Cursor {
 public:
  Cursor(Cursor&&) = default;
  ~Cursor();

  [[nodiscard]] bool Next();

  // Valid until the next row.
  [[nodiscard]] Value At(int column) const;
  [[nodiscard]] std::int64_t Integer(int column) const;
  [[nodiscard]] std::string Text(int column) const;
  [[nodiscard]] std::optional<std::int64_t> MaybeInteger(int column) const;
  [[nodiscard]] std::optional<std::string> MaybeText(int column) const;
  [[nodiscard]] std::string Name(int column) const;
  [[nodiscard]] int width() const;

 private:
  friend class Statement;
  Cursor(std::shared_ptr<SQLite::Statement> statement, sqlite3* connection)
      : statement_(std::move(statement)), connection_(connection) {}

  std::shared_ptr<SQLite::Statement> statement_;
  sqlite3* connection_;
};

class Statement {
 public:
  // REQUIRES: no earlier cursor of this statement is alive.
  [[nodiscard]] Cursor Query(Parameters parameters = {}) const;

  // Returns the number of rows changed.
  std::int64_t Run(Parameters parameters = {}) const;

  // The first column of the first row, unless there is none or it is null.
  [[nodiscard]] std::optional<std::int64_t> Integer(Parameters parameters = {}) const;
  [[nodiscard]] std::optional<std::string> Text(Parameters parameters = {}) const;

  // The first column of every row.
  [[nodiscard]] std::vector<std::string> Texts(Parameters parameters = {}) const;

 private:
  friend class Database;
  Statement(std::shared_ptr<SQLite::Statement> statement, sqlite3* connection)
      : statement_(std::move(statement)), connection_(connection) {}

  std::shared_ptr<SQLite::Statement> statement_;
  sqlite3* connection_;
};

enum class Access {
  kRead,     // One snapshot, for the life of the connection.
  kWrite,    // The file must exist, though it may be empty.
  kScratch,  // A private file that is deleted on closing. The path is ignored.
};

class RowFeed;

// One connection, for one thread. Its statements must go before it does.
class Database {
 public:
  Database(const std::string& path, Access access, singer::Duration busy_timeout = {});
  ~Database();

  void Execute(const std::string& sql);
  [[nodiscard]] Statement Prepare(const std::string& sql);

  // For SQL that names no user's table, which is prepared once.
  [[nodiscard]] const Statement& Cached(std::string_view sql);

  // As of the last statement that read the file. False for a view.
  [[nodiscard]] bool HasTable(const std::string& name) const;
  // As the column was declared. Empty if there is no such column of a table.
  [[nodiscard]] std::string_view CollationOf(const std::string& table,
                                             const std::string& column) const;
  [[nodiscard]] bool InTransaction() const;

  // Like Execute, but the user's triggers do not fire.
  void ExecuteWithoutTriggers(const std::string& sql);

  // Writes the transaction's changed pages ahead of its commit, and returns how many bytes.
  std::size_t FlushCache();

  void set_busy_timeout(singer::Duration timeout) { busy_timeout_ = timeout; }
  [[nodiscard]] RowFeed& feed() { return *feed_; }
  [[nodiscard]] sqlite3* handle() const;

 private:
  static int WaitWhileBusy(void* self, int attempts);

  singer::Duration busy_timeout_;
  std::unique_ptr<RowFeed> feed_;
  std::unique_ptr<SQLite::Database> db_;
  std::map<std::string, Statement, std::less<>> cache_;
};

// Call once, before the first Database.
void ConfigureSqlite();

// How long a connection sleeps before it tries a lock again.
inline constexpr singer::Duration kLockRetryInterval = std::chrono::milliseconds(2);

[[noreturn]] void ThrowLocked(std::string_view path);

}  // namespace target
