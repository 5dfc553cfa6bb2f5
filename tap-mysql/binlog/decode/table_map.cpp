#include "tap-mysql/binlog/decode/table_map.h"

#include <optional>

#include "tap-mysql/binlog/decode/scalars.h"

namespace tap::binlog {
namespace {

constexpr const char* kBadColumn = "a table map describes an impossible column";

unsigned NumberUpTo(unsigned most, unsigned number) {
  Require(number >= 1 && number <= most, kBadColumn);
  return number;
}

LoggedColumn TimeColumn(LoggedType type, unsigned whole_bytes, ByteReader& metadata) {
  const unsigned digits = metadata.Byte();
  Require(digits <= 6, kBadColumn);
  return {type, 0, whole_bytes + (digits + 1) / 2};
}

LoggedColumn StringColumn(LoggedType type, unsigned most_bytes) {
  return {type, most_bytes < 256 ? 1U : 2U, most_bytes};
}

// Two bits of the real type carry the high bits of the length, inverted.
LoggedColumn CharColumn(ByteReader& metadata) {
  const unsigned first = metadata.Byte();
  const unsigned size = metadata.Byte();
  const auto type = static_cast<LoggedType>(first | 0x30);
  if (type == LoggedType::kEnum || type == LoggedType::kSet) return {type, 0, NumberUpTo(8, size)};
  return StringColumn(LoggedType::kChar, size + ((~first & 0x30) << 4));
}

std::optional<LoggedColumn> DescribeColumn(LoggedType type, ByteReader& metadata) {
  using enum LoggedType;
  switch (type) {
    case kTiny:
    case kYear:
      return {{type, 0, 1}};
    case kShort:
      return {{type, 0, 2}};
    case kInt24:
    case kDate:
      return {{type, 0, 3}};
    case kLong:
      return {{type, 0, 4}};
    case kLongLong:
      return {{type, 0, 8}};
    case kFloat:
    case kDouble:
      metadata.Byte();
      return {{type, 0, type == kFloat ? 4U : 8U}};
    case kTime:
      return TimeColumn(type, 3, metadata);
    case kTimestamp:
      return TimeColumn(type, 4, metadata);
    case kDateTime:
      return TimeColumn(type, 5, metadata);
    case kBit: {
      const unsigned partial = metadata.Byte() != 0 ? 1 : 0;
      return {{type, 0, NumberUpTo(8, metadata.Byte() + partial)}};
    }
    case kDecimal: {
      const unsigned precision = metadata.Byte();
      const unsigned scale = metadata.Byte();
      return {{type, 0, DecimalBytes(precision, scale), precision, scale}};
    }
    case kVarchar:
    case kCompressedVarchar:
      return StringColumn(type, static_cast<unsigned>(metadata.Number(2)));
    case kChar:
      return CharColumn(metadata);
    case kBlob:
    case kCompressedBlob:
    case kGeometry:
    case kJson:
    case kVector:
      return {{type, NumberUpTo(4, metadata.Byte())}};
    default:
      // Among them the times of before MySQL 5.6, whose width MariaDB does not log.
      return std::nullopt;
  }
}

}  // namespace

TableMap ParseTableMap(std::string_view body) {
  ByteReader reader(body);
  reader.Take(8);  // Id and flags.
  TableMap map;
  for (std::string* name : {&map.database, &map.table}) {
    *name = reader.Take(reader.Packed());
    reader.Take(1);
  }
  const std::string_view types = reader.Take(reader.Packed());
  ByteReader metadata(reader.Take(reader.Packed()));
  for (const char type : types) {
    const std::optional<LoggedColumn> column =
        DescribeColumn(static_cast<LoggedType>(type), metadata);
    if (!column) {
      map.columns.clear();
      break;
    }
    map.columns.push_back(*column);
  }
  return map;
}

void CutImage(const TableMap& map, std::string_view present, ByteReader& reader, Image& image) {
  image.resize(map.columns.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < image.size(); ++i) count += BitAt(present, i) ? 1U : 0U;
  Require(count > 0, "a row has no columns");
  const std::string_view nulls = reader.Bitmap(count);
  for (std::size_t i = 0, seen = 0; i < image.size(); ++i) {
    const LoggedColumn& column = map.columns[i];
    if (!BitAt(present, i)) {
      image[i] = {};
    } else if (BitAt(nulls, seen++)) {
      image[i] = {Slice::State::kNull, {}};
    } else {
      const std::uint64_t size =
          column.length_bytes == 0 ? column.bytes : reader.Number(column.length_bytes);
      image[i] = {Slice::State::kValue, reader.Take(size)};
    }
  }
}

}  // namespace tap::binlog
