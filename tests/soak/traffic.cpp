#include "tests/soak/traffic.h"

#include <fmt/core.h>

#include <array>
#include <thread>
#include <utility>

#include "common/text.h"

namespace singer::test {
namespace {

constexpr int kWriters = 10;
constexpr int kIdsPerWriter = 10'000'000;
constexpr int kRestoredRows = 21'000;
constexpr int kLookbackMilliseconds = 2000;

enum class Edits { kInserts, kUpdatesToo, kDeletesToo };

struct BusyTable {
  const char* name;
  const char* columns;  // Beside `v`.
  const char* settings;
  Edits edits;
};

constexpr const char* kStamped =
    "id INT PRIMARY KEY, u TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6)";
constexpr const char* kStampedInSeconds =
    "id INT PRIMARY KEY, u TIMESTAMP DEFAULT NOW() ON UPDATE NOW()";

// A key list would heal a missed insert and so hide it. Most tables therefore have no deletes.
constexpr std::array<BusyTable, 10> kTables = {{
    {"seconds", kStampedInSeconds, R"("replication_key": "u")", Edits::kUpdatesToo},
    {"microseconds", kStamped, R"("replication_key": "u")", Edits::kUpdatesToo},
    {"local_time", "id INT PRIMARY KEY, u DATETIME DEFAULT NOW() ON UPDATE NOW()",
     R"("replication_key": "u")", Edits::kUpdatesToo},
    {"serial", "id INT, u BIGINT AUTO_INCREMENT PRIMARY KEY", R"("replication_key": "u")",
     Edits::kInserts},
    {"keyless", "id INT, u TIMESTAMP DEFAULT NOW()", R"("replication_key": "u")", Edits::kInserts},
    {"changed_boundary", kStampedInSeconds, R"("replication_key": "u", "boundary": "changed")",
     Edits::kUpdatesToo},
    {"run_start", kStamped, R"("replication_key": "u", "bookmark": "run_start")",
     Edits::kUpdatesToo},
    {"two_columns",
     "id INT PRIMARY KEY, made TIMESTAMP DEFAULT NOW(), u TIMESTAMP NULL ON UPDATE NOW(), KEY "
     "(made)",
     R"("replication_key": ["u", "made"])", Edits::kUpdatesToo},
    {"deletes", kStamped, R"("replication_key": "u", "detect_deletes": true)", Edits::kDeletesToo},
    {"deletes_by_text", "id VARCHAR(12) PRIMARY KEY, u TIMESTAMP DEFAULT NOW() ON UPDATE NOW()",
     R"("replication_key": "u", "detect_deletes": true)", Edits::kDeletesToo},
}};

void Pause(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

}  // namespace

Traffic::Traffic(Sandbox& sandbox, std::uint64_t seed, Stamps stamps) : stamps_(stamps) {
  for (const BusyTable& table : kTables) {
    const bool indexed = (&table - kTables.data()) % 3 != 0;  // The others are swept.
    sandbox.source().Execute(fmt::format("CREATE TABLE {} ({}, v INT{})", table.name, table.columns,
                                         indexed ? ", KEY (u)" : ""));
  }
  // These have no settings of their own.
  sandbox.source().Execute(fmt::format(
      "CREATE TABLE altered ({}, v INT); CREATE TABLE replaced (id INT, v INT)", kStamped));
  if (stamps == Stamps::kUnreliable) {
    sandbox.source().Execute(fmt::format(
        "CREATE TABLE restored ({}, v INT); INSERT INTO restored (id, v) SELECT n, 0 FROM {};"
        "CREATE TABLE backup LIKE restored",
        kStamped, Numbers(1, kRestoredRows)));
  }
  Dice dice(seed);
  for (int i = 0; i < kWriters; ++i) {
    writers_.push_back({sandbox.Connect(), Dice(dice.Bits()), i * kIdsPerWriter});
    writers_.back().sql.Execute(
        "SET time_zone = '-07:00'; SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  }
}

std::string Traffic::TableSettings() {
  std::vector<std::string> members;
  members.reserve(kTables.size());
  for (const BusyTable& table : kTables) {
    members.push_back(
        fmt::format(R"("{}": {{"replication_method": "INCREMENTAL", "lookback": "{} ms", {}}})",
                    table.name, kLookbackMilliseconds, table.settings));
  }
  return "{" + Join(members, ", ") + "}";
}

void Traffic::RunFor(std::chrono::seconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  for (Writer& writer : writers_) {
    auto step = &writer == &writers_.front() ? &Traffic::EditOrAlter : &Traffic::Transact;
    if (&writer == &writers_.back() && stamps_ == Stamps::kUnreliable) {
      step = &Traffic::EditOrRestore;
    }
    running_.push_back(std::async(std::launch::async, [this, &writer, step, end] {
      while (std::chrono::steady_clock::now() < end) (this->*step)(writer);
    }));
  }
}

bool Traffic::Busy() {
  std::erase_if(running_, [](std::future<void>& writer) {
    if (writer.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    writer.get();
    return true;
  });
  return !running_.empty();
}

std::string Traffic::Summary() const {
  return fmt::format(
      "{} commits ({} open for longer than the look-back), {} rollbacks, {} ALTERs, {} restores",
      commits_.load(), long_commits_.load(), rollbacks_.load(), alters_.load(), restores_.load());
}

std::string Traffic::Edit(Writer& writer) const {
  Dice& dice = writer.dice;
  // An id decides its table, so that an id used before names a row that probably exists.
  const bool is_new = writer.rows == 0 || dice.OneIn(2);
  const int id = writer.first_id + (is_new ? writer.rows++ : dice.Between(0, writer.rows - 1));
  const BusyTable& table = kTables[id % kTables.size()];
  if (is_new || table.edits == Edits::kInserts) {
    return fmt::format("INSERT INTO {} (id, v) VALUES ({}, 0)", table.name, id);
  }
  if (table.edits == Edits::kDeletesToo && dice.OneIn(2)) {
    return fmt::format("DELETE FROM {} WHERE id = '{}'", table.name, id);
  }
  const std::string stamp =
      stamps_ == Stamps::kReliable ? "" : dice.Pick({"", ", u = u", ", u = u - INTERVAL 1 DAY"});
  return fmt::format("UPDATE {} SET v = v + 1{} WHERE id = '{}'", table.name, stamp, id);
}

void Traffic::Transact(Writer& writer) {
  Dice& dice = writer.dice;
  const int open_for = dice.Between(0, dice.OneIn(150) ? 3 * kLookbackMilliseconds : 10);
  writer.sql.Execute("BEGIN");
  for (int i = dice.Between(1, open_for > kLookbackMilliseconds ? 20 : 3); i > 0; --i) {
    writer.sql.Execute(Edit(writer));
  }
  Pause(open_for);
  if (dice.OneIn(7)) {
    writer.sql.Execute("ROLLBACK");
    ++rollbacks_;
    return;
  }
  writer.sql.Execute("COMMIT");
  ++commits_;
  if (open_for > kLookbackMilliseconds) ++long_commits_;
}

// An ALTER waits for every open transaction on its table, so this writer has tables of its own.
void Traffic::EditOrAlter(Writer& writer) {
  Dice& dice = writer.dice;
  Pause(dice.Between(0, 20));
  const std::string table = dice.Pick({"altered", "replaced"});
  if (!dice.OneIn(40)) {
    const int id = dice.Between(1, 500);
    writer.sql.Execute(
        dice.Pick({fmt::format("INSERT IGNORE INTO {} (id, v) VALUES ({}, 0)", table, id),
                   fmt::format("UPDATE {} SET v = v + 1 WHERE id % 50 = {}", table, id % 50),
                   fmt::format("DELETE FROM {} WHERE id = {}", table, id)}));
    ++commits_;
    return;
  }
  // No name comes back, since a column that is dropped and added between two runs shows no change.
  const std::string fresh = fmt::format("c{}", ++alters_);
  std::string change;
  if (added_columns_.size() < 3) {
    change =
        fmt::format("ADD {} INT DEFAULT {}{}", fresh, alters_.load(), dice.Pick({"", " FIRST"}));
    added_columns_.push_back(fresh);
  } else if (dice.OneIn(2)) {
    change = fmt::format("CHANGE {} {} {}", std::exchange(added_columns_.front(), fresh), fresh,
                         dice.Pick({"VARCHAR(20)", "DECIMAL(12, 2)", "DOUBLE"}));
  } else {
    change = "DROP " + added_columns_.front();
    added_columns_.erase(added_columns_.begin());
  }
  writer.sql.Execute(fmt::format("ALTER TABLE altered {0}; ALTER TABLE replaced {0}", change));
}

// A restore takes rows back to values that earlier digests have seen.
void Traffic::EditOrRestore(Writer& writer) {
  Dice& dice = writer.dice;
  Pause(dice.Between(0, 20));
  const int id = dice.Between(1, kRestoredRows);
  if (!dice.OneIn(60)) {
    writer.sql.Execute(
        dice.Pick({fmt::format("UPDATE restored SET v = 1 - v, u = u WHERE id = {}", id % 200),
                   fmt::format("REPLACE INTO restored VALUES ({}, '2020-01-01', 0)", id),
                   fmt::format("DELETE FROM restored WHERE id = {}", id)}));
    ++commits_;
  } else if (restores_++ % 3 == 0) {
    writer.sql.Execute("REPLACE INTO backup SELECT * FROM restored");
  } else {
    writer.sql.Execute(dice.Pick(
        {"RENAME TABLE restored TO spare, backup TO restored, spare TO backup",
         "BEGIN; DELETE FROM restored; INSERT INTO restored SELECT * FROM backup; COMMIT"}));
  }
}

}  // namespace singer::test
