// Where the runs of any view lie. It answers the questions of matrix.cuh from the view's loops.
#pragma once

#include "templates/source/operands.cuh"

namespace redux::kernel {

// Leaves the remainder in `number`.
inline u64 divide(u64& number, const Divisor& divisor) {
  const u64 quotient = multiply_high(2 * number, divisor.magic) >> divisor.shift;
  number -= quotient * divisor.value;
  return quotient;
}

template <class Element>
inline auto loops_of(const View& view) {
  return reinterpret_cast<const Loop<operands_of<Element>>*>(view.loops);
}

// Adds the steps to each of several turns of a nest of loops, of which the first is the innermost.
template <int operands, int count>
inline void descend(const Loop<operands>* loop, u32 depth, u64 (&turns)[count],
                    Steps<operands> (&steps)[count]) {
  // NVRTC sometimes loses the pragma, and unrolls any loop whose count it can see.
#pragma unroll 1
  for (; depth > 1; depth = compute_now(i32(depth - 1)), ++loop) {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const u64 outer_turns = divide(turns[i], loop->size);
      steps[i].add(*loop, turns[i]);
      turns[i] = outer_turns;
    }
  }
  if (depth == 0) return;
#pragma unroll
  for (int i = 0; i < count; ++i) steps[i].add(*loop, turns[i]);
}

template <int operands>
inline Steps<operands> steps_to(const Loop<operands>* loop, u32 depth, u64 turn) {
  u64 turns[] = {turn};
  Steps<operands> steps[1] = {};
  descend(loop, depth, turns, steps);
  return steps[0];
}

template <class Element>
inline auto start_of(const ViewArguments& arguments, u64 output) {
  const View& view = arguments.view;
  return steps_to(loops_of<Element>(view) + view.reduced, view.kept, output);
}

template <class Element>
inline u64 place_of(const ViewArguments& arguments, u64 output) {
  return start_of<Element>(arguments, output).place;
}

template <class Element, int count>
inline void go_down(const ViewArguments& arguments, Cursor<Element> start, u64 first, i32 apart,
                    Cursor<Element> (&to)[count]) {
  u64 turns[count];
  Steps<operands_of<Element>> steps[count] = {};
#pragma unroll
  for (int i = 0; i < count; ++i) turns[i] = first + u32(i * apart);
  descend(loops_of<Element>(arguments.view), arguments.view.reduced, turns, steps);
#pragma unroll
  for (int i = 0; i < count; ++i) to[i] = start + steps[i];
}

}  // namespace redux::kernel
