#include "tap-mysql/output/progress.h"

#include "common/log.h"
#include "common/text.h"
#include "common/time.h"

namespace tap {
namespace {

using singer::WithCommas;

constexpr std::chrono::milliseconds kRedrawInterval(100);

std::string Counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", WithCommas(count), noun, count == 1 ? "" : "s");
}

}  // namespace

Progress::~Progress() { singer::ShowProgress(""); }

void Progress::Advance(const std::string& stream, std::uint64_t added, std::uint64_t table_rows,
                       std::uint64_t expected) {
  const std::lock_guard lock(mutex_);
  rows_ += added;
  const Clock::time_point now = Clock::now();
  if (!singer::ShowsProgress() || now - shown_at_ < kRedrawInterval) return;
  shown_at_ = now;
  const std::chrono::duration<double> elapsed = now - started_at_;
  const double rate = static_cast<double>(rows_) / elapsed.count();
  std::string line = fmt::format("[{}/{}] {}  {}", std::min(tables_ended_ + 1, tables_), tables_,
                                 stream, WithCommas(table_rows));
  const bool predictable = expected > table_rows && rows_ > 0;
  if (predictable) line += " of about " + WithCommas(expected);
  line += fmt::format(" rows  {} rows/s", WithCommas(static_cast<std::uint64_t>(rate)));
  if (predictable) {
    const std::chrono::duration<double> left(static_cast<double>(expected - table_rows) / rate);
    line +=
        fmt::format("  {} left", singer::FormatDuration(std::chrono::ceil<singer::Duration>(left)));
  }
  singer::ShowProgress(line);
}

void Progress::EndTable() {
  const std::lock_guard lock(mutex_);
  ++tables_ended_;
}

std::string Progress::Summary() const {
  const std::lock_guard lock(mutex_);
  const auto elapsed = std::chrono::ceil<singer::Duration>(Clock::now() - started_at_);
  return fmt::format("Read {} from {} in {}.", Counted(rows_, "row"),
                     Counted(tables_ended_, "table"), singer::FormatDuration(elapsed));
}

}  // namespace tap
