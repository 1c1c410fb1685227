// Finds the right answers of a map: a plain kernel writes its values out, and they go to the
// reference of each operator.
#pragma once

#include <map>
#include <vector>

#include "tuner/measure/sequential_fold.hpp"
#include "tuner/verify/map_layout.hpp"
#include "tuner/verify/write_out.cuh"

namespace redux::tuner {

// Throws REDUX_ERROR_INVALID_ARGUMENT if an expression or an operator does not compile.
std::vector<std::uint8_t> compile_write_out(const Problem& problem, int arch);

class MapReference {
 public:
  // The longest run that it takes. All its values come to the host.
  static constexpr std::uint64_t longest_run = 270'001;

  // Throws as SequentialFold does, and overwrites the session's input.
  MapReference(GpuSession& session, const Problem& problem);

  // For each result. The recipe must be laid out at the start of the session's input.
  const std::vector<std::vector<Window>>& windows(const Recipe& recipe);

 private:
  std::vector<Expected> expected(const WriteOutArguments& run,
                                 const std::vector<kernel::Binding>& bindings);

  GpuSession& session_;
  Problem problem_;
  const Map& map_;
  CUkernel kernel_;
  std::map<std::size_t, SequentialFold> folds_;  // of the results whose operators are the user's
  std::map<Recipe, std::vector<std::vector<Window>>> known_;
};

}  // namespace redux::tuner
