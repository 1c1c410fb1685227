#include "tuner/report/receipt.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "tuner/report/json.hpp"

namespace redux::tuner {
namespace {

// The first branch of NVIDIA's driver that loads code from this major version of CUDA.
std::optional<int> first_driver(int cuda_major) {
  if (cuda_major > 13) return std::nullopt;
  return cuda_major == 13 ? 580 : 525;
}

}  // namespace

void print_receipt(const Receipt& receipt, bool is_json) {
  const std::size_t kernels = receipt.cubins.size();
  std::set<int> archs;
  int cuda_major = 0;
  for (const db::Cubin& cubin : receipt.cubins) {
    archs.insert(cubin.arch);
    cuda_major = std::max(cuda_major, cubin.cuda_major);
  }
  const std::optional<int> branch = kernels > 0 ? first_driver(cuda_major) : std::nullopt;
  if (is_json) {
    return print_json({{"file", receipt.file},
                       {"bytes", receipt.bytes},
                       {"winner_count", receipt.winner_count},
                       {"predictor_count", receipt.predictor_count},
                       {"kernel_count", kernels},
                       {"archs", archs},
                       {"oldest_driver", as_json(branch)}});
  }
  fmt::print(
      "Wrote {} winners{}{} to {}\n", receipt.winner_count,
      receipt.predictor_count > 0
          ? fmt::format("{} {} predictors", kernels > 0 ? "," : " and", receipt.predictor_count)
          : "",
      kernels > 0 ? fmt::format(" and {} kernels for sm_{}", kernels, fmt::join(archs, ", sm_"))
                  : "",
      receipt.file);
  if (kernels > 0) {
    fmt::print("The oldest driver that loads it is {} (CUDA {}).\n",
               branch ? std::to_string(*branch) : "the first for its CUDA", cuda_major);
  }
}

}  // namespace redux::tuner
