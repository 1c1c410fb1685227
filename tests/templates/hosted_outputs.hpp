// Memory for what a hosted kernel writes.
#pragma once

#include <cstring>
#include <vector>

#include "tests/support/reference.hpp"

namespace redux::test {

// The two outputs of one result, each of its very length for AddressSanitizer.
struct HostedOutputs {
  HostedOutputs(const Expected& sample, std::uint64_t count)
      : dtypes{sample.value_dtype, sample.second_dtype()},
        arrays{std::vector<char>(count * core::size_of(dtypes[0]), 0x7b),
               std::vector<char>(sample.words.size() == 2 ? count * core::size_of(dtypes[1]) : 0,
                                 0x7b)} {}

  core::Reduction::Outputs outputs() {
    return {{{arrays[0].data(), dtypes[0]}, {arrays[1].data(), dtypes[1]}}};
  }

  tuner::Answer at(std::uint64_t output) const {
    tuner::Answer answer{};
    for (const int i : {0, 1}) {
      const std::size_t width = core::size_of(dtypes[i]);
      if (!arrays[i].empty()) std::memcpy(&answer[i], &arrays[i][output * width], width);
    }
    return answer;
  }

  std::array<core::Dtype, 2> dtypes;
  std::array<std::vector<char>, 2> arrays;
};

}  // namespace redux::test
