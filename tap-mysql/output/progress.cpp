#include "tap-mysql/output/progress.h"

#include "common/log.h"
#include "common/text.h"
#include "common/time.h"

namespace tap {
namespace {

using singer::Counted;
using singer::WithCommas;

constexpr std::chrono::milliseconds kRedrawInterval(100);

}  // namespace

Progress::~Progress() { singer::ShowProgress({}); }

void Progress::Advance(const std::string& stream, std::uint64_t added, std::uint64_t table_rows,
                       std::uint64_t expected) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  rows_ += added;
  if (rows_ == 0) first_row_at_ = now;
  if (!Redraws(now)) return;
  std::vector<std::string> parts = {stream, Counted(table_rows, "row")};
  if (rows_ > 0) {
    using Seconds = std::chrono::duration<double>;
    const double rate = static_cast<double>(rows_) / Seconds(now - first_row_at_).count();
    if (expected > table_rows) {
      const Seconds left(static_cast<double>(expected - table_rows) / rate);
      parts.push_back(singer::FormatDuration(std::chrono::ceil<singer::Duration>(left)) + " left");
    }
    parts.push_back(WithCommas(static_cast<std::uint64_t>(rate)) + " rows/s");
  }
  Draw(std::move(parts));
}

void Progress::Compare(const std::string& stream, std::uint64_t added, std::uint64_t table_rows) {
  const std::lock_guard lock(mutex_);
  rows_compared_ += added;
  if (Redraws(Clock::now())) Draw({stream, Counted(table_rows, "row") + " compared"});
}

bool Progress::Redraws(Clock::time_point now) {
  if (!singer::ShowsProgress() || now - shown_at_ < kRedrawInterval) return false;
  shown_at_ = now;
  return true;
}

void Progress::Draw(std::vector<std::string> parts) const {
  parts.push_back(fmt::format("table {} of {}", std::min(tables_ended_ + 1, tables_), tables_));
  singer::ShowProgress(parts);
}

void Progress::EndTable() {
  const std::lock_guard lock(mutex_);
  ++tables_ended_;
}

void Progress::SkipTable() {
  const std::lock_guard lock(mutex_);
  ++tables_skipped_;
  --tables_;
}

std::string Progress::Summary() const {
  const std::lock_guard lock(mutex_);
  const auto elapsed = std::chrono::ceil<singer::Duration>(Clock::now() - started_at_);
  std::string summary =
      fmt::format("Sent {} from {} in {}.", Counted(rows_, "row"), Counted(tables_ended_, "table"),
                  singer::FormatDuration(elapsed));
  if (rows_compared_ > 0) summary += fmt::format(" Compared {}.", Counted(rows_compared_, "row"));
  if (tables_skipped_ > 0) {
    summary += fmt::format(" {} not due.", Counted(tables_skipped_, "table"));
  }
  return summary;
}

}  // namespace tap
