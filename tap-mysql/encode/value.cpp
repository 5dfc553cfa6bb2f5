#include "tap-mysql/encode/value.h"

#include <fmt/compile.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "common/errors.h"
#include "tap-mysql/encode/json_text.h"

namespace tap {
namespace {

constexpr std::array<std::string_view, 7> kGeometryTypes = {
    "Point",           "LineString",   "Polygon",           "MultiPoint",
    "MultiLineString", "MultiPolygon", "GeometryCollection"};
constexpr std::uint32_t kPolygon = 3;
constexpr std::uint32_t kCollection = 7;
constexpr int kDeepestCollection = 100;

class WkbReader {
 public:
  explicit WkbReader(std::string_view stored) : rest_(stored) { Take<std::uint32_t>(); }

  std::string Geometry(int depth) {
    const std::uint32_t type = TakeType();
    if (depth > kDeepestCollection) Reject();
    const std::string body = type == kCollection ? List([&] { return Geometry(depth + 1); })
                             : type > kPolygon   ? List([&] { return Coordinates(TakeType()); })
                                                 : Coordinates(type);
    return fmt::format(R"({{"type": "{}", "{}": {}}})", kGeometryTypes[type - 1],
                       type == kCollection ? "geometries" : "coordinates", body);
  }

 private:
  // A line is a list of points, and a polygon a list of lines.
  std::string Coordinates(std::uint32_t type) {
    if (type > 1) return List([&] { return Coordinates(type - 1); });
    const auto x = Take<double>();
    return fmt::format("[{}, {}]", x, Take<double>());
  }

  template <typename Item>
  std::string List(const Item& item) {
    std::string text = "[";
    for (auto left = Take<std::uint32_t>(); left > 0; --left) {
      text += item() + (left > 1 ? ", " : "");
    }
    return text + "]";
  }

  std::uint32_t TakeType() {
    const auto byte_order = Take<std::uint8_t>();
    const auto type = Take<std::uint32_t>();
    if (byte_order != 1 || type < 1 || type > kCollection) Reject();
    return type;
  }

  template <typename Value>
  Value Take() {
    if (rest_.size() < sizeof(Value)) Reject();
    Value value;
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
    return value;
  }

  [[noreturn]] static void Reject() {
    throw singer::Error(
        "A geometry cannot be written as GeoJSON. Remove \"format\": \"spatial\" from the catalog "
        "to copy its bytes.");
  }

