// Tells the driver's errors that a kernel can cause from the faults of the machine.
#pragma once

#include <cuda.h>

namespace redux::core {

// Of an error in loading a cubin: whether another cubin might load.
constexpr bool blames_image(int cuda_error) {
  switch (cuda_error) {
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_NOT_FOUND: return true;
    default: return false;
  }
}

// Of an error in loading or running a kernel. A GPU that is failing may give these too.
constexpr bool may_blame_kernel(int cuda_error) {
  switch (cuda_error) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return true;
    default: return blames_image(cuda_error);
  }
}

}  // namespace redux::core
