// What a test can ask of the scripted driver, besides the driver's own functions.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace redux::test {

// Takes the place of the made-up kernels.
using KernelRunner = void (*)(const char* name, const CUlaunchConfig& launch, void** parameters);

template <class Function>
Function* backstage(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

// How often a function, named without its "cu", has been called.
inline int driver_calls(const char* function) {
  return backstage<int(const char*)>("fake_cuda_calls")(function);
}

inline void run_kernels_with(KernelRunner runner) {
  backstage<void(KernelRunner)>("fake_cuda_run_kernels_with")(runner);
}

}  // namespace redux::test
