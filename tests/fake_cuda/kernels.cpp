#include "tests/fake_cuda/kernels.hpp"

#include <elf.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <map>
#include <numeric>
#include <vector>

#include "runtime/src/jit/source.hpp"
#include "templates/core/arguments.cuh"
#include "tests/fake_cuda/runs.hpp"
#include "tests/fake_cuda/script.hpp"
#include "tests/support/map_reference.hpp"
#include "tuner/measure/helpers.cuh"
#include "tuner/verify/sequential.cuh"
#include "tuner/verify/write_out.cuh"

namespace redux::test::fake {
namespace {

void run_helper(const std::string& name, const tuner::HelperArguments& arguments) {
  if (name.ends_with("fill")) {
    for (std::uint64_t unit = 0; unit < arguments.count; unit += arguments.period) {
      std::memcpy(static_cast<char*>(arguments.to) + 16 * unit, arguments.from,
                  16 * std::min<std::uint64_t>(arguments.period, arguments.count - unit));
    }
  } else if (name.ends_with("watch")) {
    auto* readings = static_cast<std::uint64_t*>(arguments.to);
    readings[0] = setting("busy") ? 2'000'000 : 1000;
    readings[1] = 1'500'000;
  }
}

void run_sequential(const std::string& name, const tuner::SequentialArguments& arguments) {
  const std::size_t start = std::string_view("redux_sequential_").size();
  const auto dtype = core::id_named(core::dtypes, name.substr(start, name.rfind('_') - start));
  const core::Mode mode = arguments.grouping == tuner::Grouping::pairwise ? REDUX_MODE_INVARIANT
                                                                          : REDUX_MODE_REPEATABLE;
  const core::Problem problem =
      core::resolve({REDUX_OP_SUM, *dtype, REDUX_DTYPE_AUTO, mode, {}, arguments.size});
  const bool differs = number("unlawful", -1) == int(arguments.grouping);
  Places places;
  for (std::uint64_t i = 0; i < arguments.size; ++i) {
    if (arguments.shown && !arguments.shown[i]) continue;
    places[0].push_back(std::int64_t(i / arguments.piece * arguments.stride + i % arguments.piece));
  }
  const Number sum =
      reduce_gathered(problem, {arguments.elements}, places).words[0].value + (differs ? 1 : 0);
  *arguments.answer = {tuner::encode(REDUX_DTYPE_F64, sum), -1, 1};
}

void run_write_out(const std::string& name, const tuner::WriteOutArguments& arguments) {
  const core::Map& map =
      *core::info(core::op_named(name.substr(name.find(core::map_prefix))).value()).map;
  const auto bindings = bindings_in(&arguments, sizeof arguments, map);
  const Places places = places_in_pieces(map, bindings, arguments.size, arguments.piece);
  const MapRun run{map, bindings, places};
  tuner::Cell* cell = arguments.cells;
  for (const core::MapResult& result : map.results) {
    const std::size_t width = core::info(result.dtype).bytes;
    for (std::size_t i = 0; i < arguments.size; ++i, ++cell) {
      arguments.shown[i] = run.is_shown(i);
      for (const std::size_t k : {0, 1}) {
        const std::uint64_t bits = tuner::encode(result.dtype, run.value(result, k, i));
        std::memcpy(cell->bytes + k * width, &bits, width);
      }
    }
  }
}

const core::Problem& family_of(const std::string& name) {
  static std::map<std::string, core::Problem> families;
  if (!families.contains(name)) families[name] = as_played(core::family_of_kernel(name).value());
  return families[name];
}

// redux_OP_DTYPE_ACCUMULATOR_STRATEGY_bN_eN_uN_vN_...
struct Reduction {
  Reduction(const std::string& name, const kernel::Sweep& sweep) {
    problem = family_of(name);
    const std::uint64_t width = core::info(problem.dtype).bytes;
    for (const core::StrategyInfo& row : core::strategies()) {
      if (name.find("_" + std::string(row.name) + "_b") != std::string::npos) strategy = row.name;
    }
    if (problem.mode == REDUX_MODE_INVARIANT) strategy = "tree_flat";
    int vector_bytes = int(width);  // for a strategy that has none
    std::sscanf(name.c_str() + name.find(strategy + "_b") + strategy.size(), "_b%d_e%*d_u%*d_v%d",
                &block_size, &vector_bytes);
    problem.shape = sweep.vectors * vector_bytes / width + sweep.edges;
    input = static_cast<const char*>(sweep.bodies[0]) - sweep.head * width;
    if (core::info(problem.op).operands == 2)
      other = static_cast<const char*>(sweep.bodies[1]) - sweep.head * width;
  }

