// The short cuts that the target takes when many rows come.

#include <csignal>
#include <filesystem>
#include <random>
#include <set>

#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetBulk = TargetTest;

const std::string kIndexed = "'indexes':[{'name':'by_v','columns':['v']}]";
const std::string kIndexes = "SELECT name FROM pragma_index_list('t') ORDER BY 1";

TEST_F(TargetBulk, EveryRowKeepsItsIdWhateverTheGapsAndTheOrder) {
  std::mt19937 random(3);
  std::set<int> sent;
  for (const int first : {-150, 1000, 1100, 5000, 2, 6000}) {
    std::string records;
    for (int i = 0, id = first; i < 400; ++i) {
      records += Rows({id}, std::to_string(id));
      sent.insert(id);
      id += random() % 20 != 0 ? 1 : first == 6000 ? -50 : 7;
    }
    Load(Schema("t", kIdAndV) + records);
    EXPECT_EQ(Query("SELECT count(*), total(id != v + 0) FROM t"),
              std::to_string(sent.size()) + "|0");
  }
}

TEST_F(TargetBulk, IndexesThatABulkUpdateDropsAreBackAtEachCommit) {
  Sync(kIdAndV, "'id'", kIndexed, Rows(Range(1, 12'000)));
  Execute("CREATE INDEX mine ON t (v, id)");
  const std::string version = Query("PRAGMA schema_version");
  Process target(Target(), kLive);
  target.Write(RunState("open") + Hinted(kIdAndV, "'id'", kIndexed));
  for (const auto& [v, state] :
       {std::pair("b", Listed("'runs':[1,5]")), std::pair("c", Report("partial", 2))}) {
    const std::string printed = target.Out();
    target.Write(Rows(Range(1, 12'000), v) + state);
    ASSERT_TRUE(Eventually([&] { return target.Out() != printed; }));
    EXPECT_EQ(Query(kIndexes), "mine t.by_v");
    EXPECT_EQ(Query("SELECT DISTINCT v FROM t INDEXED BY \"t.by_v\""), v);
  }
  target.Write(Rows(Range(1, 12'000), "d"));
  target.CloseInput();
  EXPECT_THAT(target.Wait(), Fails(1, "input ended"));
  EXPECT_EQ(Query(kIndexes), "mine t.by_v");
  EXPECT_EQ(Query("PRAGMA integrity_check"), "ok");
  EXPECT_NE(Query("PRAGMA schema_version"), version) << "The index was never dropped.";
}

TEST_F(TargetBulk, IndexesStayForTheUsersTriggers) {
  Sync(kIdAndV, "'id'", kIndexed, Rows(Range(1, 12'000)));
  Execute(
      "CREATE TRIGGER watch AFTER UPDATE ON t BEGIN "
      "SELECT id FROM t INDEXED BY \"t.by_v\" WHERE v = 'none'; END");
  EXPECT_THAT(Sync(kIdAndV, "'id'", kIndexed, Rows(Range(1, 12'000), "b")), Succeeds());
  EXPECT_EQ(Query("SELECT DISTINCT v FROM t"), "b");
}

TEST_F(TargetBulk, ATriggerMadeDuringTheRunSeesEachRowsId) {
  Process target(Target(), kLive);
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("{'at':1}"));
  ASSERT_TRUE(Prints(target, "at"));
  Execute(
      "CREATE TRIGGER pass_over BEFORE INSERT ON t WHEN new.v = '4' OR new.id = 6 BEGIN SELECT "
      "RAISE(IGNORE); END");
  std::string records;
  for (const int id : Range(2, 399)) records += Rows({id}, std::to_string(id));
  target.Write(records);
  target.CloseInput();
  EXPECT_THAT(target.Wait(), Succeeds());
  EXPECT_EQ(Query("SELECT count(*), total(id != v + 0) FROM t WHERE id > 1"), "397|0");
}

TEST_F(TargetBulk, NoInputLeavesAnotherProgramsFileAsItIs) {
  Execute("CREATE TABLE mine (a)");
  EXPECT_THAT(RunShell("sleep 0.5 | target-sqlite -d " + file_), Succeeds());
  EXPECT_EQ(Query("PRAGMA journal_mode"), "delete");
}

class TargetNewFile : public TargetTest {
 protected:
  // Commits 100 rows of a load, and leaves the run open.
  void Begin(Process& target, const std::string& hints = "") {
    target.Write(RunState("open", hints) + Hinted(kIdAndV, "'id'", kWholeTable) +
                 Rows(Range(1, 100)) + Report("partial", 1, "'load':1"));
    ASSERT_TRUE(Prints(target, "partial"));
  }

  [[nodiscard]] bool IsPrivate() const { return !std::filesystem::exists(file_ + "-wal"); }
};

TEST_F(TargetNewFile, IsSharedOnceAnotherProgramOpensIt) {
  Process target(Target(), kLive);
  Begin(target);
  EXPECT_TRUE(IsPrivate());
  Sqlite reader(file_);
  EXPECT_EQ(reader.Text("BEGIN; SELECT count(*) FROM t"), "100");
  target.Write(Rows({101}) + Report("done", 2));
  ASSERT_TRUE(Prints(target, "done"));
  EXPECT_EQ(Query("SELECT count(*) FROM t"), "101");
}

TEST_F(TargetNewFile, IsSharedWhenTheRunEnds) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1}));
  EXPECT_FALSE(std::filesystem::exists(file_ + "-journal"));
  EXPECT_EQ(Query("PRAGMA journal_mode"), "wal");
}

TEST_F(TargetNewFile, IsNeverPrivateUnderFollow) {
  Process target(Target(), kLive);
  Begin(target, "'follows':true");
  EXPECT_FALSE(IsPrivate());
}

TEST_F(TargetNewFile, HoldsWhatItsStateCoversAfterAKill) {
  Process target(Target(), kLive);
  Begin(target);
  target.Write(Rows(Range(50, 8000), std::string(3000, 'x')));
  ASSERT_TRUE(Eventually([&] { return std::filesystem::file_size(file_) > 4 << 20; }));
  target.Signal(SIGKILL);
  target.Wait();
  EXPECT_THAT(PrintState(), HasSubstr("\"load\":1"));
  EXPECT_EQ(Query("SELECT count(*), max(v) FROM t"), "100|a");
  EXPECT_EQ(Query("PRAGMA integrity_check"), "ok");
}

}  // namespace
}  // namespace singer::test
