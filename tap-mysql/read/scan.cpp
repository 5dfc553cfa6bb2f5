#include "tap-mysql/read/scan.h"

#include <fmt/core.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/text.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kMostBlocks = 8;

// The member of a cell that holds a value of this kind, unless that is its bytes.
template <typename AnyCell>
auto FixedPart(ColumnKind kind, AnyCell& cell) {
  using Byte = std::conditional_t<std::is_const_v<AnyCell>, const char, char>;
  const auto bytes_of = [](auto& member) {
    return std::span<Byte>(reinterpret_cast<Byte*>(&member), sizeof member);
  };
  if (IsInteger(kind)) return bytes_of(cell.integer);
  if (kind == ColumnKind::kFloat || kind == ColumnKind::kDouble) return bytes_of(cell.real);
  return IsDated(kind) || kind == ColumnKind::kTime ? bytes_of(cell.clock) : std::span<Byte>();
}

// Carries the rows of successive key ranges from one thread to another, packed and in bounded
// memory. One thread calls Push, EndRange and Fail; the other calls Drain and Abandon.
class RowQueue {
 public:
  // Thrown by Push and EndRange once the queue is abandoned.
  struct Abandoned : std::exception {};

  explicit RowQueue(std::vector<ColumnKind> kinds) : kinds_(std::move(kinds)) {}

  void Push(Row row);
  void EndRange();
  void Fail(const std::exception_ptr& error);

  // Hands over the rows of the next range. Throws what Fail was given.
  void Drain(const std::function<void(Row)>& take);
  void Abandon();

 private:
  void Publish();

  std::vector<ColumnKind> kinds_;
  std::string filling_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> blocks_;  // An empty one ends a range.
  std::exception_ptr error_;
  bool abandoned_ = false;
};

void RowQueue::Push(Row row) {
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    filling_ += static_cast<char>(row[i].null);
    if (row[i].null) continue;
    if (const auto fixed = FixedPart(kinds_[i], row[i]); !fixed.empty()) {
      filling_.append(fixed.data(), fixed.size());
      continue;
    }
    const auto size = static_cast<std::uint32_t>(row[i].bytes.size());
    filling_.append(reinterpret_cast<const char*>(&size), sizeof size).append(row[i].bytes);
  }
  if (filling_.size() >= kBlockBytes) Publish();
}

void RowQueue::EndRange() {
  if (!filling_.empty()) Publish();
  Publish();
}

void RowQueue::Publish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return abandoned_ || blocks_.size() < kMostBlocks; });
  if (abandoned_) throw Abandoned();
  blocks_.emplace_back(filling_);
  filling_.clear();
  changed_.notify_all();
}

void RowQueue::Fail(const std::exception_ptr& error) {
  const std::lock_guard lock(mutex_);
  error_ = error;
  changed_.notify_all();
}

void RowQueue::Abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void RowQueue::Drain(const std::function<void(Row)>& take) {
  std::vector<Cell> cells(kinds_.size());
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return error_ || !blocks_.empty(); });
    if (error_) std::rethrow_exception(error_);
    const std::string block = std::move(blocks_.front());
    blocks_.pop_front();
    changed_.notify_all();
    lock.unlock();
    if (block.empty()) return;

    for (const char* at = block.data(); at < block.data() + block.size(); take(cells)) {
      for (std::size_t i = 0; i < kinds_.size(); ++i) {
        cells[i] = {.null = *at++ != 0, .clock = {}, .bytes = {}};
        if (cells[i].null) continue;
        if (const auto fixed = FixedPart(kinds_[i], cells[i]); !fixed.empty()) {
          std::memcpy(fixed.data(), std::exchange(at, at + fixed.size()), fixed.size());
          continue;
        }
        std::uint32_t size = 0;
        std::memcpy(&size, at, sizeof size);
        cells[i].bytes = {at + sizeof size, size};
        at += sizeof size + size;
      }
    }
  }
}

// About what a queue holds, so that a worker can fetch a whole range before its turn comes.
constexpr std::uint64_t kRangeBytes = 1 << 20;
constexpr std::uint64_t kFewestRanges = 4;
constexpr std::uint64_t kRowsPerPause = 20000;

