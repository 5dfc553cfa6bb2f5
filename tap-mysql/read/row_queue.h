#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "tap-mysql/mysql/cell.h"

namespace tap {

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

}  // namespace tap
