// Finds the right answers of the user's own operator on the GPU, and checks that it has any.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "tuner/measure/gpu_session.hpp"
#include "tuner/verify/sequential.cuh"

namespace redux::tuner {

// Throws REDUX_ERROR_INVALID_ARGUMENT with the compiler's messages if the operator does not
// compile.
std::vector<std::uint8_t> compile_sequential(const Problem& problem, int arch);

class SequentialFold {
 public:
  // Throws REDUX_ERROR_INVALID_ARGUMENT if the operator's result depends on the order of combining.
  SequentialFold(GpuSession& session, const Problem& problem);

  // The dataset must be laid out in the session.
  const Expected& expected(const Dataset& dataset, const Run& run);
  Expected expected(const SequentialInput& input);

 private:
  void check_laws();
  SequentialInput input_of(const Dataset& dataset, const Run& run) const;
  Expected fold(const SequentialInput& input, unsigned shares, Grouping grouping);

  GpuSession& session_;
  Problem problem_;
  std::vector<CUkernel> kernels_;
  std::map<std::pair<Recipe, Run>, Expected> known_;
};

}  // namespace redux::tuner
