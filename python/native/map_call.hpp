// One call of a map, with all but its addresses and its scalars' values settled. Lists, an index
// and keys come this way too. If their map only names one input, the plain call is made.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "python/native/planned.hpp"
#include "runtime/src/api/request.hpp"

namespace redux::python {

class MapCall {
 public:
  // From the JSON that redux/_map_launch.py writes. Refuses a call that libredux would.
  explicit MapCall(const std::string& description);

  const core::Problem& problem() const { return request_.problem; }

  // A copy with its kernels loaded, for the current context's GPU.
  MapCall planned(const core::Gpu& gpu) const;
  const Planned& plan() const { return *planned_; }

  // The inputs are the operands that are in the GPU's memory, with each array of a list, and then
  // any offsets, index or keys. The outputs are those that are wanted, and then any side outputs.
  void run(std::span<void* const> inputs, std::span<const std::uint64_t> scalars,
           std::span<void* const> outputs, redux_stream stream) const;

 private:
  struct Structs;

  std::shared_ptr<const Structs> structs_;
  core::Request request_;
  std::shared_ptr<const Planned> planned_;
};

}  // namespace redux::python
