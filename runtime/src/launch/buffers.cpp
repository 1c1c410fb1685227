#include "runtime/src/launch/buffers.hpp"

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {
namespace {

Dtype resolve_index(const redux_buffers& given, const Problem& problem) {
  if (!given.index) return REDUX_I64;
  if (!info(problem.op).has_index) refuse("{} gives no index; pass null", info(problem.op).name);
  const Dtype dtype = given.index_dtype == REDUX_AUTO ? REDUX_I64 : given.index_dtype;
  if (dtype != REDUX_I64 && dtype != REDUX_I32) {
    refuse("the index cannot be stored as {}; use i64 or i32", info(dtype).name);
  }
  if (dtype == REDUX_I32 && problem.size > std::uint64_t{1} << 31) {
    refuse("an index into {} elements may not fit in i32; use i64", problem.size);
  }
  return dtype;
}

}  // namespace

Buffers check_buffers(const redux_buffers& given, const Problem& problem, const Target& target) {
  if (!given.input && problem.size > 0)
    refuse("the input is null, but the size is {}", problem.size);
  if (!given.value && !given.index) refuse("the output is null");
  const Dtype value_dtype = resolve_value(problem, given.value ? given.value_dtype : REDUX_AUTO);
  const Dtype index_dtype = resolve_index(given, problem);

  const auto reach = [&](const void* data, Dtype dtype, std::string_view what) -> void* {
    if (!data) return nullptr;
    if (to_address(data) % info(dtype).bytes != 0) {
      refuse("the {} ({}) is not aligned to the {} bytes of {}", what, data, info(dtype).bytes,
             info(dtype).name);
    }
    return device_pointer(data, what, target.gpu, target.is_captured);
  };
  return {.input = problem.size == 0 ? nullptr : reach(given.input, problem.dtype, "input"),
          .value = reach(given.value, value_dtype, "output"),
          .index = reach(given.index, index_dtype, "index output"),
          .value_dtype = value_dtype,
          .index_dtype = index_dtype};
}

}  // namespace redux::core
