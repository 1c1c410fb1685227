#include "runtime/src/cuda/module.hpp"

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/problem/cuda_version.hpp"

namespace redux::core {

bool driver_loads(int cuda_major) { return cuda_major <= major_of(driver().version); }

void check_driver_loads(int cuda_major) {
  if (driver_loads(cuda_major)) return;
  fail(REDUX_ERROR_NO_KERNEL,
       "code from CUDA {0} needs a newer driver than this one, which serves {1}; install one for "
       "CUDA {0}, or compile with NVRTC {1}",
       cuda_major, major_of(driver().version));
}

std::vector<CUkernel> load_kernels(std::span<const std::uint8_t> image,
                                   std::span<const std::string> names) {
  const RelaxedCapture relaxed;
  CUlibrary library = nullptr;
  REDUX_CU(LibraryLoadData, &library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  try {
    std::vector<CUkernel> kernels;
    for (const std::string& name : names) {
      REDUX_CU(LibraryGetKernel, &kernels.emplace_back(), library, name.c_str());
      function_of(kernels.back());
    }
    return kernels;
  } catch (...) {
    driver().LibraryUnload(library);
    throw;
  }
}

CUfunction function_of(CUkernel kernel) {
  CUfunction function = nullptr;
  REDUX_CU(KernelGetFunction, &function, kernel);
  return function;
}

void launch_with_parameters(CUkernel kernel, Grid grid, void** parameters, CUstream stream) {
  CUlaunchAttribute start{};
  if (grid.start == Start::early) {
    start.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    start.value.programmaticStreamSerializationAllowed = 1;
  } else if (grid.start == Start::together) {
    start.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    start.value.cooperative = 1;
  }

  CUlaunchConfig config{};
  config.gridDimX = grid.blocks;
  config.blockDimX = grid.block_size;
  config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
  config.hStream = stream;
  config.sharedMemBytes = grid.shared_bytes;
  config.attrs = &start;
  config.numAttrs = grid.start == Start::in_turn ? 0 : 1;
  REDUX_CU(LaunchKernelEx, &config, reinterpret_cast<CUfunction>(kernel), parameters, nullptr);
}

}  // namespace redux::core
