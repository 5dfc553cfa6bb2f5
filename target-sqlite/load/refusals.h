#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/errors.h"

namespace target {

// The reads of tap-mysql that the target could not take, while it goes on with the others. The tap
// does not know, so in its later states their bookmarks must be put back.
class Refusals {
 public:
  // Logs the reason.
  void Add(const std::string& id, const std::string& stream, const singer::Error& reason);

  // The read was taken, but its table needs reading again, so later states get no bookmark for it.
  void Withhold(const std::string& id) { withheld_.insert(id); }

  // Nothing since the last state was kept, so the next one gets that state's bookmarks.
  void PutBackAll() { puts_back_all_ = true; }

  [[nodiscard]] bool Has(const std::string& id) const { return bookmarks_.contains(id); }
  [[nodiscard]] bool empty() const { return bookmarks_.empty(); }

  // Call with every state, the opening one too. Returns it with each refused read's bookmark as it
  // was before the refusal.
  const std::string& Amend(std::string state);

  // Nothing if no read was refused.
  [[nodiscard]] std::optional<singer::Error> Failure() const;

 private:
  std::string last_state_;
  std::map<std::string, std::string> bookmarks_;  // By id. Empty text where there was none.
  std::vector<std::string> streams_;
  std::set<std::string> withheld_;
  bool puts_back_all_ = false;
  singer::ExitCode code_ = singer::ExitCode::kRetry;
};

}  // namespace target
