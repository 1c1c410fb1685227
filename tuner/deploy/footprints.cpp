#include "tuner/deploy/footprints.hpp"

#include <algorithm>

#include "db/database.hpp"
#include "runtime/src/cuda/context.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "tuner/measure/resources.hpp"
#include "tuner/process/interrupt.hpp"

namespace redux::tuner {

Footprints::Footprints(const Device& device, const Catalog& catalog, bool may_compile)
    : device_(device), catalog_(catalog), may_compile_(may_compile) {}

std::optional<db::Resources> Footprints::of(const Problem& problem, const Choice& choice) {
  // A config that is borrowed from further away was tried as another kernel, or on another GPU.
  const bool is_own =
      choice.match == REDUX_MATCH_SAME_SHAPE || choice.match == REDUX_MATCH_NEAREST_SHAPE;
  const std::optional<db::Resources> known = is_own ? recorded(choice) : std::nullopt;
  return known ? known : loaded(problem, choice.config);
}

std::optional<db::Resources> Footprints::recorded(const Choice& choice) try {
  const std::string& file = choice.series->source;
  db::Database database(file, db::Access::read, check_interrupt);
  if (!winners_.contains(file)) winners_[file] = database.table().winners;

  const Problem tuned = choice.series->problem.at(choice.entry->shape);
  const db::Problem record = to_record(tuned);
  const auto winner =
      std::ranges::find(winners_[file], std::tie(device_, record), &db::Winner::key);
  if (winner == winners_[file].end()) return std::nullopt;
  for (const Mode mode : tuned.kindred_modes()) {
    for (const Trial& trial :
         database.trials(device_, to_record(tuned.in_mode(mode)), winner->toolchain)) {
      if (trial.config == winner->config && is_ok(trial)) return trial.resources;
    }
  }
  return std::nullopt;
} catch (const db::Error&) {
  return std::nullopt;  // the source is no database, as JSON and the shipped winners are not
}

std::optional<db::Resources> Footprints::loaded(const Problem& problem,
                                                const Config& config) const {
  try {
    const auto gpu = std::ranges::find(gpus(), device_, &Gpu::model);
    if (gpu == gpus().end()) return std::nullopt;
    const ContextScope scope(*gpu);
    const Kernel kernel = obtain_kernel(problem, config, catalog_, *gpu, may_compile_);
    return resources_of(kernel.first_pass, *gpu, config.block_size);
  } catch (const Error&) {
    return std::nullopt;  // there is no GPU, it is taken, or the kernel cannot be had
  }
}

}  // namespace redux::tuner
