#include "target-sqlite/sqlite/database.h"

#include <SQLiteCpp/Database.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "common/signals.h"
#include "target-sqlite/sqlite/extensions.h"

namespace target {
namespace {

[[noreturn]] void ThrowSqlite(int code, std::string_view problem, std::string_view path) {
  singer::ThrowIfStopRequested();
  if (path.empty()) path = "a temporary file";
  switch (code & 0xFF) {
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      ThrowLocked(path);
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw StorageError(fmt::format(
          "Cannot write {}: {}. If its disk or that of TMPDIR is full, make room and run again; "
          "what was committed stays.",
          path, problem));
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
      throw StorageError(fmt::format(
          "Cannot use {}: {}. Name another file, or restore or remove this one.", path, problem));
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw StorageError(fmt::format(
          "Cannot use {}: {}. Check the permissions of the file and its folder.", path, problem));
    default:
      throw singer::Error(fmt::format("SQLite refused a change to {}: {}.", path, problem));
  }
}

template <typename Action>
auto Translated(sqlite3* connection, Action action) {
  try {
    return action();
  } catch (const SQLite::Exception& error) {
    ThrowSqlite(error.getErrorCode(), error.what(), sqlite3_db_filename(connection, "main"));
  }
}

}  // namespace

Cursor::~Cursor() {
  if (statement_ != nullptr) statement_->tryReset();
}

bool Cursor::Next() {
  return Translated(connection_, [this] { return statement_->executeStep(); });
}

Value Cursor::At(int column) const {
  const SQLite::Column cell = statement_->getColumn(column);
  const int type = cell.getType();
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return Value::Integer(cell.getInt64());
  if (type == SQLITE_FLOAT) return Value::Real(cell.getDouble());
  const auto* const data = static_cast<const char*>(cell.getBlob());
  const std::string_view bytes(data == nullptr ? "" : data,
                               static_cast<std::size_t>(cell.getBytes()));
  return type == SQLITE_TEXT ? Value::Text(bytes) : Value::Blob(bytes);
}

std::int64_t Cursor::Integer(int column) const { return statement_->getColumn(column).getInt64(); }

std::string Cursor::Text(int column) const { return statement_->getColumn(column).getString(); }

std::optional<std::int64_t> Cursor::MaybeInteger(int column) const {
  return statement_->isColumnNull(column) ? std::nullopt : std::optional(Integer(column));
}

std::optional<std::string> Cursor::MaybeText(int column) const {
  return statement_->isColumnNull(column) ? std::nullopt : std::optional(Text(column));
}

std::string Cursor::Name(int column) const { return statement_->getColumnName(column); }

int Cursor::width() const { return statement_->getColumnCount(); }

Cursor Statement::Query(Parameters parameters) const {
  Translated(connection_, [&] {
    int position = 0;
    for (const Parameter& parameter : parameters) {
      if (const auto* number = std::get_if<std::int64_t>(&parameter.value)) {
        statement_->bind(++position, *number);
      } else if (const auto* text = std::get_if<std::string>(&parameter.value)) {
        statement_->bind(++position, *text);
      } else {
        statement_->bind(++position);
      }
    }
  });
  return {statement_, connection_};
}

std::int64_t Statement::Run(Parameters parameters) const {
  for (Cursor cursor = Query(parameters); cursor.Next();) continue;
  return sqlite3_changes64(connection_);
}

std::optional<std::int64_t> Statement::Integer(Parameters parameters) const {
  Cursor cursor = Query(parameters);
  return cursor.Next() ? cursor.MaybeInteger(0) : std::nullopt;
}

std::optional<std::string> Statement::Text(Parameters parameters) const {
  Cursor cursor = Query(parameters);
  return cursor.Next() ? cursor.MaybeText(0) : std::nullopt;
}

std::vector<std::string> Statement::Texts(Parameters parameters) const {
  std::vector<std::string> texts;
  for (Cursor rows = Query(parameters); rows.Next();) texts.push_back(rows.Text(0));
  return texts;
}

Database::Database(const std::string& path, Access access, singer::Duration busy_timeout)
    : busy_timeout_(busy_timeout) {
  try {
    // A reader too opens for writing where it may, or it would leave -wal and -shm files behind.
    // An absolute path cannot be taken for a URI.
    db_ = std::make_unique<SQLite::Database>(
        access == Access::kScratch ? std::string() : std::filesystem::absolute(path).string(),
        SQLITE_OPEN_READWRITE);
  } catch (const SQLite::Exception& error) {
    ThrowSqlite(error.getErrorCode(), error.what(), path);
  }
  sqlite3_busy_handler(handle(), WaitWhileBusy, this);
  // Or else the name of a missing column would pass for a string.
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  feed_ = std::make_unique<RowFeed>(handle());
  if (access == Access::kScratch) Execute("PRAGMA journal_mode = OFF; BEGIN");
  if (access == Access::kRead) {
    Execute("PRAGMA query_only = ON; BEGIN; SELECT 1 FROM sqlite_master LIMIT 1");
  }
}

Database::~Database() = default;

void Database::Execute(const std::string& sql) {
  Translated(handle(), [&] { db_->exec(sql); });
}

Statement Database::Prepare(const std::string& sql) {
  return {Translated(handle(), [&] { return std::make_shared<SQLite::Statement>(*db_, sql); }),
          handle()};
}

const Statement& Database::Cached(std::string_view sql) {
  auto found = cache_.find(sql);
  if (found == cache_.end()) found = cache_.emplace(sql, Prepare(std::string(sql))).first;
  return found->second;
}

bool Database::HasTable(const std::string& name) const {
  return sqlite3_table_column_metadata(handle(), "main", name.c_str(), nullptr, nullptr, nullptr,
                                       nullptr, nullptr, nullptr) == SQLITE_OK;
}

std::string_view Database::CollationOf(const std::string& table, const std::string& column) const {
  const char* collation = nullptr;
  sqlite3_table_column_metadata(handle(), "main", table.c_str(), column.c_str(), nullptr,
                                &collation, nullptr, nullptr, nullptr);
  return collation == nullptr ? "" : collation;
}

void Database::ExecuteWithoutTriggers(const std::string& sql) {
  const auto enable = [](sqlite3* connection) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, nullptr);
  };
  const std::unique_ptr<sqlite3, decltype(enable)> afterwards(handle(), enable);
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  Execute(sql);
}

