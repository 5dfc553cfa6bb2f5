#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/sandbox.h"

namespace singer::test {

// More rows than go between two STATEs.
inline constexpr int kOrders = 25'000;

// Rows of this many bytes overflow every buffer between server and target, so that the server is
// still sending while a Relay is paused.
inline constexpr int kWideRow = 1000;

// Creates the table `orders`, whose column `u` the server stamps.
void CreateOrders(Sandbox& sandbox, int rows = kOrders, int row_bytes = 100);

// Whether one more run succeeds and ends with a sound file and a right copy.
[[nodiscard]] testing::AssertionResult Recovers(Sandbox& sandbox);

}  // namespace singer::test
