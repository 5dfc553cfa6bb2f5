#include "target-sqlite/schema/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "target-sqlite/sqlite/extensions.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

template <typename Test>
const Column* FirstColumn(const Columns& columns, Test test) {
  const auto found = std::ranges::find_if(columns, test);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace

std::string Column::Incoming() const {
  std::string value = cell ? fmt::format("r.c{}", *cell) : "NULL";
  for (const std::string& member : members) {
    value = fmt::format("_singer_member({}, {})", value, QuoteText(member));
  }
  return fmt::format(fmt::runtime(form), value);
}

const Column* Layout::Find(std::string_view name) const {
  return FirstColumn(columns, [&](const Column& column) { return SameName(column.name, name); });
}

const Column* Layout::FindField(std::string_view field) const {
  return FirstColumn(columns, [&](const Column& column) {
    return column.field != nullptr && column.members.empty() && column.field->name == field;
  });
}

const Column* Layout::Mark() const {
  return FirstColumn(columns, [](const Column& column) { return column.role == Role::kMark; });
}

Columns Layout::Named(const std::vector<std::string>& names) const {
  Columns found;
  for (const std::string& name : names) {
    if (const Column* column = Find(name)) found.push_back(*column);
  }
  return found;
}

Columns Layout::With(Role role) const {
  Columns found = columns;
  std::erase_if(found, [&](const Column& column) { return column.role != role; });
  return found;
}

Columns Layout::WithExact(Columns some) const {
  for (const Column& exact : columns) {
    if (exact.role != Role::kExact) continue;
    const std::vector<std::string> names = NamesOf(some);
    if (HasName(names, columns[exact.rounded].name) && !HasName(names, exact.name)) {
      some.push_back(exact);
    }
  }
  return some;
}

bool Layout::KeyKeepsCase() const {
  return !key_ignores_case && std::ranges::any_of(Named(key), &Column::caseless);
}

std::string Layout::Stored() const { return QuoteName(table) + " AS t"; }

std::string Layout::Feed() const { return RowFeed::TableFor(width) + " AS r"; }

std::string Layout::Live() const {
  return Mark() == nullptr ? "1" : "t." + QuoteName(Mark()->name) + " IS NULL";
}

std::vector<std::string> NamesOf(const Columns& columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

std::string ListNames(const Columns& columns, std::string_view prefix, std::string_view suffix) {
  std::string list;
  for (const Column& column : columns) {
    list.append(list.empty() ? "" : ", ").append(prefix) += QuoteName(column.name);
    list += suffix;
  }
  return list;
}

std::string ListIncoming(const Columns& columns) {
  std::string list;
  for (const Column& column : columns) list.append(list.empty() ? "" : ", ") += column.Incoming();
  return list;
}

}  // namespace target
