#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace tap {

// Counts the run's rows, and keeps the live line on a terminal. Thread-safe.
class Progress {
 public:
  explicit Progress(std::size_t tables) : tables_(tables) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `table_rows` of about `expected` are now read from `stream`, `added` of them since the last
  // call. `expected` is zero if unknown.
  void Advance(const std::string& stream, std::uint64_t added, std::uint64_t table_rows,
               std::uint64_t expected);
  // The same for rows that are only hashed.
  void Compare(const std::string& stream, std::uint64_t added, std::uint64_t table_rows);
  void EndTable();
  void SkipTable();

  // "Sent 1,204 rows from 3 tables in 45 ms. Compared 50,000 rows."
  [[nodiscard]] std::string Summary() const;

 private:
  using Clock = std::chrono::steady_clock;

  // Whether it is time to draw the line again. If so, it counts as drawn.
  [[nodiscard]] bool Redraws(Clock::time_point now);
  void Draw(std::vector<std::string> parts) const;

  mutable std::mutex mutex_;
  std::size_t tables_;
  std::size_t tables_ended_ = 0;
  std::size_t tables_skipped_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_compared_ = 0;
  Clock::time_point started_at_ = Clock::now();
  Clock::time_point first_row_at_ = started_at_;
  Clock::time_point shown_at_;
};

}  // namespace tap
