// The kernels that the host runs. The build writes out the source that the runtime generates for
// each, and compiles it with the host's compiler.
#pragma once

#include <string>
#include <vector>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::test {

struct Hosted {
  core::Problem problem;  // of no elements
  core::Config config;
};

// Every operator, under one strategy or another.
const std::vector<Hosted>& flat_kernels();
// By `single`, `atomic` and `multipass`.
std::vector<Hosted> exact_kernels(core::Dtype dtype);
// Of `dot`, `sumsq`, `asum` and `mean`.
std::vector<Hosted> other_exact_kernels();
Hosted wide_rounding_kernel();
// Of mode invariant, and of exact sums of rows, columns and views.
std::vector<Hosted> chunked_kernels();
// Between them, every way in which an operator folds and stores. A GPU tries every operator.
std::vector<Hosted> tiled_kernels();
// For lists and keys, by one of their strategies.
std::vector<Hosted> ragged_kernels(core::Strategy strategy);
// A sum of each dtype that a user wrote. That of f32 has an accumulator aligned to 32 bytes.
std::vector<Hosted> own_kernels();
// Of map_samples.hpp.
std::vector<Hosted> map_kernels();

std::vector<Hosted> hosted_kernels();

// The generated files enter their kernels here. One takes the address of its arguments.
using EntryPoint = void (*)(const void*);
bool add_entry_point(const std::string& name, EntryPoint run);

}  // namespace redux::test
