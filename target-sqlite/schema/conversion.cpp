#include "target-sqlite/schema/conversion.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "target-sqlite/decode/scalars.h"
#include "target-sqlite/sqlite/extensions.h"

namespace target {
namespace {

// Beyond a double's range that is an infinity or zero, which only strtod gives.
double Nearest(std::string_view digits) {
  double number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc()) return number;
  return std::strtod(std::string(digits).c_str(), nullptr);
}

}  // namespace

ConvertedRows::ConvertedRows(const Columns& columns, Rows given) : rows_(given) {
  std::vector<std::pair<std::size_t, TimeSpelling>> times;
  std::vector<const Column*> exacts;
  for (const Column& column : columns) {
    if (column.cell && column.time) times.emplace_back(*column.cell, *column.time);
    if (column.cell && column.role == Role::kExact) exacts.push_back(&column);
  }
  if (times.empty() && exacts.empty()) return;

  const std::size_t width = given.width + exacts.size();
  cells_.reserve(given.size() * width);
  texts_ =
      std::make_unique_for_overwrite<char[]>(given.size() * times.size() * TimeSpelling::kLongest);
  digits_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
  char* buffer = texts_.get();
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::span<const Value> source = given.Slice(i, 1).cells;
    cells_.append_range(source);
    cells_.resize((i + 1) * width);
    Value* const row = &cells_[i * width];
    for (const auto& [cell, spelling] : times) {
      if (row[cell].type != Value::Type::kText) continue;
      row[cell] = Value::Text(spelling.Respell(row[cell].bytes(), buffer));
      buffer += TimeSpelling::kLongest;
    }
    for (const Column* exact : exacts) {
      const Column& rounded = columns[exact->rounded];
      Value& number = row[*rounded.cell];
      if (!IsLongNumber(rounded.affinity, number)) continue;
      const std::string_view digits = number.type == Value::Type::kDigits
                                          ? number.bytes()
                                          : Keep(std::to_string(number.integer), *digits_);
      row[*exact->cell] = Value::Text(digits);
      number = Value::Real(Nearest(digits));
    }
  }
  rows_ = {cells_, width};
}

void DefineConversions(Database& db) {
  DefineFunction(db.handle(), "_singer_time", 2, [](Arguments given, auto& arena) {
    if (given[0].type != Value::Type::kText) return given[0];
    char* const buffer = static_cast<char*>(arena.allocate(TimeSpelling::kLongest));
    return Value::Text(
        TimeSpelling::Of(given[1].bytes()).value().Respell(given[0].bytes(), buffer));
  });
  DefineFunction(db.handle(), "_singer_is_long", 2, [](Arguments given, auto& /*arena*/) {
    const Value number =
        given[0].type == Value::Type::kText
            ? DecodeNumber(given[0].bytes(), static_cast<Kind>(given[1].integer)).value_or(Value())
            : given[0];
    return Value::Integer(IsLongNumber(Affinity::kReal, number) ? 1 : 0);
  });
  DefineFunction(db.handle(), "_singer_nearest", 1, [](Arguments given, auto& /*arena*/) {
    return Value::Real(Nearest(given[0].bytes()));
  });
}

}  // namespace target
