#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

namespace singer::test {

// Seeded choices, the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t Bits() { return engine_(); }
  int Between(int least, int most) {
    return least + static_cast<int>(Bits() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool OneIn(int chances) { return Between(1, chances) == 1; }
  std::string Pick(std::initializer_list<std::string> choices) {
    return choices.begin()[Bits() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace singer::test
