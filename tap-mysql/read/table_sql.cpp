#include "tap-mysql/read/table_sql.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

constexpr std::string_view kZeroDate = "'0000-00-00'";

std::string CrcOf(const std::vector<const Column*>& columns) {
  std::vector<std::string> parts;
  for (const Column* column : columns) {
    std::string part = QuoteName(column->name);
    // As text a FLOAT has only six digits.
    if (column->kind == ColumnKind::kFloat) part += " + 0e0";
    // A DOUBLE that has a scale, as one that a view computes may, is rounded as text. Adding zero
    // undoes that, but costs MySQL the last digits of a long one.
    if (column->kind == ColumnKind::kDouble && column->HasScale()) {
      parts.push_back(fmt::format("IFNULL({} + 0e0, 'N')", part));
    }
    // All data that ends in its own CRC-32, as frames and records do, has one and the same.
    if (column->kind == ColumnKind::kBinary) {
      part = fmt::format("REVERSE(CAST({} AS BINARY))", part);
    }
    // A checksum has no collation to clash, no comma and no length to overflow.
    if (!IsNumeric(column->kind) && !IsDated(column->kind)) part = fmt::format("CRC32({})", part);
    if (column->kind == ColumnKind::kBit) part += " + 0";
    parts.push_back(column->nullable ? fmt::format("IFNULL({}, 'N')", part) : part);
  }
  return parts.size() == 1 ? fmt::format("CRC32({})", parts[0])
                           : fmt::format("CRC32(CONCAT_WS(x'2c', {}))", singer::Join(parts, ", "));
}

// These hashes are summed. One CRC is linear: the same edit flips the same bits for any row, and in
// about one pair of rows in 10,000 the two changes cancel. A second CRC, of the digits, mixes them.
std::string HashOf(const std::vector<const Column*>& columns) {
  return fmt::format("CRC32({})", CrcOf(columns));
}

}  // namespace

std::string QuotedList(const std::vector<const Column*>& columns) {
  std::vector<std::string> names = NamesOf(columns);
  for (std::string& name : names) name = QuoteName(name);
  return singer::Join(names, ", ");
}

Condition AllOf(const std::vector<Condition>& conditions) {
  std::vector<Condition> parts = conditions;
  std::erase(parts, "");
  if (std::ranges::contains(parts, kNoRow)) return kNoRow;
  return singer::Join(parts, " AND ");
}

Condition AnyOf(const std::vector<Condition>& conditions) {
  std::vector<Condition> parts = conditions;
  std::erase(parts, kNoRow);
  if (std::ranges::contains(parts, "")) return {};
  return parts.empty() ? kNoRow : "(" + singer::Join(parts, " OR ") + ")";
}

void Projection::Add(const std::string& term, ColumnKind kind) {
  list.append(list.empty() ? "" : ", ").append(term);
  kinds.push_back(kind);
}

TableSql::TableSql(const Plan& plan, const Condition& scope)
    : plan_(plan), scope_(AllOf({plan.Filter(), scope})) {}

std::string TableSql::Select(std::string_view what, const Condition& condition) const {
  const Condition all = AllOf({scope_, condition});
  return fmt::format("SELECT {} FROM {}{}{}", what, plan_.QuotedTable(),
                     all.empty() ? "" : " WHERE ", all);
}

// Left to choose, the server may sort the rows, which fails on large ones.
std::string TableSql::SelectInOrder(std::string_view what, const Condition& condition) const {
  if (!plan_.IsPageable()) return Select(what, condition);
  const Condition all = AllOf({scope_, condition});
  return fmt::format("SELECT {} FROM {} FORCE INDEX (PRIMARY){}{} ORDER BY {}", what,
                     plan_.QuotedTable(), all.empty() ? "" : " WHERE ", all, QuotedList(plan_.key));
}

// Adding zero drops the padding of ZEROFILL.
std::string TableSql::SelectKeyEnds() const {
  return Select(fmt::format("MIN({0}) + 0, MAX({0}) + 0", QuoteName(plan_.key[0]->name)));
}

Condition TableSql::After(const std::vector<std::string>& key) const {
  std::vector<Condition> alternatives;
  for (std::size_t i = 0; i < key.size(); ++i) {
    alternatives.push_back(
        AllOf({At(std::span(key).first(i)), fmt::format("{} > {}", QuoteName(plan_.key[i]->name),
                                                        KeyLiteral(plan_.key[i]->kind, key[i]))}));
  }
  return AnyOf(alternatives);
}

Projection TableSql::Key() const {
  Projection key;
  for (const Column* column : plan_.key) key.Add(QuoteName(column->name), column->kind);
  return key;
}

