#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetState = TargetTest;
using TargetHistory = TargetTest;
using TargetVerify = TargetTest;

TEST_F(TargetState, AStateThatIsAheadOfTheFileIsRefused) {
  const auto from = [&](const std::string& hints) {
    return Feed(RunState("open") + Hinted(kIdAndV, "'id'", hints) + RunState("complete"));
  };
  EXPECT_THAT(from("'continues_from':1"), Fails(1, "ahead"));
  Load(WholeRun(Hinted(kIdAndV, "'id'", "") + Report("done", 10)));
  Load(WholeRun(Hinted(kIdAndV, "'id'", "") + Report("partial", 20, "'load':15")));
  EXPECT_THAT(from("'continues_from':9"), Succeeds());
  EXPECT_THAT(from("'continues_from':11"), Fails(1, "ahead"));
  EXPECT_THAT(from("'continues_from':20,'load':15"), Succeeds());
  EXPECT_THAT(from("'continues_from':21,'load':15"), Fails(1, "ahead"));
  EXPECT_THAT(from("'continues_from':20,'load':14"), Fails(1, "ahead"));
  Execute("DROP TABLE t");
  EXPECT_THAT(from("'continues_from':10"), Fails(1, "ahead"));
}

TEST_F(TargetState, AStateOfOtherSettingsOrOfALostColumnIsRefused) {
  Sync(kIdAndV, "'id'", "'plan':'all'", Rows({1, 2}));
  Sync(kIdAndV, "'id'", "'plan':'some','types':{'v':'text'}," + kWholeTable, Rows({2}));
  EXPECT_THAT(Sync(kIdAndV, "'id'", "'plan':'all','continues_from':1", ""), Fails(1, "ahead"));
  EXPECT_THAT(PrintState(), HasSubstr(R"("checkpoint":2)"));
  Execute("ALTER TABLE t DROP COLUMN v");
  EXPECT_THAT(PrintState(), Not(HasSubstr("bookmarks\":{\"t")));
  EXPECT_THAT(Sync(kIdAndV, "'id'", "'plan':'some','continues_from':2", ""), Fails(1, "ahead"));
}

TEST_F(TargetState, ARefusedReadKeepsItsBookmarkAndHoldsBackNoOther) {
  Execute("CREATE TABLE t (mine)");
  const Outcome run = Feed(
      State("{'bookmarks':{'t':{'n':1}},'x-sync':{'run':'open'}}") +
      Hinted(kIdAndV, "'id'", "", "a") + Record("a", "'id':1") + Hinted(kIdAndV, "'id'", "") +
      Rows({1}) + Report("done", 2) + Hinted(kIdAndV, "'id'", "", "z") + Record("z", "'id':2") +
      Report("done", 2, "", "z") +
      State(
          "{'bookmarks':{'t':{'checkpoint':2},'z':{'checkpoint':2}},'x-sync':{'run':'complete'}}"));
  EXPECT_THAT(run, Fails(1, "Not loaded: t."));
  EXPECT_THAT(run.out, HasSubstr(R"({"t":{"n":1},"z":{"checkpoint":2}})"));
  EXPECT_EQ(Query("SELECT a.id, z.id, (SELECT count(*) FROM t) FROM a, z"), "1|2|0");
  EXPECT_EQ(Query("SELECT outcome FROM _singer_table_runs WHERE stream = 't'"), "failed");
}

TEST_F(TargetState, ARollbackDropsTheRowsOfAllOpenReads) {
  const std::string schemas = Hinted(kIdAndV, "'id'", "") + Hinted(kIdAndV, "'id'", "", "u");
  Load(WholeRun(schemas + Rows({1}) + Report("partial", 1) + Rows({2}) + Record("u", "'id':2") +
                RunState("open", "'rollback':true") + schemas + Rows({3})));
  EXPECT_EQ(Query("SELECT id FROM t UNION ALL SELECT id FROM u"), "1 3");
}

