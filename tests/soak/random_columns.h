#pragma once

#include <functional>
#include <string>

#include "tests/soak/dice.h"

namespace singer::test {

struct RandomColumn {
  std::string type;
  // An SQL literal, often an extreme one. The server, in its lenient mode, makes it fit.
  std::function<std::string(Dice&)> value;
};

// Of a type that can be part of a primary key.
[[nodiscard]] RandomColumn AnyKeyColumn(Dice& dice);
[[nodiscard]] RandomColumn AnyColumn(Dice& dice);

}  // namespace singer::test
