#include "tap-mysql/compare/full_table.h"

#include <fmt/core.h>

#include "tap-mysql/compare/hashing.h"
#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/read/scan.h"

namespace tap {
namespace {

using protocol::Outcome;

// Each pause sends all digests so far, so a load pauses whenever it has grown by such a part.
constexpr std::uint64_t kPartBetweenPauses = 16;

// Why a smaller table is sent whole is not worth a line in the log.
constexpr std::uint64_t kRowsWorthALine = 1000;

// The digests that a read leaves always describe the rows that it sent, and for other blocks rows
// that equal the copy's. So they are right whatever the source does meanwhile.
class FullTable {
 public:
  FullTable(const Round& round, const Plan& plan, Connection& connection)
      : round_(round),
        plan_(plan),
        table_(plan),
        numbering_(plan),
        keeps_digests_(round.hints() == Hints::kOn && round.bookmarks.DigestsMayReturn()),
        next_{plan.Fingerprint(), Hasher::kTap, 0, Digests(numbering_.lowest_shift())} {
    const std::optional<Bookmark> saved = round.bookmarks.Find<Bookmark>(plan);
    bookmark_ = saved.value_or(Bookmark());
    if (keeps_digests_) Recall(saved, connection);
    hashes_.emplace(plan, numbering_, next_.hasher);
    if (!earlier_) bookmark_.resume_after.clear();
    // A table of one block is sent whole or not at all.
    needs_snapshot_ = earlier_ && (earlier_->digests.blocks().size() > 1 || bookmark_.IsLoading());
  }

  [[nodiscard]] bool needs_snapshot() const { return needs_snapshot_; }

  void Send(Connection& connection, Channel& channel) {
    if (earlier_) {
      const Condition loaded =
          bookmark_.IsLoading() ? "NOT " + table_.After(bookmark_.resume_after) : "";
      const Digests::Difference difference = Compare(connection, loaded);
      if (difference.changed.size() < std::max<std::size_t>(difference.unchanged, 1) ||
          bookmark_.IsLoading()) {
        return SendChanges(connection, channel, difference, loaded);
      }
    }
    SendWhole(connection, channel);
  }

 private:
  void Recall(const std::optional<Bookmark>& saved, Connection& connection) {
    const auto text = round_.bookmarks.DigestsOf(plan_.id);
    if (saved && saved->checkpoint && text) earlier_ = Summary::Parse(*text);
    if (earlier_) earlier_tag_ = text->front();
    if (earlier_ && earlier_->plan != next_.plan) earlier_.reset();
    next_.hasher = ChooseHasher(round_.settings, connection,
                                earlier_ ? std::optional(earlier_->hasher) : std::nullopt);
    if (!earlier_) {
      if (!round_.bookmarks.HasUsable(plan_.id) || plan_.table->estimated_rows < kRowsWorthALine) {
        return;
      }
      LogRereading(plan_,
                   saved ? "the copy has no digests of it that still hold" : kPlanHasChanged);
    } else if (RefreshIsDue(plan_, bookmark_, round_.started_at)) {
      LogRereading(plan_, kRefreshIsDue);
    } else if (earlier_->hasher != next_.hasher) {
      LogRereading(plan_, fmt::format("rows are now hashed on the {}", NameOf(next_.hasher)));
    } else {
      return;
    }
    earlier_.reset();
  }

  Digests::Difference Compare(Connection& connection, const Condition& rows) {
    Summary earlier = std::exchange(earlier_, std::nullopt).value();
    const unsigned lowest = numbering_.lowest_shift();
    next_.digests = Digests(bookmark_.IsLoading() ? lowest : earlier.NextShift(lowest));
    next_.rows = hashes_->Gather(connection, rows, earlier.digests, next_.digests, round_.progress);
    return next_.digests.KeepUnchanged(std::move(earlier.digests));
  }

