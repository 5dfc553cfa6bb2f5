#include "tap-mysql/read/scan.h"

#include <fmt/core.h>

#include <deque>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "common/queue.h"
#include "common/text.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/packed_row.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

// A worker can fetch a whole range of this size before its turn comes.
constexpr std::uint64_t kRangeBytes = 1 << 20;
constexpr std::size_t kBlockBytes = 256 << 10;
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

// A thread with a connection, which runs its queries a little ahead of the caller.
class RangeFetcher {
 public:
  RangeFetcher(const Endpoint& endpoint, const std::vector<ColumnKind>& kinds,
               std::vector<std::string> queries)
      : kinds_(kinds),
        thread_(std::bind_front(&RangeFetcher::Fetch, this), std::cref(endpoint),
                std::move(queries)) {}
  ~RangeFetcher() { queue_.Close(); }

  // Hands over the rows of the next query, or throws its failure.
  void Drain(const std::function<void(Row)>& take) {
    std::vector<Cell> cells(kinds_.size());
    for (bool more = true; more;) {
      const Block block = queue_.Pop().value();
      if (block.failure) std::rethrow_exception(block.failure);
      for (std::string_view rest = block.rows; !rest.empty(); take(cells)) {
        for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = UnpackCell(kinds_[i], rest);
      }
      more = !block.last;
    }
  }

 private:
  struct Block {
    std::string rows = {};
    bool last = false;
    std::exception_ptr failure = {};
  };

  void Fetch(const Endpoint& endpoint, const std::vector<std::string>& queries) try {
    Connection connection(endpoint);
    Buffer rows;
    for (const std::string& sql : queries) {
      RowReader reader(connection, sql, kinds_);
      for (bool more = true; more; rows.Truncate(0)) {
        while (rows.size() < kBlockBytes && (more = reader.Next())) {
          for (std::size_t i = 0; i < kinds_.size(); ++i) {
            PackCell(kinds_[i], reader.row()[i], rows);
          }
        }
        if (!queue_.Push({std::string(rows.view()), !more}, rows.size())) return;
      }
    }
  } catch (...) {
    queue_.Push({.failure = std::current_exception()}, 0);
  }

  const std::vector<ColumnKind>& kinds_;
  singer::Queue<Block> queue_{2 * kRangeBytes};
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
  for (std::size_t i = 0; i < ranges.size(); ++i) fetchers[i % stride].Drain(take);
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
    if (options.observe) options.observe(row);
    if (++rows % kRowsPerPause != 0 || !resumable) return;
    bookmark.resume_after.clear();
    for (const Column* column : plan.key) {
      bookmark.resume_after.push_back(
          KeyValueOf(column->kind, row[plan.IndexOf(column)]).value_or(""));
    }
    bookmark.Advance();
    if (const std::optional<Update> update = options.pause()) read.Pause(*update);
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
