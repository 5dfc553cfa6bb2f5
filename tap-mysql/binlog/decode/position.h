#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tap::binlog {

// Transactions by their global ids: MySQL's sets of numbers for each server, or the last of each of
// MariaDB's domains.
class GtidSet {
 public:
  // From either server's text. Nothing if it is malformed.
  [[nodiscard]] static std::optional<GtidSet> Parse(std::string_view text);

  // `uuid` is sixteen bytes.
  void AddMysql(std::string_view uuid, std::uint64_t number);
  void AddMariadb(std::uint64_t domain, std::uint64_t server, std::uint64_t sequence);

  // REQUIRES: `earlier` is from the same log, and from no later point.
  void Merge(const GtidSet& earlier);

  [[nodiscard]] bool Contains(const GtidSet& other) const;
  [[nodiscard]] bool empty() const { return sources_.empty() && domains_.empty(); }

  [[nodiscard]] std::string Text() const;

  // For MySQL's dump command. Tagged ids are left out, so a dump starts no later than they.
  [[nodiscard]] std::string Encoded() const;

 private:
  using Runs = std::map<std::uint64_t, std::uint64_t>;  // First to last. No two touch.
  struct Last {
    std::uint64_t server = 0;
    std::uint64_t sequence = 0;
  };

  [[nodiscard]] bool ParseMysql(const std::string& entry);
  [[nodiscard]] bool ParseMariadb(const std::string& entry);
  void AddRun(std::string_view source, std::uint64_t first, std::uint64_t last);

  std::map<std::string, Runs, std::less<>> sources_;  // By the UUID's bytes and then the tag.
  std::map<std::uint64_t, Last> domains_;
};

// A place in one server's log.
struct LogPoint {
  std::string file;
  std::uint64_t offset = 0;

  // The number that ends a file's name grows longer after 999999.
  std::strong_ordering operator<=>(const LogPoint& other) const {
    if (file.size() != other.file.size()) return file.size() <=> other.file.size();
    const int order = file.compare(other.file);
    return order != 0 ? order <=> 0 : offset <=> other.offset;
  }
  bool operator==(const LogPoint&) const = default;

  [[nodiscard]] std::string Text() const { return file + ":" + std::to_string(offset); }
};

// A point, with what it takes to tell whether it still means the same.
struct Position {
  LogPoint point;
  std::string server;           // Empty in another tap's bookmark.
  std::int64_t file_begun = 0;  // Seconds since 1970. Tells a file from a later one of its name.
  GtidSet gtids;                // None of them lies after the point.
};

}  // namespace tap::binlog