TEST_F(TargetState, PrintStateKeepsEarlierBookmarksAndLeavesOutDroppedTables) {
  Load(WholeRun(Hinted(kIdAndV, "'id'", "", "u") + Report("done", 1, "'n':0.10", "u")));
  Sync(kIdAndV, "'id'", "", "");
  EXPECT_THAT(PrintState(), HasSubstr(R"({"t":{"checkpoint":1},"u":{"checkpoint":1,"n":0.10}})"));
  EXPECT_EQ(PrintState({"--state-id", "other"}), "{}\n");
  Execute("DROP TABLE t");
  EXPECT_THAT(PrintState(), HasSubstr(R"("bookmarks":{"u":)"));

  Load(Schema("p", kIdAndV) + State("{'bookmarks':{'p':{'n':1}}}"), {"--state-id", "other"});
  Execute("DROP TABLE p");
  EXPECT_EQ(PrintState({"--state-id", "other"}), Line("{'bookmarks':{}}"));
}

TEST_F(TargetState, ATapThatFailsAtOnceChangesNoState) {
  Sync(kIdAndV, "'id'", "", Rows({1}));
  const std::string state = PrintState();
  for (const std::string& input : {std::string(), RunState("open"), RunState("failed")}) {
    const Outcome run = Feed(input);
    EXPECT_THAT(run, Fails(1, "failed"));
    EXPECT_EQ(run.out, "");
    EXPECT_EQ(PrintState(), state);
  }
}

TEST_F(TargetState, AFailedReadIsDroppedAndTheOthersStay) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2}));
  const Outcome run =
      Feed(RunState("open") + Hinted(kIdAndV, "'id'", kWholeTable, "u") + Record("u", "'id':1") +
           Hinted(kIdAndV + " n:integer", "'id'", kWholeTable) + Rows({1, 3}, "b") +
           RunState("open",
                    "'reads':[{'id':'u','outcome':'done'},"
                    "{'id':'t','outcome':'failed','error':'cut off'}]") +
           RunState("failed"));
  EXPECT_EQ(run.code, 1);
  EXPECT_EQ(Query("SELECT * FROM t"), "1|a 2|a");
  EXPECT_EQ(Query("SELECT id FROM u"), "1");
  EXPECT_EQ(Query("SELECT stream, outcome, inserted, message FROM _singer_table_runs WHERE run = 2 "
                  "ORDER BY rowid"),
            "u|done|1|NULL t|failed|0|cut off");
}

