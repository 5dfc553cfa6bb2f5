#pragma once

#include <string>
#include <vector>

namespace tap {

// A list of globs, of which those that begin with ! exclude. A thing may go by several names.
class Patterns {
 public:
  explicit Patterns(const std::vector<std::string>& written);

  // Whether no pattern excludes the thing, and one includes it or none includes anything.
  [[nodiscard]] bool Admit(const std::vector<std::string>& names) const;

  // Whether a pattern other than * includes it.
  [[nodiscard]] bool AskFor(const std::vector<std::string>& names) const;

  // A sentence for each pattern that matches none of `names`. `what` is "table" or "column".
  [[nodiscard]] std::vector<std::string> Unmatched(const std::vector<std::string>& names,
                                                   std::string_view what) const;

 private:
  std::vector<std::string> includes_;
  std::vector<std::string> excludes_;
};

}  // namespace tap
