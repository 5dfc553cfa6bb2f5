#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace singer {

// Carries items from one thread to another. The receiver takes all that wait at once, so the two
// seldom wake each other, and it holds up to twice `limit` by weight.
template <typename Item>
class Queue {
 public:
  explicit Queue(std::size_t limit) : limit_(limit) {}

  // Adds the item, and waits for room. Returns false once the receiver has closed the queue.
  bool Push(Item item, std::size_t weight) {
    std::unique_lock lock(mutex_);
    waiting_.push_back(std::move(item));
    weight_ += weight;
    changed_.notify_all();
    changed_.wait(lock, [this] { return closed_ || weight_ < limit_; });
    return !closed_;
  }

  // Nothing if no item comes by `deadline`. To wait for good, give none: time_point::max()
  // overflows where the standard library waits by the system clock.
  [[nodiscard]] std::optional<Item> Pop(
      std::optional<std::chrono::steady_clock::time_point> deadline = {}) {
    if (taken_.empty()) {
      std::unique_lock lock(mutex_);
      const auto has_items = [this] { return !waiting_.empty(); };
      if (deadline && !changed_.wait_until(lock, *deadline, has_items)) return {};
      changed_.wait(lock, has_items);
      taken_.swap(waiting_);
      weight_ = 0;
      changed_.notify_all();
    }
    Item item = std::move(taken_.front());
    taken_.pop_front();
    return item;
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  const std::size_t limit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> waiting_;
  std::size_t weight_ = 0;
  bool closed_ = false;
  std::deque<Item> taken_;  // The receiver alone uses it.
};

}  // namespace singer
