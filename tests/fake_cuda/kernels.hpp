// Plays the part of the kernels. It goes by their names, and never looks at a cubin.
#pragma once

#include <string>

namespace redux::test::fake {

// Returns the made-up microseconds that it took. While `is_timed`, a reduction does no work.
double run_kernel(const std::string& name, const void* arguments, bool is_timed);

// From the text that its cubin holds.
void learn_map(const void* cubin);

}  // namespace redux::test::fake
