// Syncs run back to back under traffic, and many are killed. After each round the source falls
// quiet, one more sync runs, and the copy must equal the source.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/soak/method.h"
#include "tests/soak/traffic.h"

namespace singer::test {
namespace {

using Clock = std::chrono::steady_clock;

class Soak : public MethodTest {
 protected:
  void Configure(int round) {
    const std::array variations = {R"("snapshot": "table")",
                                   FollowsTheLog() ? R"("workers": 2)" : R"("snapshot": "run")",
                                   R"("workers": 3)"};
    std::string method = R"("key": "u", "tables": )" + Traffic::TableSettings();
    if (FollowsTheLog()) method = R"("replication_method": "LOG_BASED")";
    if (Compares()) method = round % 2 == 0 ? R"("hash_on": "tap")" : R"("hash_on": "server")";
    sandbox_.ConfigureTap(fmt::format("{{{}, {}}}", variations[round % variations.size()], method));
  }

  // The next sync is then a first load in mid-traffic.
  void DeleteTheCopy() {
    for (const char* name : {"copy.db", "copy.db-wal", "copy.db-shm"}) {
      std::filesystem::remove(sandbox_.folder() / name);
    }
  }

  enum class Fate { kFinishes, kIsKilled };

  void Sync(Fate fate) {
    const std::string state = sandbox_.State();
    const auto start = Clock::now();
    Process tap(Sandbox::Tap({"--state", "-"}), sandbox_.Inside(state, Output::kPiped));
    Process target(Sandbox::Target(), sandbox_.Inside(), tap);
    if (fate == Fate::kIsKilled) {
      std::this_thread::sleep_for(last_duration_ * dice_.Between(0, 100) / 100);
      const int victims = dice_.Between(1, 3);
      if (victims != 1) tap.Signal(SIGKILL);
      if (victims != 2) target.Signal(SIGKILL);
    }
    const SyncOutcome outcome = {tap.Wait(), target.Wait()};
    ++syncs_;
    if (outcome.tap.code == 128 + SIGKILL || outcome.target.code == 128 + SIGKILL) {
      ++kills_;
      return;
    }
    last_duration_ = Clock::now() - start;
    EXPECT_TRUE(outcome.Succeeded()) << outcome;
  }

  Dice dice_ = Dice(NumberFrom("SOAK_SEED", 1));
  Clock::duration last_duration_ = std::chrono::milliseconds(100);
  int syncs_ = 0;
  int kills_ = 0;
};

TEST_P(Soak, LosesNothing) {
  const int commits = NumberFrom("SOAK_COMMITS", 500);
  const int kills = NumberFrom("SOAK_KILLS", 5);
  const auto deadline = Clock::now() + std::chrono::seconds(NumberFrom("SOAK_SECONDS", 200));
  Traffic traffic(sandbox_, dice_.Bits(),
                  Compares() ? Traffic::Stamps::kUnreliable : Traffic::Stamps::kReliable);

  for (int round = 0; traffic.commits() < commits || kills_ < kills; ++round) {
    ASSERT_TRUE(Clock::now() < deadline) << "SOAK_SECONDS ran out.";
    Configure(round);
    if (round % 4 == 3) DeleteTheCopy();
    traffic.RunFor(std::chrono::seconds(round == 0 ? 5 : 15));
    while (traffic.Busy() && !HasFailure()) {
      Sync(dice_.OneIn(3) ? Fate::kFinishes : Fate::kIsKilled);
    }
    Sync(Fate::kFinishes);

    fmt::print("{}, {} syncs, {} killed\n", traffic.Summary(), syncs_, kills_);
    std::fflush(stdout);
    ASSERT_FALSE(HasFailure());
    const std::string differences = sandbox_.Differences();
    ASSERT_TRUE(differences.empty()) << differences;
  }
  EXPECT_EQ(sandbox_.Copy().Text("PRAGMA integrity_check"), "ok");
}

INSTANTIATE_TEST_SUITE_P(, Soak, MethodTest::Methods(), MethodTest::Name);

}  // namespace
}  // namespace singer::test
