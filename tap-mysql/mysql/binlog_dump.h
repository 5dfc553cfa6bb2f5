#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tap-mysql/mysql/connection.h"

namespace tap {

// What a dump does at the end of the log. One that waits gets ten heartbeat events a second.
enum class AtLogEnd { kStop, kWait };

struct DumpStart {
  std::string file;  // Empty to start with the first transaction that `gtids` lacks.
  std::uint32_t offset = 4;
  std::string gtids = {};  // Text for MariaDB, the protocol's bytes for MySQL.
};

// The server cannot send its log from the place that was asked for.
inline constexpr unsigned kLogUnreadable = 1236;

// The raw events of the binlog. The connection serves nothing else afterwards, and must outlive the
// dump. Every call throws ServerError.
class BinlogDump {
 public:
  BinlogDump(Connection& connection, const DumpStart& start, AtLogEnd at_end);
  ~BinlogDump();

  // Valid until the next call. Nothing at the end, which KILL QUERY also brings about.
  [[nodiscard]] std::optional<std::string_view> Next();

 private:
  class Stream;

  std::unique_ptr<Stream> stream_;
};

}  // namespace tap
