#include "runtime/src/cuda/gpu.hpp"

#include <array>

namespace redux::core {
namespace {

int attribute_of(CUdevice handle, CUdevice_attribute which) {
  int value = 0;
  REDUX_CU(DeviceGetAttribute, &value, which, handle);
  return value;
}

Gpu query(int ordinal) {
  CUdevice handle = 0;
  REDUX_CU(DeviceGet, &handle, ordinal);
  const auto attribute = [handle](CUdevice_attribute which) { return attribute_of(handle, which); };

  std::array<char, 256> name{};
  REDUX_CU(DeviceGetName, name.data(), name.size() - 1, handle);
  std::size_t memory = 0;
  REDUX_CU(DeviceTotalMem, &memory, handle);

  constexpr std::size_t gib = std::size_t{1} << 30;
  const Device model{
      .name = name.data(),
      .arch = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .memory_gib = static_cast<int>((memory + gib - 1) / gib),
  };
  return {
      .ordinal = ordinal,
      .handle = handle,
      .model = model,
      .threads_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .drives_display = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
      .has_memory_pools = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0,
      .has_virtual_memory = attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) != 0,
      .shares_page_tables =
          attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) != 0,
  };
}

std::vector<Gpu> query_all() {
  int count = 0;
  REDUX_CU(DeviceGetCount, &count);
  if (count == 0) fail(REDUX_ERROR_NO_DEVICE, "no GPU was found; check nvidia-smi");
  std::vector<Gpu> all;
  all.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) all.push_back(query(ordinal));
  return all;
}

// 0, for unknown, on an integrated GPU: its memory clock says little of the memory that it shares.
double peak_gbs_of(CUdevice handle) {
  if (attribute_of(handle, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0) return 0;
  const double memory_khz = attribute_of(handle, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  const double bus_bits = attribute_of(handle, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  return 2 * memory_khz * bus_bits / 8 / 1e6;
}

std::vector<Gpu> with_rates(std::vector<Gpu> all) {
  for (Gpu& gpu : all) {
    gpu.model.peak_gbs = peak_gbs_of(gpu.handle);
    gpu.threads_per_block = attribute_of(gpu.handle, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    gpu.warp_size = attribute_of(gpu.handle, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    gpu.clock_khz = attribute_of(gpu.handle, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  }
  return all;
}

// The Python package knows the first by its mode's name.
const char* why_unavailable(const Gpu& gpu) {
  switch (attribute_of(gpu.handle, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)) {
    case CU_COMPUTEMODE_EXCLUSIVE_PROCESS:
      return "the GPU is in exclusive-process mode, and another process holds it; try again when "
             "that has ended";
    case CU_COMPUTEMODE_PROHIBITED:
      return "the GPU's compute mode is prohibited; choose another, or have `nvidia-smi -c` change "
             "it";
    default: return "the GPU is busy or unavailable; check nvidia-smi";
  }
}

}  // namespace

const std::vector<Gpu>& gpus() {
  static const auto& all = *new std::vector<Gpu>(query_all());
  return all;
}

const std::vector<Gpu>& rated_gpus() {
  static const auto& all = *new std::vector<Gpu>(with_rates(gpus()));
  return all;
}

CUcontext retain_primary_context(const Gpu& gpu) {
  CUcontext context = nullptr;
  const CUresult result = driver().DevicePrimaryCtxRetain(&context, gpu.handle);
  if (result == CUDA_ERROR_DEVICE_UNAVAILABLE) {
    throw Error(REDUX_ERROR_NO_DEVICE, why_unavailable(gpu), result);
  }
  check(result, "cuDevicePrimaryCtxRetain");
  return context;
}

}  // namespace redux::core