  std::string_view rest_;
};

// Of any number other than a DECIMAL, and of any time.
constexpr std::size_t kLongestScalar = 40;

char* WriteTwoDigits(unsigned number, char* out) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

char* WriteDate(const Clock& clock, char* out) {
  out = WriteTwoDigits(clock.year % 100, WriteTwoDigits(clock.year / 100, out));
  *out++ = '-';
  out = WriteTwoDigits(clock.month, out);
  *out++ = '-';
  return WriteTwoDigits(clock.day, out);
}

char* WriteTime(const Clock& clock, int fraction_digits, char* out) {
  if (clock.negative) *out++ = '-';
  if (clock.hour >= 100) *out++ = static_cast<char>('0' + clock.hour / 100);
  out = WriteTwoDigits(clock.hour % 100, out);
  *out++ = ':';
  out = WriteTwoDigits(clock.minute, out);
  *out++ = ':';
  out = WriteTwoDigits(clock.second, out);
  if (fraction_digits == 0) return out;
  *out++ = '.';
  WriteTwoDigits(clock.microsecond / 10000, out);
  WriteTwoDigits(clock.microsecond / 100 % 100, out + 2);
  WriteTwoDigits(clock.microsecond % 100, out + 4);
  return out + fraction_digits;
}

char* WriteDateTime(const Clock& clock, char* out) {
  out = WriteDate(clock, out);
  *out++ = 'T';
  return std::copy_n("+00:00", 6, WriteTime(clock, clock.microsecond == 0 ? 0 : 6, out));
}

// The year 0 counts as impossible too: no Python target can hold it.
bool IsPossibleDate(const Clock& clock) {
  const std::chrono::year year(static_cast<int>(clock.year));
  return clock.year > 0 &&
         (year / std::chrono::month(clock.month) / std::chrono::day(clock.day)).ok();
}

// The shortest text that reads back the same. "-0" alone would be read as the integer 0.
template <typename Real>
char* WriteReal(Real number, char* out) {
  if (number == 0 && std::signbit(number)) return std::copy_n("-0.0", 4, out);
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

// ZEROFILL pads with zeros, which JSON forbids.
std::string_view WithoutPadding(std::string_view decimal) {
  while (decimal.size() > 1 && decimal[0] == '0' && decimal[1] != '.') decimal.remove_prefix(1);
  return decimal;
}

// Writes an integer, a real or a time, without quotes. `time_digits` serves TIME alone.
char* WriteScalar(ColumnKind kind, int time_digits, const Cell& cell, char* out) {
  switch (kind) {
    case ColumnKind::kSigned:
      return std::to_chars(out, out + kLongestScalar, static_cast<std::int64_t>(cell.integer)).ptr;
    case ColumnKind::kFloat:
      return WriteReal(static_cast<float>(cell.real), out);
    case ColumnKind::kDouble:
      return WriteReal(cell.real, out);
    case ColumnKind::kDate:
      return WriteDate(cell.clock, out);
    case ColumnKind::kDateTime:
    case ColumnKind::kTimestamp:
      return WriteDateTime(cell.clock, out);
    case ColumnKind::kTime:
      return WriteTime(cell.clock, time_digits, out);
    default:
      return std::to_chars(out, out + kLongestScalar, cell.integer).ptr;
  }
}

Fidelity AppendTemporal(const Field& field, const Cell& cell, Buffer& out) {
  const Column& column = *field.column;
  if (IsDated(column.kind) && !IsPossibleDate(cell.clock)) {
    out.Append(field.is_key ? JsonString(ImpossibleDateText(column, cell.clock)) : "null");
    return field.is_key ? Fidelity::kExact : Fidelity::kNullForDate;
  }
  const bool as_time = field.spelling == Spelling::kDateAsTime;
  char* at = out.Reserve(kLongestScalar);
  *at++ = '"';
  at = WriteScalar(as_time ? ColumnKind::kDateTime : column.kind, column.fraction_digits, cell, at);
  *at++ = '"';
  out.Commit(at);
  return Fidelity::kExact;
}

}  // namespace

std::string GeoJsonOf(std::string_view stored) {
  // MariaDB leaves an empty value in old rows of a new NOT NULL column.
  return stored.empty() ? "null" : WkbReader(stored).Geometry(0);
}

Fidelity AppendValue(const Field& field, const Cell& cell, Buffer& out) {
  const ColumnKind kind = field.column->kind;
  if (cell.null) {
    out.Append("null");
  } else if (kind == ColumnKind::kText) {
    if (!AppendString(cell.bytes, out)) return Fidelity::kNotCharacters;
  } else if (kind == ColumnKind::kDecimal) {
    out.Append(WithoutPadding(cell.bytes));
  } else if (field.spelling == Spelling::kBoolean) {
    out.Append(cell.integer != 0 ? "true" : "false");
  } else if (IsNumeric(kind)) {
    out.Commit(WriteScalar(kind, 0, cell, out.Reserve(kLongestScalar)));
  } else if (field.spelling == Spelling::kGeoJson) {
    AppendString(GeoJsonOf(cell.bytes), out);
  } else if (kind == ColumnKind::kBinary || kind == ColumnKind::kSpatial) {
    AppendHex(cell.bytes, out);
  } else {
    return AppendTemporal(field, cell, out);
  }
  return Fidelity::kExact;
}

std::string ImpossibleDateText(const Column& column, const Clock& clock) {
  std::array<char, kLongestScalar> text{};
  char* end = WriteDate(clock, text.data());
  if (column.kind != ColumnKind::kDate) {
    *end++ = ' ';
    end = WriteTime(clock, column.fraction_digits, end);
  }
  return {text.data(), end};
}

KeyValue KeyValueOf(ColumnKind kind, const Cell& cell) {
  if (cell.null) return std::nullopt;
  if (kind == ColumnKind::kText) return std::string(cell.bytes);
  if (kind == ColumnKind::kDecimal) return std::string(WithoutPadding(cell.bytes));
  Buffer text;
  if (kind == ColumnKind::kBinary) {
    AppendHex(cell.bytes, text);
    return std::string(text.view().substr(1, text.size() - 2));
  }
  // The server compares a FLOAT as the DOUBLE that it widens to.
  text.Commit(WriteScalar(kind == ColumnKind::kFloat ? ColumnKind::kDouble : kind, 6, cell,
                          text.Reserve(kLongestScalar)));
  return std::string(text.view());
}

std::vector<std::string> KeyValuesOf(const std::vector<ColumnKind>& kinds, Row row) {
  std::vector<std::string> values;
  values.reserve(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    values.push_back(KeyValueOf(kinds[i], row[i]).value_or(""));
  }
  return values;
}

}  // namespace tap
