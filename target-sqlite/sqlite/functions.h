#pragma once

#include <functional>
#include <memory_resource>
#include <span>

#include "target-sqlite/decode/value.h"

struct sqlite3;
struct sqlite3_context;

// Handing values to SQL.
namespace target {

using Arguments = std::span<const Value>;

// Its result may point into the arguments or the arena. What it throws fails the statement.
using SqlFunction = std::function<Value(Arguments, std::pmr::memory_resource& arena)>;

// The user's views and triggers cannot call the function. REQUIRES: `arity` is at most 2.
void DefineFunction(sqlite3* connection, const char* name, int arity, SqlFunction function);

enum class Lifetime { kOutlivesStatement, kBrief };

void SetResult(sqlite3_context* context, const Value& value, Lifetime lifetime);

}  // namespace target
