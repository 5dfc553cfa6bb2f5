#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "common/errors.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/state/store.h"

namespace tap {

// The messages on stdout, and when a STATE goes among them. Workers reach it through a Channel
// each, whose turn keeps their reads from interleaving. Others may call it only while no worker
// runs.
class Output {
 public:
  explicit Output(BookmarkStore& bookmarks) : bookmarks_(bookmarks) {}

  // Prints the first STATE. REQUIRES: nothing but Close comes before it.
  void Open(Delivery delivery);

  // Prints the last STATE. With kTogether, a failure keeps the bookmarks that were given.
  void Close(const singer::Error* failure);

  // Writes whole lines.
  void Write(std::string_view messages);

  // These ride on the next STATE. REQUIRES: the rows that an update covers are written.
  void Add(const Update& update);
  void AddKeys(std::string_view part);

  // A state holds every stream's bookmark, so with many streams one for each would swamp the rows.
  [[nodiscard]] bool StateIsDue() const;
  void PrintState();
  void PrintStateIfReportsWait();

  // Prints a STATE that has the target drop all since the previous one, and end every open read.
  // REQUIRES: no update since then has set a bookmark.
  void PrintRollback();

  // Takes back all that the run has sent. REQUIRES: its tables commit together.
  void StartOver();

 private:
  friend class Channel;

  struct DigestPart {
    std::string id;
    std::uint64_t placement = 0;
    std::string tag;
    std::shared_ptr<const DigestText> text;  // Null if the copy has it.
  };

  void AppendDigests(std::string& line);
  void Print(protocol::RunHints hints);

  BookmarkStore& bookmarks_;
  Hints hints_ = Hints::kOn;
  bool holding_ = false;
  std::mutex turn_;

  std::string syncing_;
  std::vector<protocol::Report> reports_;
  std::string keys_;
  std::vector<DigestPart> digests_;
  std::size_t digest_bytes_ = 0;
  std::size_t state_bytes_ = 0;
  std::size_t bytes_since_state_ = 0;
  std::chrono::steady_clock::time_point state_printed_at_;
};

// One worker's way to stdout. It gathers messages, takes the output's turn when it first has to
// write, and keeps it until its read ends. So workers read small tables side by side.
class Channel {
 public:
  explicit Channel(Output& output) : output_(output), turn_(output.turn_, std::defer_lock) {}

  // Append whole lines to it, then call FlushIfFull.
  [[nodiscard]] Buffer& buffer() { return buffer_; }
  void FlushIfFull() {
    if (buffer_.size() >= kFlushBytes) Flush();
  }

  // Writes what is gathered, and returns the output with the turn held. Throws Interrupted once a
  // stop is requested.
  Output& Flush();

  // Each reports the end of a read, and gives up the turn. Fail drops what is unwritten.
  void End(const Update& update);
  void Fail(const std::string& id, const std::string& error);

 private:
  static constexpr std::size_t kFlushBytes = 128 << 10;

  Output& output_;
  Buffer buffer_;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace tap
