// Strategy `multipass`: each block stores a partial, and a second kernel combines them.
#include "runtime/src/strategies/flat.hpp"

namespace redux::core {

StrategyInfo multipass_strategy() {
  StrategyInfo row = flat_strategy({"finish/multipass.cuh", "Multipass"}, /*rank=*/3);
  row.exact_kernel = {"exact/finish.cuh", "ExactMultipass"};
  row.has_second_pass = true;
  return row;
}

}  // namespace redux::core