  // Blocks of 256 are best. One block wins when small, then atomic, mailbox and ticket.
  double microseconds() const {
    const double bytes_per_us = strategy == "single" ? 5e4 : 1e6;
    const double finish = strategy == "single"    ? 0
                          : strategy == "atomic"  ? 0.3
                          : strategy == "mailbox" ? 0.6
                                                  : 1;
    return 2 + finish + 0.2 * std::fabs(std::log2(block_size / 256.0)) +
           double(problem.bytes()) / bytes_per_us;
  }

  core::Problem problem;
  std::string strategy;
  int block_size = 0;
  const char* input;
  const char* other = nullptr;
};

void store(void* to, std::uint64_t at, kernel::Encoding encoding, Number number) {
  if (!to) return;
  const auto& type = *std::ranges::find(core::dtypes, encoding, &core::DtypeInfo::encoding);
  const std::uint64_t bits = tuner::encode(type.id, number);
  std::memcpy(static_cast<char*>(to) + at * type.bytes, &bits, type.bytes);
}

void store_answer(const kernel::Arguments& arguments, std::uint64_t at, const Expected& answer) {
  if (answer.value_dtype == REDUX_DTYPE_STATS) {
    static_cast<tuner::Answer*>(arguments.value)[at] = answer_from(answer);
  } else {
    store(arguments.value, at, arguments.value_encoding, answer.words[0].value);
    store(arguments.second, at, arguments.second_encoding,
          answer.words.size() == 2 ? answer.words[1].value : -1);
  }
}

// From the places of a plain array's elements, gives those of each of the map's.
Places with_own_strides(const std::vector<std::int64_t>& elements, const core::Map& map,
                        std::span<const kernel::Binding> bindings) {
  Places places;
  for (int k = 0; k < map.moving_operands(); ++k) {
    const core::Access access = map.operands[k].access;
    const std::int64_t stride = access == core::Access::spaced  ? bindings[k].stride
                                : access == core::Access::fixed ? 0
                                                                : 1;
    for (const std::int64_t element : elements) places.at(k).push_back(element * stride);
  }
  return places;
}

void store_map(const core::Problem& family, const kernel::Arguments& arguments, Run run,
               std::span<const kernel::Binding> bindings) {
  const core::Map& map = *core::info(family.op).map;
  const core::LayoutInfo& layout = core::info(family.shape.layout);
  if (!layout.has_loops()) run.elements = with_own_strides(run.elements[0], map, bindings);
  const auto* to = reinterpret_cast<const kernel::Destination*>(
      bindings_in(&arguments, layout.arguments_bytes, map).data() + bindings.size());
  for (const core::MapResult& result : map.results) {
    const auto [value, second, value_encoding, second_encoding] = *to++;
    store_answer({.value_encoding = value_encoding,
                  .second_encoding = second_encoding,
                  .value = value,
                  .second = second},
                 run.place,
                 MapRun{map, bindings, run.elements}.expected(result, family.mode, arguments.ddof));
  }
}

void compute(const std::string& name, const Reduction& reduction,
             const kernel::Arguments& arguments) {
  const bool drops = applies("drop", name) && reduction.problem.size() > 0;
  core::Problem problem = reduction.problem.at(reduction.problem.size() - (drops ? 1 : 0));
  if (applies("reorder", name)) problem.mode = REDUX_MODE_REPEATABLE;
  if (core::info(problem.op).map) {
    Run run{{std::vector<std::int64_t>(problem.size())}, 0};
    std::iota(run.elements[0].begin(), run.elements[0].end(), 0);
    store_map(problem, arguments, run,
              bindings_in(&arguments, sizeof arguments, *core::info(problem.op).map));
  } else {
    store_answer(arguments, 0,
                 reduce_on_host(problem, reduction.input, reduction.other, arguments.ddof));
  }
  if (arguments.receipt.to) *arguments.receipt.to = arguments.receipt.number;
}

// One pass does all the work. Blocks of 256 are best.
double run_tiled(const std::string& name, const kernel::TiledArguments& given, bool is_timed) {
  const core::Problem family = family_of(name);
  const bool is_second_pass = name.ends_with("second_pass");
  if (given.receipt.to &&
      (is_second_pass || given.tiling.second_blocks == 0 || given.is_collected)) {
    *given.receipt.to = given.receipt.number;
  }
  if (is_second_pass != (family.mode == REDUX_MODE_INVARIANT && family.shape.is_ragged() &&
                         family.shape.layout != core::Layout::list))
    return 1;
  if (!is_timed) {
    const Runs runs(family, given);
    const std::uint64_t outputs =
        runs.count() + (applies("overrun", name) ? 1 : 0) - (applies("drop", name) ? 1 : 0);
    for (std::uint64_t at = 0; at < outputs; ++at) {
      const std::uint64_t output = std::min(at, runs.count() - 1);
      Run run = runs[output];
      run.place += std::int64_t(at - output);
      if (core::info(family.op).map) {
        store_map(family, given, run, runs.bindings());
      } else {
        store_answer(given, run.place,
                     reduce_gathered(family, runs.operands(), run.elements, given.ddof));
      }
    }
  }
  const kernel::Tiling& tiling = given.tiling;
  const std::uint64_t elements =
      tiling.length * (family.shape.is_ragged() ? tiling.inner : tiling.outputs);
  return (name.find("_b256_") == std::string::npos ? 3 : 2) +
         1e-6 * double(elements * core::info(family.dtype).bytes);
}

}  // namespace

void learn_map(const void* cubin) {
  constexpr std::string_view label = "redux map: ";
  Elf64_Ehdr header{};
  std::memcpy(&header, cubin, sizeof header);
  const std::string_view image(static_cast<const char*>(cubin), header.e_shoff);
  core::define_map(core::parse_map(image.data() + image.find(label) + label.size()));
}

double run_kernel(const std::string& name, const void* arguments, bool is_timed) {
  if (name.starts_with("redux_helper")) {
    run_helper(name, *static_cast<const tuner::HelperArguments*>(arguments));
    return 0;
  }
  if (name.starts_with("redux_sequential")) {
    run_sequential(name, *static_cast<const tuner::SequentialArguments*>(arguments));
    return 0;
  }
  if (name.starts_with("redux_write_out")) {
    run_write_out(name, *static_cast<const tuner::WriteOutArguments*>(arguments));
    return 0;
  }
  if (name.ends_with("by_index")) {
    cut_by_index(*static_cast<const kernel::IndexArguments*>(arguments));
    return 1;
  }
  if (name.ends_with("by_key")) return 1;
  if (applies("crash", name)) std::raise(SIGALRM);  // deadly, and leaves no core
  if (applies("killed", name)) std::raise(SIGKILL);
  while (applies("hang", name)) pause();

  const double scale = applies("instant", name) ? 0
                       : applies("boost", name) ? 0.7
                       : applies("tie", name)   ? 0.997
                                                : 1;
  if (family_of(name).shape.layout != core::Layout::flat) {
    return scale *
           run_tiled(name, *static_cast<const kernel::TiledArguments*>(arguments), is_timed);
  }
  const auto& given = *static_cast<const kernel::Arguments*>(arguments);
  const Reduction reduction(name, given.sweep);
  const bool is_last_pass = reduction.strategy != "multipass" || name.ends_with("second_pass");
  if (is_last_pass && !is_timed && !applies("mute", name)) compute(name, reduction, given);
  return scale * reduction.microseconds();
}

}  // namespace redux::test::fake
