#include "tap-mysql/output/channel.h"

#include "common/signals.h"

namespace tap {

Output& Channel::Flush() {
  singer::ThrowIfStopRequested();
  if (!turn_) turn_.lock();
  output_.Write(buffer_.view());
  buffer_.Truncate(0);
  return output_;
}

void Channel::End(const Report& report) {
  Flush().AddReport(report);
  output_.PrintStateIfDue();
  turn_.unlock();
}

void Channel::Fail(const std::string& id, const std::string& error) {
  buffer_.Truncate(0);
  if (!turn_) turn_.lock();
  output_.AddReport({.id = id, .outcome = Outcome::kFailed, .error = error});
  // The target must drop the read's rows before any other follow them.
  output_.PrintState();
  turn_.unlock();
}

}  // namespace tap
