// A caller's problem, checked and in its canonical form. The Python package keeps these, so that a
// call that it has met before goes straight to its plan.
#pragma once

#include <redux/redux.h>

#include "runtime/src/library/library.hpp"

struct redux_library : redux::core::Library {
  using Library::Library;
};

namespace redux::core {

struct Request {
  Problem problem;
  Extras extras;
  const redux_shape* up_to = nullptr;
  Order order = Order::any;  // that its shapes keep
};

// With REDUX_DTYPE_AUTO, the accumulator is wide enough for a value of dtype `value`.
Request take_problem(const redux_problem* given, Dtype value = REDUX_DTYPE_AUTO);

inline Library& library_or_default(redux_library* library) {
  return library ? *library : Library::process_default();
}

// Null if it has none.
const redux_map* map_of(const redux_problem* given);
// Checks its struct, and that it has the arrays that it counts.
const redux_map& take_map(const redux_map* given);
// All of a map but its addresses and its scalars' values.
std::string fingerprint_of(const redux_map& map);

// One that tells which GPU a call is for, if its thread has no context.
const void* any_pointer(const redux_buffers& buffers, const Placement& placement);

// For a map, both take it from the buffers.
void reduce(redux_library* library, const Request& request, const redux_buffers& buffers,
            CUstream stream);
void reduce_to_host(redux_library* library, const Request& request, const redux_buffers& buffers,
                    CUstream stream);

}  // namespace redux::core