TEST_F(TargetState, HeldStatesCommitTogetherOrNotAtAll) {
  const std::string held = RunState("open") + Hinted(kIdAndV, "'id'", "") + Rows({1}) +
                           RunState("open", "'hold':true,'reads':[{'id':'t','outcome':'done'}]");
  for (const std::string& end : {std::string(), RunState("failed", "'hold':true")}) {
    const Outcome run = Feed(held + end);
    EXPECT_EQ(run.code, 1);
    EXPECT_EQ(run.out, "");
    EXPECT_EQ(Query("SELECT name FROM sqlite_master WHERE name = 't'"), "");
  }
  Load(held + RunState("complete"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetState, StateOutHoldsOneLine) {
  Load(State("1") + State("{'a':2}"), {"--state-out", folder_ / "state.json"});
  EXPECT_EQ(folder_.Read("state.json"), Line("{'a':2}"));
  EXPECT_THAT(Feed(State("3"), {"--state-out", file_}), Fails(2, "--state-out"));
}

TEST_F(TargetState, ALaterLedgerOrAnotherKindOfFileIsRefused) {
  Load(State("1"));
  Execute("UPDATE _singer_ledger SET version = 3");
  EXPECT_THAT(Feed(State("2")), Fails(1, "Upgrade"));
  EXPECT_THAT(Feed("", {"--print-state"}), Fails(1, "Upgrade"));
  file_ = folder_.Write("notes.txt", std::string(500, 'x'));
  EXPECT_THAT(Feed(State("2")), Fails(1, "not a database"));
  EXPECT_EQ(folder_.Read("notes.txt"), std::string(500, 'x'));
}

TEST_F(TargetHistory, RecordsEachRunAndTable) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2, 3}));
  Load(WholeRun(Hinted(kIdAndV, "'id'", kWholeTable) + Rows({1}) + Report("partial", 2) +
                Rows({2, 4}, "b") + Report("done", 3, "'key':'noon'")));
  Feed("x\n");
  EXPECT_EQ(Query("SELECT run, outcome FROM _singer_runs"), "1|done 2|done 3|failed");
  EXPECT_EQ(Query("SELECT received, inserted, updated, unchanged, deleted, highest_key "
                  "FROM _singer_table_runs WHERE run = 2"),
            "3|1|1|1|1|noon");
  EXPECT_THAT(Load("", {"--status"}).out,
              ::testing::ContainsRegex("t .* ago +done +1 +1 +1 +noon"));
  EXPECT_THAT(Load("", {"--status", "--format", "json"}).out,
              AllOf(HasSubstr(R"("highest_key": "noon")"), HasSubstr("Line 1")));

  Execute("UPDATE _singer_runs SET run = 1001 WHERE run = 3");
  Load(State("1"));
  EXPECT_EQ(Query("SELECT run FROM _singer_runs UNION SELECT run FROM _singer_table_runs"),
            "1001 1002");
}

TEST_F(TargetVerify, TellsMissingExtraDifferentAndNewerRowsApart) {
  const std::string schema = Hinted(kIdAndV, "'id'", kWholeTable + ",'replication_key':['id']");
  const auto source = [&](const std::vector<int>& ids) {
    return WholeRun(schema + Rows(ids) + Report("done", 1, "'key':4"));
  };
  Load(source({1, 2, 3, 4}));
  EXPECT_THAT(Load(source({1, 2, 3, 4, 10}), {"--verify"}).out,
              ::testing::ContainsRegex("t +5 +0 +0 +0 +1\n"));

  Execute("DELETE FROM t WHERE id = 4; UPDATE t SET v = NULL WHERE id = 2");
  const std::string before = folder_.Read("copy.db");
  const Outcome run = Feed(source({2, 3, 4}), {"--verify"});
  EXPECT_EQ(run.code, 3);
  EXPECT_THAT(run.out, HasSubstr("t: missing: id=4\nt: extra: id=1\nt: different in v: id=2\n"));
  EXPECT_TRUE(folder_.Read("copy.db") == before);

  EXPECT_THAT(Feed(RunState("open") + schema, {"--verify"}), Fails(1, "ended before"));
  EXPECT_THAT(Feed(WholeRun(Hinted(kIdAndV, "'id'", "'continues_from':1")), {"--verify"}),
              Fails(2, "--full-refresh"));
}

TEST_F(TargetVerify, WorksWithAnyTapAndWithoutAKey) {
  const auto verify = [&](const std::string& input) {
    return Feed(input, {"--verify", "--format", "json"});
  };
  const std::string keyless = Schema("t", kIdAndV, "");
  Load(keyless + Rows({4, 4, 5}));
  EXPECT_THAT(verify(keyless + Rows({5, 4, 4})), Succeeds());
  EXPECT_THAT(
      verify(keyless + Rows({4, 5, 5})).out,
      AllOf(HasSubstr("\"missing\": 1"), HasSubstr("\"extra\": 1"), HasSubstr("id=5, v='a'")));
  EXPECT_EQ(verify(keyless + Rows({4, 4}) + Record("t", "'id':5,'v':'a','n':1")).code, 3);
  EXPECT_EQ(verify(Schema("u", kIdAndV) + Record("u", "'id':1")).code, 3);
}

}  // namespace
}  // namespace singer::test
