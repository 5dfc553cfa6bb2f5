#include "tap-mysql/compare/numbering.h"

#include <fmt/format.h>

#include <ranges>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

constexpr unsigned kLowestShiftOfId = 4;
constexpr unsigned kLowestShiftOfCrc = 14;

// The server tests each row against the ranges in turn, so a statement names few. Past the second
// limit, one scan is quicker than the round trips.
constexpr std::size_t kRangesPerStatement = 128;
constexpr std::size_t kMostRanges = 2048;
// Keeps a statement near a megabyte at most.
constexpr std::size_t kBlocksPerStatement = 50'000;

// The server prints too few digits of a FLOAT, and the other two are not stored as it has them.
bool CanBeNumbered(const Field& field) {
  return field.column->kind != ColumnKind::kFloat && field.spelling != Spelling::kBoolean &&
         field.spelling != Spelling::kGeoJson && field.spelling != Spelling::kHexText;
}

bool GoesByDigits(const Field& field) {
  const ColumnKind kind = field.column->kind;
  if (IsInteger(kind)) return field.spelling != Spelling::kNative;
  return IsNumeric(kind) || IsDated(kind) || kind == ColumnKind::kTime;
}

// Adding zero drops the padding of ZEROFILL, and makes a number of a BIT or a time. A DOUBLE shows
// most digits as it is, unless it has a scale.
std::string BytesOf(const Field& field) {
  const Column& column = *field.column;
  std::string name = QuoteName(column.name);
  if (GoesByDigits(field)) {
    if (column.kind != ColumnKind::kDouble) name += " + 0";
    if (column.kind == ColumnKind::kDouble && column.HasScale()) name += " + 0e0";
    return fmt::format(
        "TRIM(BOTH '0' FROM REPLACE(REPLACE(SUBSTRING_INDEX({}, 'e', 1), '.', ''), '-', ''))",
        name);
  }
  if (IsInteger(column.kind)) return name + " + 0";
  const bool is_utf8 = column.charset.starts_with("utf8") || column.charset == "ascii";
  if (column.kind != ColumnKind::kText || is_utf8) return name;
  return fmt::format("CONVERT({} USING utf8mb4)", name);
}

}  // namespace

Numbering::Numbering(const Plan& plan) : plan_(plan) {
  std::vector<std::string> parts;
  for (const Column* column : plan.key) {
    const Field& field = plan.fields[plan.IndexOf(column)];
    if (!CanBeNumbered(field)) continue;
    hint_.columns.push_back(column->name);
    if (GoesByDigits(field)) hint_.by_digits.push_back(column->name);
    parts.push_back(BytesOf(field));
  }
  if (parts.empty()) return;
  hint_.hashed = plan.key.size() > 1 || !IsInteger(plan.key[0]->kind) || !hint_.by_digits.empty();
  cell_ = hint_.hashed ? plan.fields.size() : plan.IndexOf(plan.key[0]);
  if (parts.size() == 1) {
    sql_ = fmt::format("{}({})", hint_.hashed ? "CRC32" : "", parts[0]);
  } else {
    sql_ = fmt::format("CRC32(CONCAT_WS(x'2c', CAST({} AS BINARY)))",
                       singer::Join(parts, " AS BINARY), CAST("));
  }
}

unsigned Numbering::lowest_shift() const {
  return hint_.hashed ? kLowestShiftOfCrc : kLowestShiftOfId;
}

std::string Numbering::BlockAt(unsigned shift) const {
  return fmt::format("({} >> {})", sql_, shift);
}

std::vector<std::string> Numbering::Extra() const {
  return hint_.hashed ? std::vector{sql_} : std::vector<std::string>();
}

std::vector<Condition> Numbering::Shares(std::span<const std::uint64_t> blocks,
                                         unsigned shift) const {
  std::vector<Condition> shares;
  const std::vector<protocol::NumberSpan> spans = protocol::SpansOf(blocks, shift);
  if (hint_.hashed || !plan_.IsPageable() || spans.size() > kMostRanges) {
    for (const auto some : blocks | std::views::chunk(kBlocksPerStatement)) {
      shares.push_back(fmt::format("{} IN ({})", BlockAt(shift), fmt::join(some, ",")));
    }
    return shares;
  }
  const Column& id = *plan_.key[0];
  const auto literal = [&](std::uint64_t number) {
    return id.kind == ColumnKind::kSigned ? std::to_string(static_cast<std::int64_t>(number))
                                          : std::to_string(number);
  };
  // The server would take a number below 100 for a YEAR of two digits.
  const std::string name = id.data_type == "year" ? sql_ : QuoteName(id.name);
  for (const auto some : spans | std::views::chunk(kRangesPerStatement)) {
    std::vector<Condition> ranges;
    for (const auto [first, last] : some) {
      ranges.push_back(fmt::format("{} BETWEEN {} AND {}", name, literal(first), literal(last)));
    }
    shares.push_back(AnyOf(ranges));
  }
  return shares;
}

}  // namespace tap
