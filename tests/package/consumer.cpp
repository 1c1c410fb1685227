// Sums 1000 ones through the C++ interface, in each way that the docs show.
#include <cstdio>
#include <redux/redux.hpp>

#include "scripted_memory.h"

int main() {
  const float* in = scripted_floats(1000);
  float* out = scripted_floats(3);
  redux::Workspace workspace;
  redux::sum(in, 1000, out, 0, {redux::Mode::fast, workspace});

  const redux::Library library({},
                               {/*isolated=*/true, /*no_compile=*/true, redux::Demand::same_shape});
  library.sum(in, 1000, out + 1);
  const auto plan = library.plan({redux::Op::sum, redux::dtype_of<float>, 1000});
  plan(in, out + 2, nullptr);
  std::printf("%g %g %g %s\n", out[0], out[1], out[2],
              plan.choice().match == redux::Match::same_shape ? "tuned" : "borrowed");
}
