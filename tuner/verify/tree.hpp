// The very bits of mode `invariant`, worked out on the host. Of the templates' code it has only
// their exp and log.
#pragma once

#include <functional>

#include "tuner/verify/reference.hpp"

namespace redux::tuner {

struct TreeInput {
  std::uint64_t length;
  std::function<std::optional<Term>(std::uint64_t index)> element;  // empty if a mask hides it
  // Optional. Stretches of one length that get the same number have the same elements.
  std::function<std::optional<std::uint64_t>(std::uint64_t first, std::uint64_t length)> likeness;
};

// In mode invariant, puts the tree's bits in place of the answer's words that round. The elements'
// squares must be within the range of an f64.
Expected with_bits_of_tree(Expected answer, const Problem& problem, const TreeInput& input,
                           double ddof = 0);

}  // namespace redux::tuner
