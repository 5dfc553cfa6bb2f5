#include <csignal>
#include <filesystem>
#include <random>

#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetFaults = TargetTest;
using TargetMemory = TargetTest;

TEST_F(TargetFaults, AfterAKillTheFileHoldsExactlyWhatItsStateCovers) {
  std::mt19937 random(7);
  const std::string padding(3000, 'x');
  int saved = 0;
  for (int round = 0; round < 5; ++round) {
    Process target(Target(), kLive);
    target.Write(Schema("t", kIdAndV, ""));
    int sent = saved;
    const auto send = [&] {
      const int count = 1 + static_cast<int>(random() % 2000);
      target.Write(Rows(Range(sent, count), padding));
      target.Write(State(std::to_string(sent += count)));
    };
    while (target.Out().empty()) send();
    send();
    target.Signal(SIGKILL);
    const int printed = std::stoi(target.Wait().out);
    saved = std::stoi(PrintState());
    EXPECT_GE(saved, printed);
    EXPECT_EQ(Query("SELECT count(*), max(id) + 1 FROM t"),
              std::to_string(saved) + "|" + std::to_string(saved));
  }
  Load(State("0"));
  EXPECT_EQ(Query("SELECT outcome FROM _singer_runs WHERE run > 4"), "killed done");
}

TEST_F(TargetFaults, APrintedStateSurvivesAPowerCut) {
  // A file that tap-mysql's run creates has a rollback journal, and any other has the log.
  for (const bool exists : {false, true}) {
    for (int commits = 1; commits <= 3; ++commits) {
      const TempFolder memory;
      const TempFolder disk;
      file_ = exists ? memory.Write("copy.db", "") : memory / "copy.db";
      Process target(Target(), {.input = std::nullopt,
                                .environment = {{"LD_PRELOAD", POWER_CUT_LIBRARY},
                                                {"SYNCED_FOLDER", disk.path()},
                                                {"ASAN_OPTIONS", "verify_asan_link_order=0"}}});
      target.Write(RunState("open", "'follows':false") + Hinted(kIdAndV, "'id'", ""));
      for (int i = 1; i <= commits; ++i) {
        target.Write(Rows(Range(i * 100, 100), std::string(3000, 'x')) + Report("partial", i));
        ASSERT_TRUE(Prints(target, "\"checkpoint\":" + std::to_string(i)));
      }
      target.Write(Rows(Range(0, 100)));
      target.Signal(SIGKILL);
      target.Wait();

      file_ = disk / "copy.db";
      EXPECT_EQ(std::filesystem::exists(file_ + "-wal"), exists);
      EXPECT_THAT(PrintState(), HasSubstr("\"checkpoint\":" + std::to_string(commits)));
      EXPECT_EQ(Query("SELECT count(*) FROM t"), std::to_string(commits * 100));
      EXPECT_EQ(Query("PRAGMA integrity_check"), "ok");
    }
  }
}

TEST_F(TargetFaults, AFileThatIsDeletedDuringTheRunFailsIt) {
  Process target(Target(), kLive);
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("1"));
  ASSERT_TRUE(Prints(target, "1\n"));
  std::filesystem::remove(file_);
  target.Write(Rows({2}) + State("2"));
  target.CloseInput();
  const Outcome run = target.Wait();
  EXPECT_THAT(run, Fails(75, "deleted or replaced"));
  EXPECT_EQ(run.out, "1\n");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(TargetFaults, AFileThatTakesItsPlaceIsUnharmed) {
  const std::string backup = folder_ / "backup.db";
  for (const std::string& start : {std::string(), RunState("open")}) {
    std::filesystem::remove(file_);
    Sqlite(backup).Execute(
        "PRAGMA journal_mode = WAL; CREATE TABLE kept AS SELECT zeroblob(500000) AS b");
    Process target(Target(), kLive);
    target.Write(start + Hinted(kIdAndV, "'id'", "") + Rows(Range(1, 5000)) + Report("partial", 1));
    ASSERT_TRUE(Prints(target, "partial"));
    target.Write(Rows(Range(1, 5000), "b"));
    std::filesystem::rename(backup, file_);
    EXPECT_THAT(target.Wait(), Fails(75, "deleted or replaced"));
    EXPECT_EQ(Query("PRAGMA integrity_check"), "ok");
    EXPECT_EQ(Query("SELECT name, length(b) FROM sqlite_master, kept"), "kept|500000");
  }
}

TEST_F(TargetFaults, AQuietRunLeavesNothingInTheLogForAnotherFile) {
  Process target(Target(), kLive);
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("1"));
  ASSERT_TRUE(Prints(target, "1\n"));
  const std::string alone = folder_ / "alone.db";
  EXPECT_TRUE(Eventually([&] {
    std::filesystem::copy_file(file_, alone, std::filesystem::copy_options::overwrite_existing);
    try {
      return Sqlite(alone).Text("SELECT id FROM t") == "1";
    } catch (const std::runtime_error&) {
      return false;
    }
  }));
}

