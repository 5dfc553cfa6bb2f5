#include "tap-mysql/read/row_queue.h"

#include <cstring>
#include <utility>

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

}  // namespace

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

}  // namespace tap
