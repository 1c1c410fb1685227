// Which GPUs run a cubin. An architecture is written as 86 for sm_86.
#pragma once

namespace redux::core {

// Those of Xavier, Orin and Thor, which NVIDIA's promise of binary compatibility leaves out.
constexpr bool is_tegra(int arch) { return arch == 72 || arch == 87 || arch == 101 || arch == 110; }

// A cubin runs on its own architecture, and on the later ones of the same major version.
constexpr bool runs_on(int cubin_arch, int gpu_arch) {
  if (is_tegra(cubin_arch) || is_tegra(gpu_arch)) return cubin_arch == gpu_arch;
  return cubin_arch / 10 == gpu_arch / 10 && cubin_arch <= gpu_arch;
}

}  // namespace redux::core