Condition TableSql::At(std::span<const std::string> key) const {
  Condition tied;
  for (std::size_t i = 0; i < key.size(); ++i) {
    tied = AllOf({tied, fmt::format("{} = {}", QuoteName(plan_.key[i]->name),
                                    KeyLiteral(plan_.key[i]->kind, key[i]))});
  }
  return tied;
}

Projection TableSql::Fields(const std::vector<std::string>& extra) const {
  Projection projection;
  for (const Field& field : plan_.fields) {
    const std::string name = QuoteName(field.column->name);
    // Connector/C cannot read MySQL's VECTOR.
    projection.Add(field.column->data_type == "vector" ? "CAST(" + name + " AS BINARY)" : name,
                   field.column->kind);
  }
  for (const std::string& term : extra) projection.Add(term, ColumnKind::kUnsigned);
  return projection;
}

std::string TableSql::ContentHash() const {
  std::vector<const Column*> columns;
  columns.reserve(plan_.fields.size());
  for (const Field& field : plan_.fields) columns.push_back(field.column);
  return HashOf(columns);
}

std::string TableSql::IdentityHash() const {
  std::vector<const Column*> columns = plan_.replication_key;
  for (const Column* column : plan_.key) {
    if (!std::ranges::contains(columns, column)) columns.push_back(column);
  }
  return HashOf(columns);
}

// A product mixes as well as HashOf, and costs the server less than joining texts. Equal rows would
// cancel in an XOR, so it needs the primary key. Plain sums of the keys cancel far too easily.
std::string TableSql::IdentityChecksum() const {
  if (!plan_.IsPageable()) return fmt::format("SUM({})", IdentityHash());
  return fmt::format("BIT_XOR({} * {})", CrcOf(plan_.replication_key), CrcOf(plan_.key));
}

std::string ReplicationKeySql::Value() const {
  const std::string list = QuotedList(plan_.replication_key);
  return plan_.replication_key.size() == 1 ? list : "COALESCE(" + list + ")";
}

std::vector<Condition> ReplicationKeySql::Branches(
    const std::function<Condition(const std::string&)>& test) const {
  std::vector<Condition> branches;
  Condition earlier_are_null;
  for (const Column* column : plan_.replication_key) {
    const std::string name = QuoteName(column->name);
    branches.push_back(AllOf({earlier_are_null, test(name)}));
    earlier_are_null = AllOf({earlier_are_null, column->nullable ? name + " IS NULL" : kNoRow});
  }
  return branches;
}

Condition ReplicationKeySql::Is(std::string_view comparison, const std::string& value) const {
  return AnyOf(Branches([&](const std::string& name) {
    return fmt::format("{} {} {}", name, comparison, KeyLiteral(plan_.ReplicationKind(), value));
  }));
}

Condition ReplicationKeySql::Between(const KeyValue& from, const KeyValue& to) const {
  if (from && from == to) return kNoRow;
  const ColumnKind kind = plan_.ReplicationKind();
  return AnyOf(Branches([&](const std::string& name) {
    const Condition keyed =
        IsDated(kind) ? fmt::format("{} > {}", name, kZeroDate) : name + " IS NOT NULL";
    return AllOf({from ? fmt::format("{} >= {}", name, KeyLiteral(kind, *from)) : keyed,
                  to ? fmt::format("{} < {}", name, KeyLiteral(kind, *to)) : ""});
  }));
}

Condition ReplicationKeySql::Unkeyed() const {
  std::vector<Condition> alternatives = Branches([&](const std::string& name) {
    return IsDated(plan_.ReplicationKind()) ? fmt::format("{} = {}", name, kZeroDate) : kNoRow;
  });
  std::vector<Condition> nulls;
  for (const Column* column : plan_.replication_key) {
    nulls.push_back(column->nullable ? QuoteName(column->name) + " IS NULL" : kNoRow);
  }
  alternatives.push_back(AllOf(nulls));
  return AnyOf(alternatives);
}

std::vector<Condition> ReplicationKeySql::Shares(const KeyValue& lowest) const {
  if (plan_.replication_key.size() == 1 || !lowest) return {""};
  const std::string last = QuoteName(plan_.replication_key.back()->name);
  std::vector<Condition> shares = Branches([&](const std::string& name) {
    return AnyOf({fmt::format("{} >= {}", name, KeyLiteral(plan_.ReplicationKind(), *lowest)),
                  fmt::format("{} = {}", name, kZeroDate),
                  name == last ? name + " IS NULL" : kNoRow});
  });
  std::erase(shares, kNoRow);
  return shares;
}

bool ReplicationKeySql::IsId() const {
  return plan_.replication_key[0]->auto_increment ||
         (plan_.replication_key == plan_.key && !IsDated(plan_.ReplicationKind()));
}

bool ReplicationKeySql::IsCoarse() const {
  return !IsId() && std::ranges::any_of(plan_.replication_key, [](const Column* column) {
    return column->fraction_digits < 6;
  });
}

}  // namespace tap