TEST_F(TargetFaults, AFileThatIsMovedAwayKeepsWhatWasCommitted) {
  Process target(Target(), kLive);
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("1"));
  ASSERT_TRUE(Prints(target, "1\n"));
  std::filesystem::rename(file_, folder_ / "moved.db");
  EXPECT_THAT(target.Wait(), Fails(75, "deleted or replaced"));
  file_ = folder_ / "moved.db";
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetFaults, AStateIsCommittedWhenInputGoesQuietAndASignalKeepsIt) {
  Process target(Target(), kLive);
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("1") + Rows({2}));
  ASSERT_TRUE(Prints(target, "1\n"));
  EXPECT_EQ(PrintState(), "1\n");
  EXPECT_THAT(Feed(State("2")), Fails(75, "Another run"));
  target.Signal(SIGTERM);
  EXPECT_THAT(target.Wait(), Fails(1, "signal"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetFaults, ASignalLetsTheTapEndItsRun) {
  Process target(Target(), kLive);
  target.Write(RunState("open") + Hinted(kIdAndV, "'id'", "") + Report("partial", 1));
  ASSERT_TRUE(Prints(target, "partial"));
  target.Signal(SIGINT);
  target.Write(Rows({1}) + Report("done", 2) + RunState("complete"));
  target.CloseInput();
  EXPECT_THAT(target.Wait(), Succeeds());
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetFaults, WaitsForAnotherWriterUpToTheTimeout) {
  Load(State("1"));
  Sqlite other(file_);
  other.Execute("BEGIN IMMEDIATE");
  Process patient(Target({"--state-id", "patient"}), {.input = Schema("t", kIdAndV) + Rows({1})});
  Configure("'busy_timeout':'200 ms'");
  const Outcome run = Feed(State("2"));
  EXPECT_THAT(run, Fails(75, "locked"));
  EXPECT_EQ(run.out, "");
  EXPECT_EQ(PrintState(), "1\n");
  other.Execute("COMMIT");
  EXPECT_THAT(patient.Wait(), Succeeds());
}

TEST_F(TargetFaults, SeveralStateIdsCreateAndFillOneTableSideBySide) {
  std::vector<std::unique_ptr<Process>> targets;
  for (int i = 0; i < 6; ++i) {
    targets.push_back(std::make_unique<Process>(Target({"--state-id", std::to_string(i)}), kLive));
  }
  for (int i = 0; i < 6; ++i) {
    targets[i]->Write(WholeRun(Hinted(kIdAndV, "'id'", "'covers':'range'") +
                               Rows(Range(i * 100, 100)) + Report("done", 1)));
    targets[i]->CloseInput();
  }
  for (const auto& target : targets) EXPECT_THAT(target->Wait(), Succeeds());
  EXPECT_EQ(Query("SELECT count(*) FROM t"), "600");
}

TEST_F(TargetFaults, AFullDiskKeepsWhatWasCommitted) {
  Load(Schema("t", kIdAndV) + Rows({0}) + State("1"));
  const std::string input =
      Schema("t", kIdAndV) + Rows(Range(1, 500), std::string(5000, 'x')) + State("2");
  const Outcome run = RunShell("ulimit -f 1000; target-sqlite -d " + file_, {.input = input});
  EXPECT_THAT(run, Fails(1, "make room"));
  EXPECT_EQ(run.out, "");
  EXPECT_EQ(PrintState(), "1\n");
  EXPECT_EQ(Query("SELECT count(*) FROM t"), "1");
  Load(input);
  EXPECT_EQ(Query("SELECT count(*) FROM t"), "501");
}

TEST_F(TargetFaults, AClosedOutputFailsTheRun) {
  Process target(Target(), {.input = std::nullopt, .output = Output::kPiped});
  target.CloseOutput();
  target.Write(Schema("t", kIdAndV) + Rows({1}) + State("1"));
  EXPECT_THAT(target.Wait(), Fails(1, "has ended"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

TEST_F(TargetFaults, TheOneFileIsAWholeCopyThoughAReaderHasItOpen) {
  Load(Schema("t", kIdAndV) + Rows({1}));
  Sqlite reader(file_);
  EXPECT_EQ(reader.Text("SELECT count(*) FROM t"), "1");
  Load(Schema("t", kIdAndV) + Rows({2}));
  ASSERT_THAT(RunCommand({"cp", file_, folder_ / "alone.db"}), Succeeds());
  EXPECT_EQ(Sqlite(folder_ / "alone.db").Text("SELECT count(*) FROM t"), "2");
}

TEST_F(TargetMemory, StaysBoundedWithHundredsOfStreamsAndScatteredKeys) {
  Execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (-1, 'gone')");
  Configure("'table_names':{'t':'t'}");
  Process target(Target(), kLive);
  std::string round;
  for (int i = 0; i < 300; ++i) {
    const std::string stream = "s" + std::to_string(i);
    target.Write(Schema(stream, kIdAndV, ""));
    round += Record(stream, "'v':'" + std::string(2000, 'x') + "'");
  }
  for (int i = 0; i < 250; ++i) target.Write(round);
  // More runs of rowids than are kept in memory.
  std::vector<int> ids = Range(0, 270'000);
  for (int& id : ids) id *= 2;
  target.Write(Hinted(kIdAndV, "'id'", kWholeTable) + Rows(ids) + Report("done", 1));
  ASSERT_TRUE(Prints(target, "done"));
  EXPECT_LT(target.PeakMemory(), 128u << 20);
  EXPECT_EQ(Query("SELECT count(*), min(id) FROM t"), "270000|0");
}

}  // namespace
}  // namespace singer::test
