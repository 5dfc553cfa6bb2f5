#include "target-sqlite/load/versions.h"

namespace target {

VersionedLoads::Step VersionedLoads::OnRecord(std::int64_t version, bool resuming) {
  if (open_ == version) return Step::kNothing;
  whole_ = IsFreshStart(version, resuming);
  open_ = version;
  announced_.reset();
  return whole_ ? Step::kBegin : Step::kAbandon;
}

VersionedLoads::Step VersionedLoads::OnActivate(std::int64_t version, bool resuming) {
  Step step = Step::kNothing;
  if (open_ == version) {
    step = whole_ ? Step::kReplace : Step::kAbandon;
  } else if (announced_ == version && IsFreshStart(version, resuming)) {
    step = Step::kReplaceAll;
  } else {
    announced_ = version;
    return step;
  }
  open_.reset();
  history_ = {version, false};
  return step;
}

void VersionedLoads::OnUnversionedRecord() { sent_unnoted_ |= !open_; }

// Rows of an earlier read do not belong to the load that may follow.
void VersionedLoads::OnSchema() { sent_unnoted_ = sent_unnoted_ && announced_; }

void VersionedLoads::OnState() {
  if (open_) history_ = {open_, true};
}

bool VersionedLoads::IsFreshStart(std::int64_t version, bool resuming) const {
  return !resuming && !open_ && !sent_unnoted_ && !history_.unclosed && version > history_.last;
}

}  // namespace target
