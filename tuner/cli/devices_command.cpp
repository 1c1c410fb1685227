// `redux-tune devices`: lists the GPUs.
#include "tuner/cli/commands.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {

ExitStatus devices_command(const Flags& flags) {
  TextTable table({"GPU", "<name", "<arch", "SMs", "warp", "threads/block", "threads/SM", "L2 MiB",
                   "memory GiB", "peak GB/s"});
  Json list = Json::array();
  for (const Gpu& gpu : rated_gpus()) {
    const Device& model = gpu.model;
    table.add({std::to_string(gpu.ordinal), model.name, fmt::format("sm_{}", model.arch),
               std::to_string(model.sm_count), std::to_string(gpu.warp_size),
               std::to_string(gpu.threads_per_block), std::to_string(gpu.threads_per_sm),
               fmt::format("{:g}", double(model.l2_bytes) / (1 << 20)),
               std::to_string(model.memory_gib),
               model.peak_gbs > 0 ? fmt::format("{:.0f}", model.peak_gbs) : "-"});
    list.push_back({{"device", as_json(model)},
                    {"gpu", gpu.ordinal},
                    {"warp_size", gpu.warp_size},
                    {"threads_per_block", gpu.threads_per_block},
                    {"threads_per_sm", gpu.threads_per_sm}});
  }
  if (flags.json) {
    print_json({{"driver_cuda_version", driver().version}, {"gpus", list}});
  } else {
    fmt::print("{}", table.text());
  }
  return done;
}

}  // namespace redux::tuner
