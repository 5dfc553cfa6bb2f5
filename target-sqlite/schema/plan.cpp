#include "target-sqlite/schema/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "common/text.h"
#include "target-sqlite/decode/messages.h"
#include "target-sqlite/schema/meltano.h"
#include "target-sqlite/schema/spelling.h"

namespace target {
namespace {

// Subqueries, so that each is worked out once for a statement's rows.
constexpr const char* kNowText = "(SELECT strftime('%Y-%m-%dT%H:%M:%f000+00:00'))";
constexpr const char* kNowMeltano = "(SELECT strftime('%Y-%m-%d %H:%M:%f000'))";
constexpr const char* kNowMilliseconds =
    "(SELECT CAST(round((julianday() - 2440587.5) * 86400000) AS INTEGER))";

// A source table may have a column of that name too, and then it is data like any other.
bool IsTapsMark(const Field& field) {
  return field.name == kDeletedAt && field.source_type.empty();
}

Column ColumnOf(const Field& field, std::size_t cell) {
  return {field.name, Role::kData, AffinityFor(field.kind), &field, cell};
}

void AddFlattened(const Field& field, std::size_t cell, std::vector<std::string> path,
                  Columns& columns) {
  path.push_back(field.name);
  for (const Field& member : field.members) AddFlattened(member, cell, path, columns);
  if (!field.members.empty()) return;
  Column& column = columns.emplace_back(ColumnOf(field, cell));
  column.name = MeltanoColumnName(path);
  column.members.assign(path.begin() + 1, path.end());
}

Columns MetadataColumns(singer::Time started) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(started);
  const auto stamp = [](const char* name, Affinity affinity, std::string form,
                        std::optional<std::size_t> cell = {}) {
    return Column{name, Role::kStamp, affinity, nullptr, cell, {}, std::move(form)};
  };
  return {stamp("_sdc_extracted_at", Affinity::kText, fmt::format("coalesce({{0}}, {})", kNowText),
                kTimeExtractedCell),
          stamp("_sdc_received_at", Affinity::kText, kNowText),
          stamp("_sdc_batched_at", Affinity::kText, kNowText),
          stamp("_sdc_sequence", Affinity::kInteger, kNowMilliseconds),
          stamp("_sdc_table_version", Affinity::kInteger, "{0}", kVersionCell),
          stamp("_sdc_sync_started_at", Affinity::kInteger,
                std::to_string(milliseconds.time_since_epoch().count()))};
}

void AddFields(const StreamSchema& schema, const StreamSettings& settings, Origin origin,
               Layout& layout) {
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const std::size_t cell = kFirstFieldCell + i;
    if (IsTapsMark(field) && settings.load_method != LoadMethod::kAppendOnly) {
      if (schema.hints ? schema.hints->tombstones : settings.hard_delete == true) {
        layout.tombstone_cell = cell;
      } else if (!schema.hints) {
        layout.columns.push_back({field.name, Role::kMark, Affinity::kText, &field, cell});
      }
    } else if (origin == Origin::kMeltano) {
      AddFlattened(field, cell, {}, layout.columns);
    } else {
      layout.columns.push_back(ColumnOf(field, cell));
    }
  }
}

std::string FieldIdentity(const Column& column) {
  return column.members.empty() ? column.field->name
                                : fmt::format("{}.{}", column.name, column.field->name);
}

// Fields may differ only in letter case, and columns may not. A field that has a column keeps it;
// the others take their own name, or that name and a number, which `renamed` then holds. None takes
// a name in `reserved`, which is in lower case.
void MakeNamesDistinct(Columns& fields, const TableInfo& stored,
                       const std::set<std::string>& reserved,
                       std::map<std::string, std::string>& renamed) {
  std::erase_if(renamed, [&](const auto& each) { return stored.Find(each.second) == nullptr; });
  std::unordered_set<std::string> taken(reserved.begin(), reserved.end());
  for (const auto& earlier : renamed) taken.insert(singer::Lower(earlier.second));
  const auto take = [&](const std::string& name) {
    return taken.insert(singer::Lower(name)).second;
  };

  std::vector<Column*> unnamed;
  for (Column& column : fields) {
    std::ranges::replace(column.name, '\0', '_');
    const StoredColumn* const same = stored.Find(column.name);
    if (const auto earlier = renamed.find(FieldIdentity(column)); earlier != renamed.end()) {
      column.name = earlier->second;
    } else if (same == nullptr || same->name != column.name || !take(column.name)) {
      unnamed.push_back(&column);
    }
  }
  std::vector<Column*> colliding;
  for (Column* column : unnamed) {
    const std::string folded = singer::Lower(column->name);
    const bool hides_rowid =
        (folded == "rowid" || folded == "oid" || folded == "_rowid_") &&
        taken.count("rowid") + taken.count("oid") + taken.count("_rowid_") == 2;
    if (hides_rowid || !take(folded)) colliding.push_back(column);
  }
  for (Column* column : colliding) {
    std::string name;
    for (int number = 2; name.empty() || stored.Find(name) != nullptr || !take(name); ++number) {
      name = fmt::format("{}_{}", column->name, number);
    }
    column->name = renamed[FieldIdentity(*column)] = name;
  }
}

