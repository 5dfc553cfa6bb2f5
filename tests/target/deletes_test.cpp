#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetDeletes = TargetTest;
using TargetMethods = TargetTest;

const std::string kWithMark = kIdAndV + " _sdc_deleted_at:string";

std::string Tombstone(int id) {
  return Record("t", "'id':" + std::to_string(id) + ",'v':'a','_sdc_deleted_at':'noon'");
}

std::string Versioned(const std::vector<int>& ids, int version) {
  std::string lines;
  for (const int id : ids) {
    lines += Record("t", "'id':" + std::to_string(id), "'version':" + std::to_string(version));
  }
  return lines;
}

TEST_F(TargetDeletes, APruneSpansCommitsAndMayEmptyTheTable) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2, 3, 4}));
  const std::string start = Hinted(kIdAndV, "'id'", kWholeTable) + Rows({1}) + Report("partial", 5);
  EXPECT_THAT(Feed(RunState("open") + start + Rows({9})), Fails(1, "ended before"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2 3 4");
  EXPECT_THAT(Load(WholeRun(start + Rows({3, 5}) + Report("done", 6))).err,
              HasSubstr("t: 1 inserted, 2 deleted, 2 unchanged"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 3 5");
  Sync(kIdAndV, "'id'", kWholeTable, "");
  EXPECT_EQ(Query("SELECT id FROM t"), "");
}

TEST_F(TargetDeletes, ARangeWithoutAKeyAddsOnlyTheCopiesThatAreLacking) {
  const std::string range = "'covers':'range','replication_key':['id'],'from':2";
  Sync(kIdAndV, "", range, Rows({1, 2, 2}));
  Sync(kIdAndV, "", range, Rows({2, 3, 2, 2}));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2 2 3 2");
}

TEST_F(TargetDeletes, AKeyListRemovesTheOthersUnlessTheCopyLacksAKey) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({-5, 1, 2, 3, 7, 8}));
  Sync(kIdAndV, "'id'", "", Listed("'runs':[1,2]") + Listed("'runs':[7,8],'last':true"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2 7 8");

  EXPECT_THAT(
      Sync(kIdAndV, "'id'", "", Listed("'runs':[1,3],'last':true")),
      AllOf(Fails(75, "1 in t"), ::testing::Field(&Outcome::out, HasSubstr("\"bookmarks\":{}"))));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2 7 8");
  EXPECT_THAT(PrintState(), Not(HasSubstr("checkpoint")));

  Sync(kIdAndV, "'id'", "", Listed("'runs':[1,3],'last':true,'bounded':true"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2");
  EXPECT_THAT(PrintState(), HasSubstr("checkpoint"));
  EXPECT_THAT(
      Load(WholeRun(Hinted(kIdAndV, "'id'", "") + Report("done", 9, "'keys_listed':true"))).err,
      HasSubstr("did not arrive"));
}

TEST_F(TargetDeletes, AHeldRunThatLacksKeysLeavesAStreamWithoutHintsAlone) {
  Configure("'streams':{'u':{'load_method':'overwrite'}}");
  const std::string plain = Schema("u", kIdAndV) + Record("u", "'id':1");
  Sync(kIdAndV, "'id'", "", Rows({1}));
  Load(plain + Record("u", "'id':2"));
  const std::string keys = Line(
      "{'type':'STATE','value':{'x-sync':{'run':'open','hold':true}},'x-sync':{'keys':[{'id':'t','"
      "runs':[1,3],'last':true}]}}");
  EXPECT_THAT(Feed(RunState("open", "'hold':true") + plain + Hinted(kIdAndV, "'id'", "") + keys +
                   RunState("complete", "'reads':[{'id':'t','outcome':'done','checkpoint':2}]")),
              Fails(75, "nothing was loaded"));
  EXPECT_EQ(Query("SELECT id FROM u"), "1 2");
}

TEST_F(TargetDeletes, TombstonesApplyInOrderWithAKeyOrWithout) {
  for (const auto& [key, expected] : {std::pair("'id'", "1|b 3|a"), std::pair("", "1|b 3|a 3|a")}) {
    file_ = folder_ / (std::to_string(checkpoint_) + ".db");
    Sync(kWithMark, key, "'tombstones':true",
         Rows({1, 2}) + Tombstone(2) + Rows({4}) + Tombstone(4) + Tombstone(1) + Rows({1}, "b") +
             Tombstone(9) + Rows({3, 3}) + Tombstone(3) + Rows({3}));
    EXPECT_EQ(Query("SELECT * FROM t ORDER BY id"), expected);
  }
}

TEST_F(TargetDeletes, MarksAreSetOnceAndClearedWhenTheRowReturns) {
  Configure("'streams':{'t*':{'hard_delete':'false'}}");
  Sync(kWithMark, "'id'", "'tombstones':true", Rows({1, 2, 3}) + Tombstone(1));
  Sync(kIdAndV, "'id'", "", Listed("'runs':[2,2],'last':true"));
  EXPECT_EQ(Query("SELECT id, substr(_sdc_deleted_at, 1, 2) FROM t"), "1|no 2|NULL 3|20");
  Sync(kIdAndV, "'id'", kWholeTable, Rows({2, 3}));
  EXPECT_EQ(Query("SELECT id, _sdc_deleted_at FROM t"), "1|noon 2|NULL 3|NULL");
}

TEST_F(TargetDeletes, ASourcesOwnDeletedAtColumnIsData) {
  Sync(kWithMark, "'id'", "'tombstones':true,'types':{'_sdc_deleted_at':'text'}", Tombstone(1));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|a|noon");
}

TEST_F(TargetDeletes, AnotherTapsMarkIsKeptUnlessHardDeleteIsSet) {
  Load(Schema("t", kIdAndV) + Rows({1, 2}) + Tombstone(1) + Tombstone(2));
  Load(Schema("t", kIdAndV) + Rows({2}));
  EXPECT_EQ(Query("SELECT id, _sdc_deleted_at FROM t"), "1|noon 2|NULL");
  Configure("'hard_delete':true");
  Load(Schema("t", kIdAndV) + Tombstone(2));
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetDeletes, MaxDeletesStopsTheRunAndKeepsTheState) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2, 3}));

  Configure("'max_deletes':1");
  EXPECT_THAT(Sync(kIdAndV, "'id'", kWholeTable, Rows({1}, "b")), Fails(1, "max_deletes is 1"));
  EXPECT_THAT(Sync(kWithMark, "'id'", "'tombstones':true", Tombstone(1) + Tombstone(2)),
              Fails(1, "max_deletes"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|a 2|a 3|a");
  EXPECT_THAT(PrintState(), HasSubstr(R"({"t":{"checkpoint":1}})"));
  EXPECT_THAT(Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2})), Succeeds());
}

