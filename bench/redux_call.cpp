#include "bench/contenders.hpp"

namespace bench {

Contender redux_call(const Case& job, cudaStream_t stream, const redux::Options& options) {
  const Op op = job.user_op.value_or(job.operation.op);
  const bool has_index = op == Op::argmin || op == Op::argmax;
  return {[=](const void* data, Outputs* outputs) {
    const redux::Input input(data, job.second_input(data), job.type.dtype);
    const redux::Output value(outputs->data(), job.value_dtype());
    const redux::Output second(has_index || op == Op::minmax ? outputs->data() + 1 : nullptr,
                               has_index ? Dtype::i64 : job.value_dtype());
    redux::reduce(op, input, job.size, value, second, stream, options);
  }};
}

}  // namespace bench