// A rounded identifier would name another row.
bool IsIdentifier(const StreamSchema& schema, const TableEntry& entry, const Field& field) {
  const auto is_field = [&](std::size_t position) { return &schema.fields[position] == &field; };
  const std::string& type = field.source_type;
  const std::string_view type_name = std::string_view(type).substr(0, type.find_first_of("( "));
  return type_name.ends_with("int") || type_name == "bit" ||
         std::ranges::any_of(schema.key, is_field) ||
         std::ranges::contains(entry.identifiers, field.name);
}

// Only hints tell a column's collation and its type at the source. Without them a column stays as
// it is, so that its keys still find their rows.
void PlanComparing(const StreamSchema& schema, const StoredColumn* stored, const TableEntry& entry,
                   Column& column) {
  const Field& field = *column.field;
  column.may_round = (AffinityFor(field.kind) == Affinity::kReal || field.kind == Kind::kAny) &&
                     column.members.empty() && !IsIdentifier(schema, entry, field);
  if (field.kind != Kind::kText || entry.origin == Origin::kMeltano) return;
  column.caseless = schema.hints ? field.caseless : stored != nullptr && stored->type.caseless;
  column.time = field.source_type.empty() ? StoredTimeSpelling(entry, column.name)
                                          : TimeSpelling::Of(field.source_type);
}

void ForgetDroppedColumns(const TableInfo& stored, TableEntry& entry) {
  const auto is_gone = [&](const std::string& name) { return stored.Find(name) == nullptr; };
  std::erase_if(entry.undeclared, is_gone);
  std::erase_if(entry.untyped, is_gone);
  std::erase_if(entry.own, is_gone);
  std::erase_if(entry.times, [&](const auto& each) { return is_gone(each.first); });
  std::erase_if(entry.exact, [&](const auto& each) { return is_gone(each.second); });
}

}  // namespace

void NoteTimes(const Layout& layout, TableEntry& entry) {
  for (const Column& column : layout.columns) {
    if (column.field == nullptr) continue;
    if (!column.time) {
      entry.times.erase(singer::Lower(column.name));
    } else if (!column.field->source_type.empty()) {
      entry.times[singer::Lower(column.name)] = column.field->source_type;
    }
  }
}

Column PlanMark(const StreamSchema& schema) {
  const std::optional<std::size_t> same = schema.Find(kDeletedAt);
  const bool free = !same || IsTapsMark(schema.fields[*same]);
  return {std::string(free ? kDeletedAt : "_singer_deleted_at"), Role::kMark, Affinity::kText};
}

Layout PlanLayout(const StreamSchema& schema, const Settings& settings, const TableInfo& stored,
                  TableEntry& entry) {
  const StreamSettings chosen = settings.For(schema.stream);
  Layout layout;
  layout.table = entry.name;
  AddFields(schema, chosen, entry.origin, layout);
  ForgetDroppedColumns(stored, entry);
  if (schema.hints) entry.identifiers = schema.hints->identifiers;
  std::set<std::string> taken;
  for (const StoredColumn& column : stored.columns) {
    const std::string name = singer::Lower(column.name);
    if (column.generated || (entry.origin == Origin::kTarget && !entry.own.contains(name))) {
      taken.insert(name);
    }
  }
  for (const auto& each : entry.exact) taken.insert(singer::Lower(each.second));
  MakeNamesDistinct(layout.columns, stored, taken, entry.renamed);

  for (Column& column : layout.columns) {
    if (column.role != Role::kData) continue;
    PlanComparing(schema, stored.Find(column.name), entry, column);
    if (!column.field->declared) entry.undeclared.insert(column.name);
  }
  const auto add = [&](const Column& column) {
    if (layout.Find(column.name) == nullptr) layout.columns.push_back(column);
  };
  // Whether or not such a field turns up in this run, a record without it sets it to null.
  for (const std::string& name : entry.undeclared) add({name});
  if (const Column mark = PlanMark(schema); stored.Find(mark.name) != nullptr ||
                                            chosen.hard_delete == false ||
                                            chosen.add_record_metadata) {
    add(mark);
  }
  if (chosen.add_record_metadata) std::ranges::for_each(MetadataColumns(settings.started), add);
  if (entry.origin == Origin::kMeltano) {
    add({.name = settings.timestamp_column, .role = Role::kStamp, .form = kNowMeltano});
  }
  // SQLite has no table without columns.
  if (layout.columns.empty()) add({"_singer_placeholder"});

  for (Column& column : layout.columns) {
    entry.own.insert(singer::Lower(column.name));
    if (const StoredColumn* same = stored.Find(column.name)) {
      column.affinity = AffinityOf(same->type.name);
    }
  }
  if (chosen.load_method == LoadMethod::kAppendOnly) return layout;
  for (const std::size_t field : schema.key) {
    const Column* const column = layout.FindField(schema.fields[field].name);
    if (column == nullptr) {
      throw singer::Error(fmt::format("The field \"{}\" has no column, so it cannot be the key.",
                                      schema.fields[field].name));
    }
    layout.key.push_back(column->name);
  }
  return layout;
}

}  // namespace target