TEST_F(TargetDeletes, ActivateVersionClosesOnlyALoadThatWasSeenWhole) {
  const auto after = [&](const std::string& messages) {
    Load(Schema("t", kIdAndV) + messages);
    return Query("SELECT id FROM t");
  };
  EXPECT_EQ(after(Versioned({1, 2}, 1) + Activate("t", 1) + Versioned({2, 3}, 2)), "1 2 3");
  EXPECT_EQ(after(Versioned({2, 3}, 2) + Activate("t", 2) + Activate("t", 2)), "2 3");
  // An incremental read, whose version stays.
  EXPECT_EQ(after(Activate("t", 2) + Versioned({4}, 2) + Activate("t", 2)), "2 3 4");
  EXPECT_EQ(after(Activate("t", 3) + Versioned({5}, 3)), "2 3 4 5");
  // An interrupted load, which goes on under a new version.
  EXPECT_EQ(after(Versioned({2}, 4) + State("{}")), "2 3 4 5");
  EXPECT_EQ(after(Versioned({3}, 5) + Activate("t", 5)), "2 3 4 5");
  EXPECT_EQ(after(State("{'last_pk_fetched':{'id':2}}") + Versioned({3}, 6) + Activate("t", 6)),
            "2 3 4 5");
  EXPECT_EQ(after(Versioned({2}, 7) + State("{}") + Versioned({3}, 7) + Activate("t", 7)), "2 3");
  // Rows without a version, as in BATCH files.
  EXPECT_EQ(after(Activate("t", 20) + Rows({4}) + Activate("t", 20)), "2 3 4");
  EXPECT_EQ(after(Rows({5}) + Versioned({2}, 7) + Activate("t", 7)), "2 3 4 5");
  EXPECT_EQ(after(Activate("t", 8) + Activate("t", 8)), "");
}

