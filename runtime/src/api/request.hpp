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
};

// With REDUX_DTYPE_AUTO, the accumulator is wide enough for a value of dtype `value`.
Request take_problem(const redux_problem* given, Dtype value = REDUX_DTYPE_AUTO);

inline Library& library_or_default(redux_library* library) {
  return library ? *library : Library::process_default();
}

// One that tells which GPU a call is for, if its thread has no context.
inline const void* any_pointer(const redux_buffers& buffers) {
  if (buffers.input) return buffers.input;
  return buffers.value ? buffers.value : buffers.second_output;
}

void reduce(redux_library* library, const Request& request, const redux_buffers& buffers,
            CUstream stream);

}  // namespace redux::core
