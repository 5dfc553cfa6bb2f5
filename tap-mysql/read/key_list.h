#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "tap-mysql/read/read.h"
#include "tap-mysql/read/table_sql.h"

// The keys of all rows that meet a plan's `where`, by which the target removes the others.
namespace tap {

// Whether the copy can be expected to hold every row.
enum class Extent { kWhole, kBounded };

// Does nothing without hints. REQUIRES: the read's rows came from the snapshot that is open.
void SendKeyList(Connection& connection, Extent extent, Read& read);

// A list that is made before its read. What does not fit in one part waits in a temporary file.
class HeldKeyList {
 public:
  // The same scan shows `take` the key of each row that meets `wanted`.
  HeldKeyList(Connection& connection, const Plan& plan, const Condition& wanted,
              const std::function<void(Row)>& take);

  // REQUIRES: the read has sent no row that is not listed.
  void Send(Extent extent, Read& read);

 private:
  std::string_view form_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> earlier_parts_{nullptr, std::fclose};
  std::vector<std::size_t> sizes_;
  std::string last_part_;
};

}  // namespace tap
