#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/plan.h"

namespace tap {

// A SQL condition. The empty one holds for every row.
using Condition = std::string;

[[nodiscard]] Condition AllOf(const std::vector<Condition>& conditions);
[[nodiscard]] Condition AnyOf(const std::vector<Condition>& conditions);
inline const Condition kNoRow = "FALSE";

[[nodiscard]] std::string QuotedList(const std::vector<const Column*>& columns);

// A select list, and the kinds to read its columns as.
struct Projection {
  std::string list;
  std::vector<ColumnKind> kinds;

  void Add(const std::string& term, ColumnKind kind);
};

// The SQL that reads one plan's table. The plan must outlive it.
class TableSql {
 public:
  // Every statement is limited to the plan's `where`, and to `scope`.
  explicit TableSql(const Plan& plan, const Condition& scope = {});

  [[nodiscard]] std::string Select(std::string_view what, const Condition& condition = {}) const;

  // In primary-key order, if the table is pageable.
  [[nodiscard]] std::string SelectInOrder(std::string_view what, const Condition& condition) const;

  // The lowest and highest value of the key's first column. REQUIRES: it is an integer.
  [[nodiscard]] std::string SelectKeyEnds() const;

  // Rows whose primary key begins so, and rows after one. REQUIRES: the table is pageable.
  [[nodiscard]] Condition At(std::span<const std::string> key) const;
  [[nodiscard]] Condition After(const std::vector<std::string>& key) const;

  // The key's columns.
  [[nodiscard]] Projection Key() const;

  // The plan's fields, and then some unsigned expressions.
  [[nodiscard]] Projection Fields(const std::vector<std::string>& extra = {}) const;

  // 32-bit hashes of all that is sent of a row, and of its two keys alone.
  [[nodiscard]] std::string ContentHash() const;
  [[nodiscard]] std::string IdentityHash() const;

  // An aggregate of the two keys of many rows, whatever their order.
  [[nodiscard]] std::string IdentityChecksum() const;

 private:
  const Plan& plan_;
  Condition scope_;
};

// Conditions on the replication key. A key of several columns is tested column by column, so that
// their indexes serve. The plan must outlive it.
class ReplicationKeySql {
 public:
  explicit ReplicationKeySql(const Plan& plan) : plan_(plan) {}

  [[nodiscard]] std::string Value() const;

  // `comparison` is an operator such as ">=".
  [[nodiscard]] Condition Is(std::string_view comparison, const std::string& value) const;

  // Keys in [from, to). A bound that is absent does not limit, but unkeyed rows are never in.
  [[nodiscard]] Condition Between(const KeyValue& from, const KeyValue& to) const;

  // Rows whose key is NULL or the zero date.
  [[nodiscard]] Condition Unkeyed() const;

  // For each column: it gives the key, and `test` of its quoted name holds.
  [[nodiscard]] std::vector<Condition> Branches(
      const std::function<Condition(const std::string&)>& test) const;

  // Conditions that share out the unkeyed rows and those with a key of at least `lowest`. A
  // statement for each can use one index, where one statement for all might scan the table.
  [[nodiscard]] std::vector<Condition> Shares(const KeyValue& lowest) const;

  // Whether the key names a row, so that a row never gets a new one.
  [[nodiscard]] bool IsId() const;

  // Whether a row can change twice under one value of the key.
  [[nodiscard]] bool IsCoarse() const;

 private:
  const Plan& plan_;
};

}  // namespace tap
