#include <cublas_v2.h>

#include "bench/contenders.hpp"

namespace bench {
namespace {

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
  }
}

cublasHandle_t make_handle() {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle));
  check_blas(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  return handle;
}

}  // namespace

Contender cublas_call(const Case& job, cudaStream_t stream) {
  constexpr std::size_t workspace_bytes = 32 << 20;
  static cublasHandle_t handle = make_handle();
  static void* const workspace = allocate(workspace_bytes).release();
  check_blas(cublasSetStream(handle, stream));
  check_blas(cublasSetWorkspace(handle, workspace, workspace_bytes));
  return {[=](const void* input, Outputs* outputs) {
    const auto size = static_cast<int>(job.size);
    const auto* x = static_cast<const float*>(input);
    const auto* y = static_cast<const float*>(job.second_input(input));
    auto* result = reinterpret_cast<float*>(outputs->data());
    check_blas(job.operation.op == Op::asum   ? cublasSasum(handle, size, x, 1, result)
               : job.operation.op == Op::norm ? cublasSnrm2(handle, size, x, 1, result)
                                              : cublasSdot(handle, size, x, 1, y, 1, result));
  }};
}

}  // namespace bench
