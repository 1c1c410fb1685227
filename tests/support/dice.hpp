// The seeded choices that random cases are made from.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <random>

namespace redux::test {

struct Dice {
  std::mt19937_64& random;

  std::uint64_t below(std::uint64_t limit) { return random() % std::max<std::uint64_t>(limit, 1); }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  // From 1 to `most`, each doubling as likely as the next, and often a power of two.
  std::uint64_t count_up_to(std::uint64_t most) {
    const std::uint64_t power = std::uint64_t{1} << below(std::bit_width(most));
    return std::clamp<std::uint64_t>(power + below(2) * below(power), 1,
                                     std::max<std::uint64_t>(most, 1));
  }

  // Often none, and often enough to keep a vector's alignment.
  std::uint64_t padding() { return below(2) * (one_in(2) ? 16 : below(5)); }
};

}  // namespace redux::test
