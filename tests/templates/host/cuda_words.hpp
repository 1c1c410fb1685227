// What the generated source needs of CUDA, besides the intrinsics, for the host's compiler to take
// it as it is.
#pragma once

#include "templates/core/intrinsics.cuh"
#include "tests/templates/hosted.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(threads, blocks)
// NOLINTEND(bugprone-reserved-identifier)

namespace redux::test {

template <class Arguments>
const Arguments& arguments_for(void (* /*kernel*/)(Arguments), const void* address) {
  return *static_cast<const Arguments*>(address);
}

}  // namespace redux::test

#define REDUX_HOST(kernel)                                     \
  const bool is_added_##kernel = redux::test::add_entry_point( \
      #kernel, [](const void* at) { kernel(redux::test::arguments_for(kernel, at)); });
