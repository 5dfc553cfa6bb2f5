#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tap-mysql/binlog/cascades.h"
#include "tap-mysql/binlog/decode/log_reader.h"
#include "tap-mysql/binlog/feed.h"

namespace tap::binlog {

// Whether the server ignores the letter case of tables' names.
enum class NameCase { kExact, kFolded };

// Takes each thing that the log says to the feeds that it concerns: rows to be sent, and all that
// makes a feed stale. A feed hears only of what lies after its bookmark.
class Router : public LogListener {
 public:
  // `tables` are the feeds' and their ancestors. `sent` is called after rows are appended to `out`.
  // The references must outlive it.
  Router(std::deque<Feed>& feeds, TableSet tables, const std::set<const Table*>& veiled,
         NameCase name_case, const Position& start, Buffer& out, std::function<void()> sent);

  [[nodiscard]] LogReader& reader() { return reader_; }

  [[nodiscard]] bool AnyIsStale() const { return any_stale_; }
  void MarkStale(Feed& feed, std::string_view why);

  // Tables that were made, changed or removed since the last call.
  [[nodiscard]] std::vector<TableName> TakeDefinitions() { return std::exchange(definitions_, {}); }

  void OnRows(const TableMap& map, std::uint64_t map_number, const Rows& rows,
              Certainty certainty) override;
  void OnStatement(const Statement& statement) override;
  void OnGap(std::string_view why) override;
  void OnRollback() override;
  void OnTransactionEnd(const std::string& prepared_xid) override;

 private:
  struct Heir {
    Feed* feed = nullptr;
    const Column* edited = nullptr;  // As in Cascade.
  };
  struct Watch {
    const Table* table = nullptr;
    std::vector<Feed*> feeds;  // A catalog may make several streams of one table.
    std::vector<Heir> heirs;
  };

  [[nodiscard]] Watch* Find(const TableMap& map);
  [[nodiscard]] const TableKey& KeyOf(const std::string& database, const std::string& table);
  [[nodiscard]] bool Hears(const Feed& feed) const;
  void Invalidate(Feed& feed, std::string_view why);
  void PassDown(const Watch& watch, const TableMap& map, const Rows& rows, Certainty certainty);
  [[nodiscard]] bool MayCascade(const Watch& watch, const Heir& heir, const TableMap& map,
                                const Rows& rows);
  [[nodiscard]] bool MayEdit(const Watch& watch, const Column& column, const TableMap& map,
                             const Rows& rows);
  void OnDefinition(const Statement& statement);
  void OnXaOutcome(const Statement& statement);

  std::deque<Feed>& feeds_;
  TableSet tables_;
  NameCase name_case_;
  Buffer& out_;
  std::function<void()> sent_;
  LogReader reader_;

  std::map<TableKey, Watch> watches_;
  // Feeds whose table or ancestor may have hidden foreign keys, and its name.
  std::map<Feed*, std::string> orphans_;
  TableKey key_;
  Image before_;
  Image after_;

  std::vector<Feed*> written_;   // By the open transaction.
  std::set<Feed*> provisional_;  // By the open XA transaction.
  std::map<std::string, std::set<Feed*>> prepared_;
  std::vector<TableName> definitions_;
  bool any_stale_ = false;
};

}  // namespace tap::binlog
