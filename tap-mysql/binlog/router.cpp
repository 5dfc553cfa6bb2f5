#include "tap-mysql/binlog/router.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"

namespace tap::binlog {
namespace {

constexpr std::string_view kChangedByXa = "an XA transaction may have changed it";

}  // namespace

Router::Router(std::deque<Feed>& feeds, TableSet tables, const std::set<const Table*>& veiled,
               NameCase name_case, const Position& start, Buffer& out, std::function<void()> sent)
    : feeds_(feeds),
      tables_(std::move(tables)),
      name_case_(name_case),
      out_(out),
      sent_(std::move(sent)),
      reader_(start, *this) {
  const auto watch = [this](const Table& table) -> Watch& {
    Watch& found = watches_[KeyOf(table.database, table.name)];
    found.table = &table;
    return found;
  };
  for (Feed& feed : feeds_) {
    const auto check = [&](const Table& table) {
      if (veiled.contains(&table)) orphans_[&feed] = table.database + "." + table.name;
    };
    const Table& own = *tables_.at({feed.plan().table->database, feed.plan().table->name});
    watch(own).feeds.push_back(&feed);
    check(own);
    for (const Cascade& cascade : CascadesInto(own, tables_)) {
      const Table& parent = *cascade.parent;
      watch(parent).heirs.push_back({&feed, cascade.edited});
      check(parent);
    }
  }
}

const TableKey& Router::KeyOf(const std::string& database, const std::string& table) {
  key_.first = database;
  key_.second = table;
  if (name_case_ == NameCase::kFolded) key_ = {singer::Lower(database), singer::Lower(table)};
  return key_;
}

Router::Watch* Router::Find(const TableMap& map) {
  const auto found = watches_.find(KeyOf(map.database, map.table));
  return found == watches_.end() ? nullptr : &found->second;
}

bool Router::Hears(const Feed& feed) const {
  return !feed.IsStale() && feed.bookmark().position.point < reader_.position().point;
}

void Router::MarkStale(Feed& feed, std::string_view why) {
  feed.MarkStale(why);
  any_stale_ = true;
}

void Router::Invalidate(Feed& feed, std::string_view why) {
  if (Hears(feed)) MarkStale(feed, why);
}

void Router::OnRows(const TableMap& map, std::uint64_t map_number, const Rows& rows,
                    Certainty certainty) {
  if (rows.change != RowChange::kInsert) {
    for (const auto& [feed, parent] : orphans_) {
      if (certainty == Certainty::kProvisional) provisional_.insert(feed);
      if (!Hears(*feed)) continue;
      MarkStale(*feed, fmt::format("a change may have cascaded to it, and the user cannot see the "
                                   "foreign keys of {0}. Grant SELECT on {0}",
                                   parent));
    }
  }
  const Watch* watch = Find(map);
  if (watch == nullptr) return;
  if (rows.change != RowChange::kInsert) PassDown(*watch, map, rows, certainty);
  for (Feed* feed : watch->feeds) {
    if (certainty == Certainty::kProvisional) {
      provisional_.insert(feed);
    } else if (Hears(*feed)) {
      if (!std::ranges::contains(written_, feed)) written_.push_back(feed);
      feed->Send(map, map_number, rows, out_);
      any_stale_ = any_stale_ || feed->IsStale();
      sent_();
    }
  }
}

void Router::PassDown(const Watch& watch, const TableMap& map, const Rows& rows,
                      Certainty certainty) {
  for (const Heir& heir : watch.heirs) {
    if (certainty == Certainty::kProvisional) {
      provisional_.insert(heir.feed);
    } else if (Hears(*heir.feed) && MayCascade(watch, heir, map, rows)) {
      MarkStale(*heir.feed,
                fmt::format("foreign keys may have passed a change of {} down to it", map.table));
    }
  }
}

bool Router::MayCascade(const Watch& watch, const Heir& heir, const TableMap& map,
                        const Rows& rows) {
  if (rows.change == RowChange::kDelete) return heir.edited == nullptr;
  // A system-versioned table logs a delete as an update.
  if (watch.table->system_versioned || watch.table->columns.empty()) return true;
  return heir.edited != nullptr && MayEdit(watch, *heir.edited, map, rows);
}

bool Router::MayEdit(const Watch& watch, const Column& column, const TableMap& map,
                     const Rows& rows) {
  if (rows.change != RowChange::kUpdate || !Describes(map, *watch.table)) return true;
  const std::size_t place = watch.table->PlaceOf(column);
  if (!BitAt(rows.after_columns, place)) return false;
  for (ByteReader images(rows.images); !images.empty();) {
    CutImage(map, rows.before_columns, images, before_);
    CutImage(map, rows.after_columns, images, after_);
    if (before_[place] != after_[place]) return true;
  }
  return false;
}

void Router::OnStatement(const Statement& statement) {
  using enum Statement::Kind;
  if (statement.kind == kWrite) OnGap("a change was logged as a statement (binlog_format)");
  if (statement.kind == kDefinition || statement.kind == kPossibleCreation) OnDefinition(statement);
  if (statement.kind == kXaCommit || statement.kind == kXaRollback) OnXaOutcome(statement);
}

void Router::OnDefinition(const Statement& statement) {
  definitions_.append_range(statement.tables);
  if (statement.kind != Statement::Kind::kDefinition) return;
  for (const auto& [key, watch] : watches_) {
    const auto names_it = [&key = key](const TableName& name) {
      return name.MayBe(key.first, key.second);
    };
    if (std::ranges::none_of(statement.tables, names_it)) continue;
    for (Feed* feed : watch.feeds) Invalidate(*feed, "it was altered, truncated or replaced");
    // The parent's earlier rows and foreign keys were judged by today's definition.
    for (const Heir& heir : watch.heirs) {
      Invalidate(*heir.feed,
                 fmt::format("{}, from which changes cascade, was altered", key.second));
    }
  }
}

void Router::OnXaOutcome(const Statement& statement) {
  const auto prepared = prepared_.extract(statement.xid);
  if (statement.kind != Statement::Kind::kXaCommit) return;
  if (!prepared) return OnGap(kChangedByXa);  // Its rows lie before the start.
  for (Feed* feed : prepared.mapped()) Invalidate(*feed, kChangedByXa);
}

void Router::OnGap(std::string_view why) {
  for (Feed& feed : feeds_) Invalidate(feed, why);
}

void Router::OnRollback() {
  for (Feed* feed : written_) Invalidate(*feed, "the log holds changes that were rolled back");
}

void Router::OnTransactionEnd(const std::string& prepared_xid) {
  written_.clear();
  if (!prepared_xid.empty()) prepared_[prepared_xid] = std::exchange(provisional_, {});
  for (Feed* feed : provisional_) Invalidate(*feed, kChangedByXa);
  provisional_.clear();
}

}  // namespace tap::binlog