bool Database::InTransaction() const { return sqlite3_get_autocommit(handle()) == 0; }

std::size_t Database::FlushCache() {
  int pages = 0;
  int unused = 0;
  sqlite3_db_status(handle(), SQLITE_DBSTATUS_CACHE_WRITE, &pages, &unused, /*reset=*/1);
  if (const int code = sqlite3_db_cacheflush(handle()); code != SQLITE_OK) {
    ThrowSqlite(code, sqlite3_errstr(code), sqlite3_db_filename(handle(), "main"));
  }

  sqlite3_db_status(handle(), SQLITE_DBSTATUS_CACHE_WRITE, &pages, &unused, /*reset=*/1);
  return static_cast<std::size_t>(pages * Cached("PRAGMA page_size").Integer().value());
}

sqlite3* Database::handle() const { return db_->getHandle(); }

int Database::WaitWhileBusy(void* self, int attempts) {
  if (singer::StopRequested() ||
      attempts * kLockRetryInterval >= static_cast<Database*>(self)->busy_timeout_) {
    return 0;
  }
  std::this_thread::sleep_for(kLockRetryInterval);
  return 1;
}

void ConfigureSqlite() {
  sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

void ThrowLocked(std::string_view path) {
  throw StorageError(fmt::format("The file {} is locked by another program, or by the run that is "
                                 "creating it. Run again, or raise busy_timeout to wait longer.",
                                 path),
                     singer::ExitCode::kRetry);
}

}  // namespace target
