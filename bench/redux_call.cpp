#include "bench/contenders.hpp"

namespace bench {

Call redux_call(const Case& job, cudaStream_t stream, const redux::Options& options) {
  return [=](const void* data, Outputs* outputs) {
    const redux::Input input(data, job.type.dtype);
    const redux::Output value(&outputs->value, job.value_dtype());
    switch (job.operation.op) {
      case Op::sum: return redux::sum(input, job.size, value, stream, options);
      case Op::min: return redux::min(input, job.size, value, stream, options);
      case Op::max: return redux::max(input, job.size, value, stream, options);
      case Op::argmin:
        return redux::argmin(input, job.size, value, &outputs->index, stream, options);
      case Op::argmax:
        return redux::argmax(input, job.size, value, &outputs->index, stream, options);
    }
  };
}

}  // namespace bench