// Ranges of equal width that cover every key, or none if the table cannot be split.
std::vector<Condition> SplitByKey(const Plan& plan, const TableSql& table, Connection& connection) {
  const std::uint64_t count = plan.table->estimated_bytes / kRangeBytes;
  if (count < kFewestRanges || !plan.IsPageable() || !plan.key[0]->data_type.ends_with("int") ||
      !plan.where.empty()) {
    return {};
  }
  const std::vector<std::string> ends = connection.Query(table.SelectKeyEnds()).at(0);
  const auto lowest = singer::ParseInteger(ends[0]);
  const auto highest = singer::ParseInteger(ends[1]);
  if (!lowest || !highest) return {};
  const auto first = static_cast<std::uint64_t>(*lowest);
  const std::uint64_t width = (static_cast<std::uint64_t>(*highest) - first) / count;
  if (width == 0) return {};
  const std::string name = QuoteName(plan.key[0]->name);
  const auto edge = [&](std::uint64_t i) { return static_cast<std::int64_t>(first + i * width); };
  std::vector<Condition> ranges;
  for (std::uint64_t i = 0; i < count; ++i) {
    ranges.push_back(AllOf({i == 0 ? "" : fmt::format("{} >= {}", name, edge(i)),
                            i + 1 == count ? "" : fmt::format("{} < {}", name, edge(i + 1))}));
  }
  return ranges;
}

// A thread with a connection, which reads every so-manyth query into its queue.
class RangeFetcher {
 public:
  RangeFetcher(const Endpoint& endpoint, const std::vector<ColumnKind>& kinds,
               std::vector<std::string> queries)
      : queue_(kinds), thread_([&, queries = std::move(queries)] {
          try {
            Connection connection(endpoint);
            for (const std::string& sql : queries) {
              for (RowReader reader(connection, sql, kinds); reader.Next();) {
                queue_.Push(reader.row());
              }
              queue_.EndRange();
            }
          } catch (...) {
            queue_.Fail(std::current_exception());
          }
        }) {}
  RangeFetcher(const RangeFetcher&) = delete;
  RangeFetcher& operator=(const RangeFetcher&) = delete;
  ~RangeFetcher() { queue_.Abandon(); }

  [[nodiscard]] RowQueue& queue() { return queue_; }

 private:
  RowQueue queue_;
  std::jthread thread_;
};

void FetchRanges(const Settings& settings, const TableSql& table, const Projection& projection,
                 const std::vector<Condition>& ranges, const std::function<void(Row)>& take) {
  std::deque<RangeFetcher> fetchers;
  const std::size_t stride = std::min(settings.workers.value(), ranges.size());
  for (std::size_t first = 0; first < stride; ++first) {
    std::vector<std::string> queries;
    for (std::size_t i = first; i < ranges.size(); i += stride) {
      queries.push_back(table.SelectInOrder(projection.list, ranges[i]));
    }
    fetchers.emplace_back(settings.endpoint, projection.kinds, std::move(queries));
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) fetchers[i % stride].queue().Drain(take);
}

}  // namespace

void Scan(Connection& connection, const TableSql& table, Read& read, Bookmark& bookmark,
          const ScanOptions& options) {
  const Plan& plan = read.plan();
  const Settings& settings = read.round().settings;
  const Projection projection = table.Fields(options.extra);
  const bool resumable = options.pause && plan.IsPageable();
  std::uint64_t rows = 0;
  const auto take = [&](Row row) {
    read.Send(row);
    if (options.take_extra) options.take_extra(row.back());
    if (++rows % kRowsPerPause != 0 || !resumable) return;
    bookmark.resume_after.clear();
    for (const Column* column : plan.key) {
      bookmark.resume_after.push_back(
          KeyValueOf(column->kind, row[plan.IndexOf(column)]).value_or(""));
    }
    bookmark.Advance();
    read.Pause(options.pause());
  };

  const bool may_split = settings.workers > 1U && !options.in_open_snapshot &&
                         settings.delivery.commits != Commits::kTogether;
  if (const auto ranges =
          may_split ? SplitByKey(plan, table, connection) : std::vector<Condition>();
      !ranges.empty()) {
    read.TakeTurn();  // So this is the only table that opens more connections.
    FetchRanges(settings, table, projection, ranges, take);
  } else {
    // Key order is the fastest to store, but a condition may have an index of its own.
    const std::string sql =
        resumable || plan.where.empty()
            ? table.SelectInOrder(projection.list,
                                  bookmark.IsLoading() ? table.After(bookmark.resume_after) : "")
            : table.Select(projection.list);
    for (RowReader reader(connection, sql, projection.kinds); reader.Next();) take(reader.row());
  }
  bookmark.resume_after.clear();
  bookmark.Advance();
}

}  // namespace tap
