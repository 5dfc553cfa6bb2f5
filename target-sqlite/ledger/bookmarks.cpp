#include "target-sqlite/ledger/bookmarks.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "target-sqlite/decode/json_text.h"

namespace target {
namespace {

const std::string kEmptyRows =
    "UPDATE _singer_bookmarks SET (value, checkpoint, load, settled, base) = "
    "(NULL, 0, NULL, NULL, NULL) WHERE (state_id, id) IN ";

}  // namespace

bool Standing::Reaches(const protocol::ReadHints& read) const {
  const auto& [number, load] = read.continues_from.value();
  return (settled >= number || (load && load == checkpoint.load && checkpoint.number >= number)) &&
         (plan == read.plan || plan.empty() || read.plan.empty());
}

bool Standing::HoldsWithheld(const protocol::ReadHints& read) const {
  const std::int64_t from = read.continues_from.value().number;
  return std::ranges::none_of(read.withheld, [&](const std::string& token) {
    return from == base ? departed.contains(token) : from < disturbed;
  });
}

std::optional<Standing> Bookmarks::Find(const std::string& id, const std::string& table) const {
  Cursor row = db_.Cached(
                      "SELECT plan, checkpoint, load, settled, base, departed, disturbed "
                      "FROM _singer_bookmarks WHERE (state_id, id, table_name) = (?, ?, ?)")
                   .Query({state_id_, id, table});
  if (!row.Next()) return std::nullopt;
  const std::vector<std::string> departed = singer::Split(row.Text(5), ' ');
  return Standing{row.Text(0),         {row.Integer(1), row.MaybeInteger(2)}, row.MaybeInteger(3),
                  row.MaybeInteger(4), {departed.begin(), departed.end()},    row.Integer(6)};
}

std::vector<std::string> Bookmarks::TablesOf(const std::string& id) const {
  return db_
      .Cached(
          "SELECT table_name FROM _singer_bookmarks "
          "WHERE state_id = ? AND id = ? AND table_name != ''")
      .Texts({state_id_, id});
}

std::vector<std::string> Bookmarks::IdsWithTables() const {
  std::vector<std::string> ids;
  Cursor rows = db_.Cached("SELECT id, table_name FROM _singer_bookmarks").Query();
  while (rows.Next()) {
    if (db_.HasTable(rows.Text(1))) ids.push_back(rows.Text(0));
  }
  return ids;
}

void Bookmarks::Save(const std::string& id, const std::string& table, const Standing& standing) {
  db_.Cached(
         "INSERT INTO _singer_bookmarks VALUES (?1, ?2, ?3, NULL, ?4, ?5, ?6, ?7, ?8, ?9, ?10) "
         "ON CONFLICT DO UPDATE SET (plan, checkpoint, load, settled, base, departed, disturbed) = "
         "(?4, ?5, ?6, ?7, ?8, ?9, ?10)")
      .Run({state_id_, id, table, standing.plan, standing.checkpoint.number,
            standing.checkpoint.load, standing.settled, standing.base,
            fmt::format("{}", fmt::join(standing.departed, " ")), standing.disturbed});
}

void Bookmarks::ForgetOthers(const std::string& id, std::int64_t checkpoint) {
  db_.Cached("DELETE FROM _singer_bookmarks WHERE state_id = ? AND id = ? AND checkpoint IS NOT ?")
      .Run({state_id_, id, checkpoint});
}

bool Bookmarks::Offer(const std::string& id, const std::string& text) {
  const auto checkpoint = singer::ParseInteger(MemberText(text, "checkpoint"));
  return db_.Cached(
                "UPDATE _singer_bookmarks SET value = ?3 WHERE state_id = ?1 AND id = ?2 "
                "AND value IS NOT ?3 AND coalesce(checkpoint = ?4, 1)")
                 .Run({state_id_, id, text, checkpoint}) > 0 ||
         db_.Cached(
                "INSERT INTO _singer_bookmarks (state_id, id, table_name, value) "
                "SELECT ?1, ?2, '', ?3 WHERE NOT EXISTS "
                "(SELECT 1 FROM _singer_bookmarks WHERE state_id = ?1 AND id = ?2)")
                 .Run({state_id_, id, text}) > 0;
}

void Bookmarks::Forget(const std::string& id) {
  db_.Cached("DELETE FROM _singer_bookmarks WHERE (state_id, id, table_name) = (?, ?, '')")
      .Run({state_id_, id});
  db_.Cached(kEmptyRows + "(SELECT ?, ?)").Run({state_id_, id});
}

void Bookmarks::ForgetAllOf(const std::string& table) {
  db_.Cached(kEmptyRows + "(SELECT state_id, id FROM _singer_bookmarks WHERE table_name = ?)")
      .Run({table});
}

void Bookmarks::VoidChecksumsOf(const std::string& table, const std::string& editor) {
  db_.Cached(
         "UPDATE _singer_bookmarks SET disturbed = checkpoint + 1, base = NULL "
         "WHERE table_name = ? AND (state_id, id) != (?, ?)")
      .Run({table, state_id_, editor});
}

std::string Bookmarks::Assemble(const std::string& state, const Filter& passes) const {
  static const std::string kSql = fmt::format(
      "SELECT id, table_name, iif(disturbed > checkpoint, json_replace(value, '$.{}', NULL), "
      "value) "
      "FROM _singer_bookmarks WHERE state_id = ? AND value NOTNULL "
      "ORDER BY id, disturbed > checkpoint DESC",
      fmt::join(protocol::kChecksumMembers, "', NULL, '$."));
  JsonMembers bookmarks;
  Cursor rows = db_.Cached(kSql).Query({state_id_});
  for (bool more = rows.Next(); more;) {
    const std::string id = rows.Text(0);
    std::string text = rows.Text(2);
    std::vector<std::string> tables;
    for (; more && rows.Text(0) == id; more = rows.Next()) {
      if (!rows.Text(1).empty()) tables.push_back(rows.Text(1));
    }
    if (passes(id, tables, text)) bookmarks.emplace_back(id, std::move(text));
  }
  return WithMember(state, "bookmarks", JoinObject(bookmarks));
}

}  // namespace target
