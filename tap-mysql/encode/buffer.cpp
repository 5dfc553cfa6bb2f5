#include "tap-mysql/encode/buffer.h"

#include <new>

namespace tap {

// realloc moves a large block without copying it, so a huge row is never held twice.
void Buffer::Grow(std::size_t bytes) {
  const std::size_t capacity = size_ + bytes + capacity_ / 4;
  char* const old = data_.release();
  char* const grown = static_cast<char*>(std::realloc(old, capacity));
  data_.reset(grown == nullptr ? old : grown);
  if (grown == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

}  // namespace tap
