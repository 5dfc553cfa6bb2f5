#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "target-sqlite/load/hinted_read.h"
#include "target-sqlite/load/plain_read.h"
#include "target-sqlite/load/refusals.h"
#include "target-sqlite/load/tap_run.h"

namespace target {

// Keys that a read listed and its table has not.
struct Lack {
  std::string read_id;
  std::string stream;
  std::int64_t keys = 0;
};

// Takes each message to the read that it concerns, inside a transaction. An Error names the stream.
// A hinted read that fails is refused by itself, wherever its changes can be told from others'.
class OpenReads {
 public:
  OpenReads(Destination& destination, const TapRun& tap, Refusals& refusals)
      : destination_(destination), tap_(tap), refusals_(refusals) {}

  void Apply(const SchemaPointer& schema);
  void Apply(const RowBlock& block);
  void Apply(const KeyPart& part);
  void Apply(const Activation& activation);
  void Apply(const State& state);

  // Ends the reads that last as long as the input.
  void Finish();

  // Whether every read so far was refused, so that a state has nothing new to tell.
  [[nodiscard]] bool AllRefused() const {
    return !refusals_.empty() && !took_any_ && hinted_.empty();
  }

  // By table.
  [[nodiscard]] const std::map<std::string, Lack>& lacking() const { return lacking_; }

 private:
  void Begin();
  void Attempt(const std::string& id, const std::string& stream,
               const std::function<void()>& action);
  [[nodiscard]] bool Withdraw(const std::string& stream);
  void RollBackAll();
  void KeepOnlyTheLacks();
  [[nodiscard]] std::vector<std::string> StreamsOf(const std::string& id) const;
  void Close(const std::string& stream);
  void DropFailedReads(const std::vector<ReadReport>& reports);
  void Report(const ReadReport& report);
  void RecordWithoutRows(const ReadReport& report);

  Destination& destination_;
  const TapRun& tap_;
  Refusals& refusals_;
  std::map<std::string, HintedRead> hinted_;  // By stream, like the next.
  std::map<std::string, PlainRead> plain_;
  std::multimap<std::string, std::string> streams_by_id_;  // A mapper may make several of one read.

  std::set<std::string> touched_;  // Streams that have had a message since the last STATE.
  // Streams that have changed the file since the read's mark, and between the last STATE and it.
  std::set<std::string> wrote_since_mark_;
  std::set<std::string> wrote_before_mark_;
  std::set<std::string> rows_since_mark_;

  std::map<std::string, Lack> lacking_;
  bool resuming_ = false;
  bool took_any_ = false;
  bool reported_ = false;   // The STATE at hand has changed the file.
  bool reporting_ = false;  // The reports of a STATE are being applied.
};

}  // namespace target