TEST_F(TargetDeletes, ActivateVersionReplacesATableWithoutAKey) {
  for (const int version : {1, 2}) {
    Load(Schema("t", kIdAndV, "") + Versioned({4, 4}, version) + Activate("t", version));
  }
  EXPECT_EQ(Query("SELECT id FROM t"), "4 4");
}

TEST_F(TargetMethods, AppendOnlyKeepsEveryRecord) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2}));
  Configure("'load_method':'APPEND_ONLY'");
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1}));
  Sync(kWithMark, "'id'", "'tombstones':true", Tombstone(1));
  EXPECT_EQ(Query("SELECT id, _sdc_deleted_at FROM t"), "1|NULL 2|NULL 1|NULL 1|noon");
}

TEST_F(TargetMethods, OverwriteKeepsOnlyThisRunAndRefusesAnIncrementalRead) {
  Configure("'load_method':'overwrite'");
  Load(Schema("t", kIdAndV) + Rows({1, 2}));
  Load(Schema("t", kIdAndV) + Rows({2}) + Schema("t", kIdAndV + " n:integer") + Rows({3}));
  EXPECT_EQ(Query("SELECT id FROM t"), "2 3");
  Sync(kIdAndV, "'id'", "'covers':'range'", Rows({4}));
  EXPECT_THAT(PrintState(), Not(HasSubstr("checkpoint")));
  EXPECT_THAT(Sync(kIdAndV, "'id'", "'continues_from':1", Rows({5})), Fails(2, "overwrite"));
  EXPECT_EQ(Query("SELECT id FROM t"), "4");
}

TEST_F(TargetMethods, OverwritingWithABackfillVoidsTheBookmark) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2}));
  Configure("'load_method':'overwrite'");
  Load(WholeRun(Hinted(kIdAndV, "'id'", "'covers':'range'") + Rows({2}) +
                RunState("open", "'reads':[{'id':'t','outcome':'done'}]")));
  Configure("");
  EXPECT_THAT(PrintState(), Not(HasSubstr("checkpoint")));
}

TEST_F(TargetMethods, TheLongerGlobWinsAndAnUnusedEntryIsNamed) {
  Configure(
      "'streams':{'ord*':{'load_method':'append-only'},'*':{'load_method':'upsert'},'order':{'"
      "indexes':false}}");
  EXPECT_THAT(
      Load(Schema("orders", kIdAndV) + Record("orders", "'id':1") + Record("orders", "'id':1")).err,
      HasSubstr("Did you mean \"orders\""));
  EXPECT_EQ(Query("SELECT id FROM orders"), "1 1");
}

TEST_F(TargetMethods, ScatteredUpdatesOfManyPagesGoThrough) {
  std::vector<int> ids;
  for (int id = 0; id < 1500; ++id) ids.push_back(id);
  Load(Schema("t", kIdAndV) + Rows(ids, std::string(5000, 'x')));
  Load(Schema("t", kIdAndV) + Rows(ids, "b"));
  EXPECT_EQ(Query("SELECT DISTINCT v FROM t"), "b");
}

TEST_F(TargetMethods, MetadataTellsWhenARowLastChanged) {
  Configure("'add_record_metadata':true");
  const auto send = [&](const std::string& v, const std::string& time) {
    Load(Schema("t", kIdAndV) +
         Record("t", "'id':1,'v':'" + v + "'", "'version':7,'time_extracted':'" + time + "'") +
         Rows({2}));
    return Query(
        "SELECT _sdc_extracted_at, _sdc_table_version, _sdc_deleted_at, "
        "_sdc_sequence >= _sdc_sync_started_at FROM t WHERE id = 1");
  };
  EXPECT_EQ(send("a", "monday"), "monday|7|NULL|1");
  EXPECT_EQ(send("a", "tuesday"), "monday|7|NULL|1");
  EXPECT_EQ(send("b", "friday"), "friday|7|NULL|1");
  EXPECT_EQ(Query("SELECT _sdc_extracted_at = _sdc_received_at, unixepoch() - "
                  "unixepoch(_sdc_batched_at) < 600 FROM t WHERE id = 2"),
            "1|1");
}

}  // namespace
}  // namespace singer::test
