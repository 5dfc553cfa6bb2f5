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
  const std::lock_guard lock(mutex_);
  if (ids_.empty()) return;
  throw singer::Error(fmt::format("Not synced: {}.", singer::JoinFirstFew(ids_)), code_);
}

}  // namespace tap
