#include "target-sqlite/sqlite/functions.h"

#include <sqlite3.h>

#include <array>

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

}  // namespace target
