// One call of a map, with all but its addresses and its scalars' values settled. Lists, an index
// and keys come this way too. If their map only names one input, the plain call is made.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/src/api/request.hpp"

namespace redux::python {

class MapCall {
 public:
  // From the JSON that redux/_map_launch.py writes. Refuses a call that libredux would.
  explicit MapCall(const std::string& description);

  const core::Problem& problem() const { return request_.problem; }

  struct Choice {
    std::string config;
    core::Match match;
    std::string source;
    std::string reason;
  };

  // A copy with its kernels loaded, for the current context's GPU.
  MapCall planned(const core::Gpu& gpu) const;
  const Choice& choice() const { return choice_; }

  // The inputs are the operands that are in the GPU's memory, with each array of a list, and then
  // any offsets, index or keys. The outputs are those that are wanted, and then any side outputs.
  void run(std::span<void* const> inputs, std::span<const std::uint64_t> scalars,
           std::span<void* const> outputs, redux_stream stream) const;

 private:
  struct Structs;

  std::shared_ptr<const Structs> structs_;
  core::Request request_;
  std::optional<core::Plan> plan_;
  Choice choice_{};
};

}  // namespace redux::python
