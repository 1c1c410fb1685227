// The right answer of a built-in operator, worked out on the host with none of the templates' code.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/trial.hpp"
#include "tuner/verify/scalar.hpp"

namespace redux::tuner {

// An element that the input has `repeats` times.
struct Term {
  Number value;
  Number other = 0;  // the second input's
  std::uint64_t repeats = 1;
  std::uint64_t first = 0;  // the index at which it first stands
};

// What a kernel wrote: its value and then its second output, or its record. A word each.
using Answer = std::array<std::uint64_t, 5>;

struct Expectation {
  Dtype dtype;
  Number value;
  Number tolerance = 0;
};

struct Expected {
  Dtype value_dtype;  // to ask the kernel for
  std::vector<Expectation> words;

  Dtype second_dtype() const { return words.size() == 2 ? words[1].dtype : REDUX_DTYPE_I64; }

  // Differs from the right answer in every output.
  Answer poison() const;

  // Says what is wrong with the answer, if anything.
  std::optional<std::string> fault_in(const Answer& answer) const;
};

// The widest that the problem gives without further rounding.
Dtype widest_value(const Problem& problem);

// The tolerances are the error bounds that the manual promises.
Expected expected_of(const Problem& problem, std::vector<Term> terms, double ddof = 0);

}  // namespace redux::tuner
