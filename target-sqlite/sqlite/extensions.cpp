#include "target-sqlite/sqlite/extensions.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/errors.h"
#include "common/text.h"
#include "target-sqlite/decode/json_text.h"

namespace target {
namespace {

Value ArgumentValue(sqlite3_value* argument) {
  const int type = sqlite3_value_type(argument);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return Value::Integer(sqlite3_value_int64(argument));
  if (type == SQLITE_FLOAT) return Value::Real(sqlite3_value_double(argument));
  const auto* const data = static_cast<const char*>(sqlite3_value_blob(argument));
  const auto size = static_cast<std::size_t>(sqlite3_value_bytes(argument));
  return Value::View(type == SQLITE_TEXT ? Value::Type::kText : Value::Type::kBlob,
                     {size == 0 ? "" : data, size});
}

// No exception may pass through SQLite.
void Call(sqlite3_context* context, int count, sqlite3_value** given) {
  try {
    std::array<Value, 2> arguments;
    const auto size = static_cast<std::size_t>(count);
    for (std::size_t i = 0; i < size; ++i) arguments.at(i) = ArgumentValue(given[i]);
    std::pmr::monotonic_buffer_resource arena;
    const auto& function = *static_cast<const SqlFunction*>(sqlite3_user_data(context));
    SetResult(context, function({arguments.data(), size}, arena), Lifetime::kBrief);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

// A virtual table has a fixed width, and a wide one is slow to declare and to search by name.
constexpr std::array<std::size_t, 3> kFeedWidths = {32, 320, 2000};
constexpr std::string_view kFeedPrefix = "_singer_rows_";

struct FeedTable : sqlite3_vtab {
  const RowFeed* feed;
};

struct FeedCursor : sqlite3_vtab_cursor {
  Rows rows;
  std::optional<std::size_t> rowid_cell;
  std::size_t first_cell;

  [[nodiscard]] const Value& At(std::size_t cell) const {
    static constexpr Value kNull{};
    const Value* const value = &rows.cells[first_cell + cell];
    const bool implied =
        cell == rowid_cell && first_cell > 0 && (value - rows.width)->integer + 1 == value->integer;
    return implied ? kNull : *value;
  }
};

FeedCursor& AsFeed(sqlite3_vtab_cursor* cursor) { return *static_cast<FeedCursor*>(cursor); }

int ConnectFeed(sqlite3* connection, void* feed, int /*count*/, const char* const* arguments,
                sqlite3_vtab** table, char** /*error*/) {
  const std::uint64_t width = singer::CountIn(arguments[0] + kFeedPrefix.size());
  std::string declaration = "CREATE TABLE x(c0";
  for (std::uint64_t i = 1; i < width; ++i) declaration += fmt::format(",c{}", i);
  const int result = sqlite3_declare_vtab(connection, (declaration + ")").c_str());
  if (result == SQLITE_OK) *table = new FeedTable{{}, static_cast<const RowFeed*>(feed)};
  return result;
}

sqlite3_module MakeFeedModule() {
  sqlite3_module module = {};
  module.xConnect = ConnectFeed;
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info* plan) {
    plan->estimatedCost = 1;
    plan->estimatedRows = 1;
    return SQLITE_OK;
  };
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<FeedTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    const RowFeed& feed = *static_cast<FeedTable*>(table)->feed;
    *cursor = new FeedCursor{{}, feed.rows(), feed.rowid_cell(), 0};
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &AsFeed(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
    AsFeed(cursor).first_cell = 0;
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    AsFeed(cursor).first_cell += AsFeed(cursor).rows.width;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<int>(AsFeed(cursor).first_cell >= AsFeed(cursor).rows.cells.size());
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    SetResult(context, AsFeed(cursor).At(static_cast<std::size_t>(column)),
              Lifetime::kOutlivesStatement);
    return SQLITE_OK;
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
    *rowid = static_cast<sqlite3_int64>(AsFeed(cursor).first_cell / AsFeed(cursor).rows.width);
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

void DefineFunction(sqlite3* connection, const char* name, int arity, SqlFunction function) {
  sqlite3_create_function_v2(connection, name, arity, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                             new SqlFunction(std::move(function)), Call, nullptr, nullptr,
                             [](void* owned) { delete static_cast<SqlFunction*>(owned); });
}

void SetResult(sqlite3_context* context, const Value& value, Lifetime lifetime) {
  const auto size = static_cast<int>(value.size);
  const sqlite3_destructor_type copy =
      lifetime == Lifetime::kBrief ? SQLITE_TRANSIENT : SQLITE_STATIC;
  switch (value.type) {
    case Value::Type::kNull:
      return sqlite3_result_null(context);
    case Value::Type::kInteger:
      return sqlite3_result_int64(context, value.integer);
    case Value::Type::kReal:
      return sqlite3_result_double(context, value.real);
    case Value::Type::kText:
    case Value::Type::kDigits:
      return sqlite3_result_text(context, value.data, size, copy);
    case Value::Type::kBlob:
      return sqlite3_result_blob(context, value.data, size, copy);
  }
}

RowFeed::RowFeed(sqlite3* connection) {
  static const sqlite3_module kModule = MakeFeedModule();
  for (const std::size_t width : kFeedWidths) {
    sqlite3_create_module(connection, TableFor(width).c_str(), &kModule, this);
  }
  DefineFunction(connection, "_singer_member", 2, [](Arguments given, auto& arena) {
    if (given[0].type != Value::Type::kText) return Value();
    return MemberValue(given[0].bytes(), given[1].bytes(), arena);
  });
  DefineFunction(connection, "_singer_met", 2, [this](Arguments given, auto& /*arena*/) {
    observer_(given[0].integer);
    return given[1];
  });
}

std::string RowFeed::TableFor(std::size_t width) {
  if (width > kFeedWidths.back()) {
    throw singer::Error(
        "The table would have more columns than SQLite allows. Select fewer fields.");
  }
  return fmt::format("{}{}", kFeedPrefix, *std::ranges::lower_bound(kFeedWidths, width));
}

}  // namespace target
