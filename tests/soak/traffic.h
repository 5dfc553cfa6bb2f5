#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <string>
#include <vector>

#include "tests/soak/dice.h"
#include "tests/support/sandbox.h"

namespace singer::test {

// Writers that keep a table of each replication mode busy, with rollbacks, ALTERs, and
// transactions that stay open for longer than the tap's look-back.
class Traffic {
 public:
  // With kUnreliable, edits may keep or lower their stamps, and one more table, which is large
  // enough for its load to pause, is restored from backups.
  enum class Stamps { kReliable, kUnreliable };

  // Creates the tables.
  Traffic(Sandbox& sandbox, std::uint64_t seed, Stamps stamps);

  // The tap's `tables` setting, as JSON.
  [[nodiscard]] static std::string TableSettings();

  void RunFor(std::chrono::seconds duration);
  // Whether any writer is still at work. Throws what a writer threw.
  [[nodiscard]] bool Busy();

  [[nodiscard]] int commits() const { return commits_; }
  [[nodiscard]] std::string Summary() const;

 private:
  struct Writer {
    Sql sql;
    Dice dice;
    int first_id;  // Each writer has rows of its own, so none waits for another's lock.
    int rows = 0;
  };

  std::string Edit(Writer& writer) const;
  void Transact(Writer& writer);
  void EditOrAlter(Writer& writer);
  void EditOrRestore(Writer& writer);

  Stamps stamps_;
  std::vector<Writer> writers_;
  std::vector<std::string> added_columns_;
  std::atomic<int> commits_ = 0;
  std::atomic<int> long_commits_ = 0;
  std::atomic<int> rollbacks_ = 0;
  std::atomic<int> alters_ = 0;
  std::atomic<int> restores_ = 0;
  std::vector<std::future<void>> running_;  // Last, so that it is waited for first.
};

}  // namespace singer::test
