#include "tap-mysql/mysql/binlog_dump.h"

#include <random>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/handle.h"

namespace tap {
namespace {

// Both servers end a dump for the id 0 at the end of the log. A dump for another id evicts an
// earlier one for the same, so it is drawn from two billion.
std::uint32_t ReaderId(AtLogEnd at_end) {
  return at_end == AtLogEnd::kStop ? 0 : std::random_device()() | 1U << 31;
}

}  // namespace

#ifdef MARIADB_PACKAGE_VERSION_ID

// Connector/C's own calls give up on some of MySQL's events, and cannot start at its GTIDs.
class BinlogDump::Stream {
 public:
  Stream(Handle& handle, const DumpStart& start, std::uint32_t reader) : handle_(handle) {
    constexpr int kDumpFromFile = 18;
    constexpr int kDumpFromGtids = 30;
    std::string body;
    const auto put = [&body](std::uint64_t number, int bytes) {
      for (int i = 0; i < bytes; ++i) body += static_cast<char>(number >> (8 * i));
    };
    if (start.gtids.empty()) put(start.offset, 4);
    put(0, 2);  // Flags.
    put(reader, 4);
    if (!start.gtids.empty()) {
      put(0, 4);  // The length of the file's name.
      put(start.offset, 8);
      put(start.gtids.size(), 4);
    }
    body += start.file + start.gtids;
    const auto command =
        static_cast<enum_server_command>(start.gtids.empty() ? kDumpFromFile : kDumpFromGtids);
    MYSQL* mysql = handle.get();
    if (mysql->methods->db_command(mysql, command, body.data(), body.size(), 1, nullptr) != 0) {
      throw handle.LastError();
    }
  }

  // With its status byte. Empty at the end.
  std::string_view NextPacket() {
    const unsigned long size = mysql_net_read_packet(handle_.get());
    if (size == packet_error) throw handle_.LastError();
    const std::string_view packet(reinterpret_cast<const char*>(handle_.get()->net.read_pos), size);
    return packet.starts_with('\xFE') ? std::string_view() : packet;
  }

 private:
  Handle& handle_;
};

#else

class BinlogDump::Stream {
 public:
  Stream(Handle& handle, DumpStart start, std::uint32_t reader)
      : handle_(handle), start_(std::move(start)) {
    dump_.file_name = start_.file.c_str();
    dump_.file_name_length = start_.file.size();
    dump_.start_position = start_.offset;
    dump_.server_id = reader;
    if (!start_.gtids.empty()) {
      dump_.flags = MYSQL_RPL_GTID;
      dump_.gtid_set_arg = start_.gtids.data();
      dump_.gtid_set_encoded_size = start_.gtids.size();
    }
    if (mysql_binlog_open(handle.get(), &dump_) != 0) throw handle.LastError();
  }

  // With its status byte. Empty at the end.
  std::string_view NextPacket() {
    if (mysql_binlog_fetch(handle_.get(), &dump_) != 0) throw handle_.LastError();
    return {reinterpret_cast<const char*>(dump_.buffer), dump_.size};
  }

 private:
  Handle& handle_;
  DumpStart start_;
  MYSQL_RPL dump_{};
};

#endif

BinlogDump::BinlogDump(Connection& connection, const DumpStart& start, AtLogEnd at_end) {
  // With NONE the events still carry the checksums of their file. The period is in nanoseconds.
  std::string setup =
      "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', "
      "@master_heartbeat_period = 100000000, @source_heartbeat_period = 100000000, "
      "@mariadb_slave_capability = 4";
  DumpStart asked = start;
  if (connection.is_mariadb() && start.file.empty()) {
    setup += ", @slave_connect_state = " + QuoteText(start.gtids);
    asked.gtids.clear();
  }
  connection.Query(setup);
  stream_ = std::make_unique<Stream>(connection.handle(), asked, ReaderId(at_end));
}

BinlogDump::~BinlogDump() = default;

std::optional<std::string_view> BinlogDump::Next() {
  const std::string_view packet = stream_->NextPacket();
  return packet.empty() ? std::nullopt : std::optional(packet.substr(1));
}

}  // namespace tap
