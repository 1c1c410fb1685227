#include "tuner/ladder/steps.hpp"

#include <algorithm>

namespace redux::tuner::ladder {
namespace {

using std::uint64_t;

// At least one, since even an empty input has a result to write.
uint64_t groups_of(uint64_t each, uint64_t count) {
  return std::max<uint64_t>(1, (count + each - 1) / each);
}

uint64_t blocks_for(const Rung& rung, uint64_t elements) {
  return groups_of(rung.block_size * step_of(rung).loads, elements);
}

Grid grid_for(const Rung& rung, uint64_t elements) {
  return {.blocks = static_cast<unsigned>(blocks_for(rung, elements)),
          .block_size = rung.block_size,
          .shared_bytes = shared_bytes(rung)};
}

Launch over(const Rung& rung, const std::string& kernel, const float* in, float* out, uint64_t n) {
  return {kernel, grid_for(rung, n), {to_address(in), to_address(out), n}};
}

Launch clearing(const Step& step, float* result) {
  return {
      step.op == REDUX_OP_MAX ? "ladder_clear_max" : "ladder_clear", {1, 1}, {to_address(result)}};
}

std::vector<Launch> in_place(const Rung& rung, const Call& call) {
  if (call.size == 0) return {clearing(step_of(rung), call.result)};
  std::vector all = {over(rung, "ladder_copy", call.input, call.scratch, call.size)};
  for (uint64_t stride = 1; stride < call.size; stride *= 2) {
    const uint64_t pairs = groups_of(stride, call.size) / 2;
    all.push_back({step_of(rung).kernel(),
                   grid_for(rung, pairs),
                   {to_address(call.scratch), call.size, stride}});
  }
  all.push_back(over(rung, "ladder_copy", call.scratch, call.result, 1));
  return all;
}

// Each pass writes its sums after those that it reads.
std::vector<Launch> in_passes(const Rung& rung, const Call& call) {
  std::vector<Launch> all;
  const float* in = call.input;
  float* out = call.scratch;
  uint64_t left = call.size;
  while (blocks_for(rung, left) > 1) {
    all.push_back(over(rung, step_of(rung).kernel(), in, out, left));
    left = blocks_for(rung, left);
    in = out;
    if (out) out += left;  // there is no scratch when launches are only counted
  }
  all.push_back(over(rung, step_of(rung).kernel(), in, call.result, left));
  return all;
}

}  // namespace

uint64_t scratch_floats(const Rung& rung, uint64_t size) {
  switch (step_of(rung).finish) {
    case Finish::in_place: return size;
    case Finish::passes: return 2 * blocks_for(rung, size);  // later passes write fewer in all
    case Finish::barrier: return blocks_for(rung, size);
    default: return 0;
  }
}

uint64_t atomic_count(const Rung& rung, uint64_t size) {
  switch (step_of(rung).finish) {
    case Finish::thread_atomics: return size;
    case Finish::warp_atomics: return blocks_for(rung, size) * (rung.block_size / 32);
    case Finish::block_atomics: return blocks_for(rung, size);
    default: return 0;
  }
}

unsigned shared_bytes(const Rung& rung) {
  const Finish finish = step_of(rung).finish;
  const bool has_tree =
      finish == Finish::passes || finish == Finish::block_atomics || finish == Finish::barrier;
  return has_tree ? rung.block_size * sizeof(float) : 0;
}

std::vector<Launch> launches(const Rung& rung, const Call& call, unsigned resident_blocks) {
  const Step& step = step_of(rung);
  if (step.finish == Finish::in_place) return in_place(rung, call);
  if (step.finish == Finish::passes) return in_passes(rung, call);

  Launch whole = over(rung, step.kernel(), call.input, call.result, call.size);
  if (step.finish != Finish::barrier) return {clearing(step, call.result), whole};
  whole.grid.blocks = std::min(whole.grid.blocks, resident_blocks);
  whole.grid.start = Start::together;
  whole.parameters.back() = to_address(call.scratch);
  return {whole};
}

}  // namespace redux::tuner::ladder
