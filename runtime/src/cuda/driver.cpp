#include "runtime/src/cuda/driver.hpp"

#include <dlfcn.h>

#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/problem/error.hpp"

namespace redux::core {
namespace {

// Asking for every function at one version keeps later changes of signature away from us.
constexpr int api_version = 12000;

template <class Function>
Function find_export(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
}

void* find_function(const char* name, int version = api_version) {
  const auto lookup = find_export<PFN_cuGetProcAddress_v12000>("cuGetProcAddress_v2");
  void* function = nullptr;
  if (lookup) lookup(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  if (!function)
    fail(REDUX_ERROR_NO_DEVICE, "the NVIDIA driver lacks {}; install 525 or later", name);
  return function;
}

std::string describe(const Driver& api, CUresult result) {
  const char* name = nullptr;
  const char* text = nullptr;
  api.GetErrorName(result, &name);
  api.GetErrorString(result, &text);
  if (!name || !text) return fmt::format("CUDA error {}", static_cast<int>(result));
  return fmt::format("{} ({})", text, name);
}

}  // namespace

Driver open_driver() {
  const std::optional<int> version = installed_driver_version();
  if (!version) {
    fail(REDUX_ERROR_NO_DEVICE,
         "no NVIDIA driver was found (libcuda.so.1); install 525 or later, or give this container "
         "a GPU");
  }
  if (*version < api_version) {
    fail(REDUX_ERROR_NO_DEVICE, "the NVIDIA driver serves CUDA {}, not 12.0; install 525 or later",
         version_text(*version));
  }
  Driver api{};
  api.version = *version;
#define REDUX_FIND(function, version) \
  api.function = reinterpret_cast<decltype(api.function)>(find_function("cu" #function));
  REDUX_DRIVER_FUNCTIONS(REDUX_FIND)
#undef REDUX_FIND
  if (constexpr int green_version = 12050; *version >= green_version) {
    api.StreamGetCtx_v2 = reinterpret_cast<decltype(api.StreamGetCtx_v2)>(
        find_function("cuStreamGetCtx", green_version));
    api.CtxFromGreenCtx = reinterpret_cast<decltype(api.CtxFromGreenCtx)>(
        find_function("cuCtxFromGreenCtx", green_version));
  }
  if (const CUresult result = api.Init(0); result != CUDA_SUCCESS) {
    throw Error(REDUX_ERROR_NO_DEVICE,
                fmt::format("no usable GPU: {}; check nvidia-smi and CUDA_VISIBLE_DEVICES",
                            describe(api, result)),
                result);
  }
  return api;
}

std::optional<int> installed_driver_version() {
  const auto get_version = find_export<PFN_cuDriverGetVersion_v2020>("cuDriverGetVersion");
  int version = 0;
  // The toolkit's stub library has the function, and fails it.
  if (!get_version || get_version(&version) != CUDA_SUCCESS) return std::nullopt;
  return version;
}

void throw_cuda_error(CUresult result, std::string_view call) {
  throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? REDUX_ERROR_OUT_OF_MEMORY : REDUX_ERROR_CUDA,
              fmt::format("{} failed: {}", call, describe(driver(), result)), result);
}

}  // namespace redux::core
