#include "tests/faults/orders.h"

#include <fmt/core.h>

namespace singer::test {

void CreateOrders(Sandbox& sandbox, int rows, int row_bytes) {
  sandbox.source().Execute(fmt::format(
      "CREATE TABLE orders (id INT PRIMARY KEY, note VARCHAR(2000), "
      "u TIMESTAMP DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP);"
      "INSERT INTO orders SELECT n, REPEAT('x', {}), '2020-01-01' + INTERVAL n MINUTE FROM {}",
      row_bytes, Numbers(1, rows)));
}

testing::AssertionResult Recovers(Sandbox& sandbox) {
  const SyncOutcome outcome = sandbox.Sync();
  if (!outcome.Succeeded()) return testing::AssertionFailure() << outcome;
  const std::string soundness = sandbox.Copy().Text("PRAGMA integrity_check");
  if (soundness != "ok") return testing::AssertionFailure() << soundness;
  const std::string differences = sandbox.Differences();
  if (!differences.empty()) return testing::AssertionFailure() << differences;
  return testing::AssertionSuccess();
}

}  // namespace singer::test
