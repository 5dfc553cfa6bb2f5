#include "tap-mysql/sync/failures.h"

#include <algorithm>

#include "common/log.h"
#include "common/text.h"

namespace tap {

void Failures::Add(const std::string& id, const singer::Error& error) {
  singer::Log(singer::LogLevel::kError, fmt::format("{}: {}", id, error.what()));
  const std::lock_guard lock(mutex_);
  code_ = ids_.empty() || code_ == error.code() ? error.code() : singer::ExitCode::kFailed;
  ids_.push_back(id);
}

bool Failures::empty() const {
  const std::lock_guard lock(mutex_);
  return ids_.empty();
}

bool Failures::Has(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::find(ids_, id) != ids_.end();
}

void Failures::ThrowIfAny() const {
  constexpr std::size_t kMostNamed = 5;
  const std::lock_guard lock(mutex_);
  if (ids_.empty()) return;
  std::vector<std::string> named = ids_;
  if (named.size() > kMostNamed) {
    named.resize(kMostNamed);
    named.push_back(fmt::format("and {} more", ids_.size() - kMostNamed));
  }
  throw singer::Error(fmt::format("Not synced: {}.", singer::Join(named, ", ")), code_);
}

}  // namespace tap
