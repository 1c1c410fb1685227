#include "tuner/deploy/inspection.hpp"

#include <cmath>
#include <set>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "tuner/search/effort.hpp"
#include "tuner/survey/shapes.hpp"

namespace redux::tuner {
namespace {

// Two cards of one model differ by up to 6%.
constexpr double slower_by = 0.10;

bool is_slower(const Timing& now, const Timing& then) {
  const double allowed =
      std::max(slower_by * then.time_us, 3 * std::hypot(now.noise_us, then.noise_us));
  return !now.disturbed && now.time_us - then.time_us > allowed;
}

std::vector<std::string> changes_since(const db::Toolchain& then, int arch) {
  std::vector<std::string> changes;
  if (then.templates != templates_hash()) changes.emplace_back("templates");
  if (then.driver != driver().version) changes.emplace_back("driver");
  if (then.nvrtc != nvrtc_version(arch)) changes.emplace_back("nvrtc");
  if (then.method != timing_method) changes.emplace_back("method");
  return changes;
}

}  // namespace

std::vector<db::Winner> sample_choices(const Series& series, const Gpu& gpu) {
  std::vector problems = spread_of_shapes(series.problem, Purpose::imagining, 10'000, gpu.model);
  std::ranges::stable_sort(problems, {}, &Problem::bytes);
  std::set<Config> kernels;
  std::vector<db::Winner> choices;
  for (const Problem& problem : problems) {
    const Config& config = series.predictor.value().choose(problem);
    if (kernels.insert(kernel_of(config)).second)
      choices.push_back({series.device, to_record(problem), to_json(config)});
  }
  return choices;
}

Inspector::Inspector(const Gpu& gpu, const Catalog& code, Seconds timeout,
                     std::function<void()> tick)
    : gpu_(gpu), code_(code), supervisor_(gpu.ordinal, timeout, std::move(tick)) {}

Inspection Inspector::inspect(const db::Winner& winner) {
  Inspection finding{winner, from_record(winner.problem).value(), parse_config(winner.config)};
  if (winner.timing) finding.changes = changes_since(winner.toolchain, gpu_.model.arch);
  if (winner.device != gpu_.model) finding.changes.emplace_back("device");
  try {
    measure(finding);
  } catch (const NoRoom& error) {
    finding.skipped = error.what();
  }
  finding.is_slower = finding.timing && winner.timing && winner.device == gpu_.model &&
                      is_slower(*finding.timing, *winner.timing);
  return finding;
}

// A captured call runs the config's stateless twin, so that must be right too.
void Inspector::measure(Inspection& finding) {
  Round round{Phase::final, effort_info(Effort::normal).final_samples, {finding.config}};
  if (stateless(finding.config) != finding.config) {
    round.candidates.push_back(stateless(finding.config));
  }
  const auto cubin = [&](const Config& config) -> const db::Cubin& {
    return cubin_of(finding.problem, config);
  };
  for (const auto& [config, trial] : supervisor_.measure(finding.problem, round, cubin)) {
    if (config == finding.config) finding.timing = trial.final;
    if (!is_ok(trial)) {
      finding.fault = (config == finding.config ? "" : "under capture, ") + trial.detail;
    }
  }
}

const db::Cubin& Inspector::cubin_of(const Problem& problem, const Config& config) {
  const auto stored = stored_cubins(problem, config, code_, gpu_.model.arch);
  for (const db::Cubin* cubin : stored) {
    if (driver_loads(cubin->cuda_major)) return *cubin;
  }
  if (!stored.empty()) check_driver_loads(stored.front()->cuda_major);
  db::Cubin& cubin = compiled_[kernel_name(problem, config)];
  if (cubin.image.empty()) cubin = compile_kernel(problem, config, gpu_.model.arch);
  return cubin;
}

}  // namespace redux::tuner
