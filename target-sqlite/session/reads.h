#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "target-sqlite/session/hinted_read.h"
#include "target-sqlite/session/plain_read.h"
#include "target-sqlite/session/tap_run.h"

namespace target {

// Takes each message to the read that it concerns, inside a transaction. An Error names the stream.
//
// A hinted read that fails is refused by itself if it can be undone by itself: a savepoint is set
// when it begins, and it must be the only one to have written since. That is so for all but reads
// of the binlog, which interleave. The rest of its messages are then passed over, and its bookmark
// stays as it was. Any other failure ends the run.
class Reads {
 public:
  Reads(Destination& destination, const TapRun& tap) : destination_(destination), tap_(tap) {}

  // Makes sure of a transaction. Throws Error if another program has taken a table from the run.
  void Begin();

  void Apply(const SchemaPointer& schema);
  void Apply(const RowBlock& block);
  void Apply(const KeyPart& part);
  void Apply(const DigestPart& part);
  void Apply(const Activation& activation);
  void Apply(const State& state);

  // Ends the reads that last as long as the input.
  void Finish();

  // Set if a read was refused, and if a table lacks keys that its read listed.
  [[nodiscard]] std::optional<singer::Error> Refusal() const;
  [[nodiscard]] std::optional<singer::Error> Lack() const;

 private:
  struct Lacking {
    std::string id;
    std::string stream;
    std::int64_t keys = 0;
  };
  enum class Stage { kRows, kReport };

  void NoteWriter(const std::string& id);
  [[nodiscard]] bool UndoAlone(const std::string& id);
  void Attempt(const std::string& id, const std::string& stream, Stage stage,
               const std::function<void()>& action);
  void DropFailed(const protocol::Report& report);
  void Take(const protocol::Report& report, const State& state);
  void RecordWithoutRows(const protocol::Report& report, const std::string& stream);
  void RollBackAll();
  void KeepOnlyTheLacks();
  [[nodiscard]] std::vector<std::string> StreamsOf(const std::string& id) const;
  void Close(const std::string& stream);

  Destination& destination_;
  const TapRun& tap_;
  std::map<std::string, HintedRead> hinted_;  // By stream, like the next.
  std::map<std::string, PlainRead> plain_;
  // A mapper may make several streams of one read.
  std::set<std::pair<std::string, std::string>> ids_and_streams_;
  std::string newest_stream_;  // Of the last SCHEMA.

  std::set<std::string> touched_;  // Streams that have had a message since the last STATE.
  // The read that has written since the savepoint: nothing if none has, and empty if not just one.
  std::optional<std::string> writer_;

  std::set<std::string> tables_;                // Those that hinted reads keep current.
  std::map<std::string, std::string> refused_;  // Streams by id.
  singer::ExitCode refusal_code_ = singer::ExitCode::kRetry;
  std::map<std::string, Lacking> lacking_;  // By table.
  bool resuming_ = false;
};

}  // namespace target
