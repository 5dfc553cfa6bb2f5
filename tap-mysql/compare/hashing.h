#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/buffer.h"
#include "tap-mysql/compare/digests.h"
#include "tap-mysql/compare/numbering.h"
#include "tap-mysql/read/round.h"

namespace tap {

// A server sends rows faster than it hashes them, so it hashes only where the link is the slower.
// A change of hasher costs a whole read, so the `last` one is kept unless the link is clearly
// unfit for it.
[[nodiscard]] Hasher ChooseHasher(const Settings& settings, Connection& connection,
                                  std::optional<Hasher> last);

// The hashes of one table's rows. The tap's and the server's differ, and are never mixed. The
// arguments must outlive it.
class RowHashes {
 public:
  RowHashes(const Plan& plan, const Numbering& numbering, Hasher hasher)
      : plan_(plan), table_(plan), numbering_(numbering), hasher_(hasher) {}

  // What to select after the plan's fields, for the number and the hash of a row that is sent.
  [[nodiscard]] std::vector<std::string> Extra() const;
  [[nodiscard]] std::uint64_t Of(Row row);

  // Adds the rows that meet a condition to `found`, and sends none. Blocks that are as in `earlier`
  // need not cross the link. Returns the number of rows.
  std::uint64_t Gather(Connection& connection, const Condition& rows, Digests& earlier,
                       Digests& found, Progress& progress);

 private:
  std::uint64_t GatherOnServer(Connection& connection, const Condition& rows, Digests& earlier,
                               Digests& found) const;

  const Plan& plan_;
  TableSql table_;
  const Numbering& numbering_;
  Hasher hasher_;
  singer::Buffer packed_;
};

}  // namespace tap
