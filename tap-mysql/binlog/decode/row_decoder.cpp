#include "tap-mysql/binlog/decode/row_decoder.h"

#include <algorithm>

#include "tap-mysql/binlog/decode/binary_json.h"
#include "tap-mysql/binlog/decode/compression.h"
#include "tap-mysql/binlog/decode/scalars.h"

namespace tap::binlog {
namespace {

bool IsLoggedAs(LoggedType type, const Column& column) {
  using enum LoggedType;
  static const std::map<std::string_view, LoggedType> kTypes = {{"tinyint", kTiny},
                                                                {"smallint", kShort},
                                                                {"mediumint", kInt24},
                                                                {"int", kLong},
                                                                {"bigint", kLongLong},
                                                                {"year", kYear},
                                                                {"bit", kBit},
                                                                {"decimal", kDecimal},
                                                                {"float", kFloat},
                                                                {"double", kDouble},
                                                                {"date", kDate},
                                                                {"datetime", kDateTime},
                                                                {"timestamp", kTimestamp},
                                                                {"time", kTime},
                                                                {"enum", kEnum},
                                                                {"set", kSet},
                                                                {"json", kJson},
                                                                {"char", kChar},
                                                                {"binary", kChar},
                                                                {"uuid", kChar},
                                                                {"inet4", kChar},
                                                                {"inet6", kChar}};
  const std::string& name = column.data_type;
  if (const auto found = kTypes.find(name); found != kTypes.end()) return type == found->second;
  if (column.kind == ColumnKind::kSpatial) return type == kGeometry;
  if (name == "vector") return type == kVector || type == kVarchar;
  if (name.starts_with("var")) return type == kVarchar || type == kCompressedVarchar;
  return (name.ends_with("text") || name.ends_with("blob")) &&
         (type == kBlob || type == kCompressedBlob);
}

std::uint64_t YearOf(std::uint64_t stored, const Column& column) {
  if (column.column_type == "year(2)") return stored % 100;
  return stored == 0 ? 0 : 1900 + stored;
}

}  // namespace

bool Describes(const TableMap& map, const Table& table) {
  // MariaDB keeps a UNIQUE index over long values in a hidden column at the end.
  const auto hidden =
      static_cast<std::size_t>(std::ranges::count(table.indexes, false, &Index::ordered));
  const std::size_t count = table.columns.size();
  if (map.columns.size() < count || map.columns.size() > count + hidden) return false;
  for (std::size_t i = 0; i < map.columns.size(); ++i) {
    const LoggedType type = map.columns[i].type;
    if (i < count ? !IsLoggedAs(type, table.columns[i]) : type != LoggedType::kLongLong) {
      return false;
    }
  }
  return true;
}

RowDecoder::RowDecoder(const Table& table, const std::vector<const Column*>& wanted,
                       Charsets& charsets)
    : slots_(wanted.size()), cells_(wanted.size()) {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Slot& slot = slots_[i];
    slot.column = wanted[i];
    slot.position = table.PlaceOf(*wanted[i]);
    const std::string& type = wanted[i]->data_type;
    if (type == "enum" || type == "set") {
      slot.labels.emplace(table, *wanted[i], charsets.lexicon());
    } else if (type == "json") {
      slot.print = AppendJsonText;
    } else if (type == "uuid") {
      slot.print = AppendUuid;
    } else if (type == "inet4" || type == "inet6") {
      slot.print = type == "inet4" ? AppendInet4 : AppendInet6;
    } else if (wanted[i]->kind == ColumnKind::kText) {
      slot.charset = &charsets.Named(wanted[i]->charset);
    }
  }
}

const char* RowDecoder::Decode(const TableMap& map, const Image& image) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    const Slice& slice = image[slot.position];
    if (slice.state == Slice::State::kAbsent) return kColumnsMissing;
    cells_[i].null = slice.state == Slice::State::kNull;
    if (!cells_[i].null && !Fill(map.columns[slot.position], slice.bytes, slot, cells_[i])) {
      return "the server does not show the label of an ENUM or SET value";
    }
  }
  return nullptr;
}

bool RowDecoder::Fill(const LoggedColumn& logged, std::string_view bytes, Slot& slot, Cell& cell) {
  slot.text.clear();
  switch (slot.column->kind) {
    case ColumnKind::kSigned:
      cell.integer = static_cast<std::uint64_t>(SignedLittleEndian(bytes));
      break;
    case ColumnKind::kUnsigned:
      cell.integer = LittleEndian(bytes);
      if (logged.type == LoggedType::kYear) cell.integer = YearOf(cell.integer, *slot.column);
      break;
    case ColumnKind::kBit:
      cell.integer = BigEndian(bytes);
      break;
    case ColumnKind::kDecimal:
      AppendDecimal(bytes, logged.precision, logged.scale, slot.text);
      cell.bytes = slot.text;
      break;
    case ColumnKind::kFloat:
    case ColumnKind::kDouble:
      cell.real = DecodeReal(bytes);
      break;
    case ColumnKind::kDate:
      cell.clock = DecodeDate(bytes);
      break;
    case ColumnKind::kDateTime:
      cell.clock = DecodeDateTime(bytes);
      break;
    case ColumnKind::kTimestamp:
      cell.clock = DecodeTimestamp(bytes);
      break;
    case ColumnKind::kTime:
      cell.clock = DecodeTime(bytes);
      break;
    default:
      if (slot.labels && !slot.labels->Append(LittleEndian(bytes), slot.text)) return false;
      cell.bytes = slot.labels ? slot.text : StringOf(logged, bytes, slot);
  }
  return true;
}

std::string_view RowDecoder::StringOf(const LoggedColumn& logged, std::string_view bytes,
                                      Slot& slot) {
  if (logged.type == LoggedType::kCompressedBlob || logged.type == LoggedType::kCompressedVarchar) {
    bytes = Inflate(bytes, slot.unpacked);
  }
  if (slot.charset != nullptr) return slot.charset->ToUtf8(bytes, slot.text);
  if (slot.print != nullptr) {
    slot.print(bytes, slot.text);
    return slot.text;
  }
  if (logged.type != LoggedType::kChar || bytes.size() >= logged.bytes) return bytes;
  // The log drops the zero bytes that end a BINARY.
  slot.text.assign(bytes).resize(logged.bytes, '\0');
  return slot.text;
}

}  // namespace tap::binlog