  void SendChanges(Connection& connection, Channel& channel, const Digests::Difference& difference,
                   const Condition& loaded) {
    unchanged_ = difference.changed.empty() && !bookmark_.IsLoading();
    protocol::Blocks blocks = numbering_.hint();
    blocks.compared = earlier_tag_;
    blocks.shift = difference.shift;
    blocks.changed = difference.changed;
    Read read(round_, channel, plan_,
              {.covers = protocol::Covers::kRange,
               .continues_from = bookmark_.checkpoint,
               .blocks = std::move(blocks)});
    const Projection all = table_.Fields(hashes_->Extra());
    for (const Condition& share : numbering_.Shares(difference.changed, difference.shift)) {
      RowReader reader(connection, table_.SelectInOrder(all.list, AllOf({share, loaded})),
                       all.kinds);
      while (reader.Next()) {
        read.Send(reader.row());
        Note(reader.row());
      }
    }
    if (bookmark_.IsLoading()) {
      Scan(connection, table_, read, bookmark_, Resumable(Noting({.in_open_snapshot = true})));
    } else {
      bookmark_.Advance();
    }
    Finish(read);
  }

  // Only a first load pauses. No STATE comes among the rows of any other, so the target replaces
  // the table in one transaction.
  void SendWhole(Connection& connection, Channel& channel) {
    protocol::ReadHints hints = kWholeTable;
    ScanOptions options = {.in_open_snapshot = needs_snapshot_};
    if (keeps_digests_) {
      next_.rows = 0;
      next_.digests = Digests(numbering_.lowest_shift());
      hints.blocks = numbering_.hint();
      options = Noting(options);
      if (round_.bookmarks.IsFirstLoad(plan_.id)) options = Resumable(options);
    }
    bookmark_.refreshed_at = round_.started_at;
    Read read(round_, channel, plan_, hints, bookmark_.Advance());
    Scan(connection, table_, read, bookmark_, options);
    Finish(read);
  }

  [[nodiscard]] ScanOptions Noting(ScanOptions options) {
    options.extra = hashes_->Extra();
    options.observe = [this](Row row) {
      Note(row);
      ++next_.rows;
    };
    return options;
  }

  [[nodiscard]] ScanOptions Resumable(ScanOptions options) {
    if (round_.settings.delivery.commits == Commits::kTogether) return options;
    options.pause = [this, due = std::uint64_t{0}]() mutable -> std::optional<Update> {
      if (next_.rows < due) return std::nullopt;
      due = next_.rows + next_.rows / kPartBetweenPauses;
      return Reached(Outcome::kPartial);
    };
    return options;
  }

  void Note(Row row) {
    const std::uint64_t number = numbering_.Of(row);
    next_.digests.Add(number, hashes_->Of(row));
    placement_ += protocol::PlacementOf(number);
  }

  void Finish(Read& read) {
    bookmark_.synced_at = round_.started_at;
    read.Finish(Reached(Outcome::kDone));
  }

  [[nodiscard]] Update Reached(Outcome outcome) {
    Update update = UpdateOf(plan_, outcome, bookmark_);
    if (!keeps_digests_) return update;
    update.digests = std::make_shared<const DigestText>(next_.Write());
    update.copy_has_digests = unchanged_ && update.digests->front() == earlier_tag_;
    update.placement = placement_;
    return update;
  }

  const Round& round_;
  const Plan& plan_;
  TableSql table_;
  Numbering numbering_;
  const bool keeps_digests_;
  Bookmark bookmark_;
  std::optional<Summary> earlier_;
  std::string earlier_tag_;
  bool needs_snapshot_ = false;
  bool unchanged_ = false;
  Summary next_;
  std::optional<RowHashes> hashes_;
  std::uint64_t placement_ = 0;
};

}  // namespace

// Under `snapshot: run` all reads are prepared at once, and each holds its table's digests.
PreparedRead PrepareFullTable(const Round& round, const Plan& plan, Connection& connection) {
  const auto read = std::make_shared<FullTable>(round, plan, connection);
  return {read->needs_snapshot(), std::bind_front(&FullTable::Send, read)};
}

}  // namespace tap
