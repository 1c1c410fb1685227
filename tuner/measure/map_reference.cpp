#include "tuner/measure/map_reference.hpp"

#include <cmath>
#include <cstring>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/map_source.hpp"
#include "runtime/src/jit/source.hpp"

namespace redux::tuner {
namespace {

using std::uint64_t;

std::string write_out_name(const Problem& problem) {
  return fmt::format("redux_write_out_{}", info(problem.op).name);
}

// The copy has ended when it returns, since the memory is pageable.
template <class T>
std::vector<T> download(const void* from, uint64_t count, CUstream stream) {
  std::vector<T> copy(count);
  if (count > 0)
    REDUX_CU(MemcpyDtoHAsync, copy.data(), to_address(from), count * sizeof(T), stream);
  return copy;
}

Expected expected_of_cells(Problem problem, Dtype range, const std::vector<Cell>& cells,
                           const std::vector<std::uint8_t>& shown) {
  const std::size_t width = info(problem.dtype).bytes;
  const auto number = [&](const Cell& cell, int k) -> Number {
    uint64_t bits = 0;
    std::memcpy(&bits, cell.bytes + k * width, width);
    return k < info(problem.op).operands ? decode(problem.dtype, bits) : 0;
  };
  std::vector<Term> terms;
  for (uint64_t i = 0; i < cells.size(); ++i) {
    if (shown[i] != 0) terms.push_back({number(cells[i], 0), number(cells[i], 1), 1, i});
  }
  const auto element = [&](uint64_t i) {
    return shown[i] != 0 ? std::optional(Term{number(cells[i], 0), number(cells[i], 1)})
                         : std::nullopt;
  };
  if (terms.empty()) problem.dtype = range;
  Expected expected = expected_of(problem, std::move(terms));
  if (problem.mode == REDUX_MODE_INVARIANT)
    return with_bits_of_tree(expected, problem, {cells.size(), element});
  // The compiler may fuse a multiply and an add in one kernel, and not in another.
  for (Expectation& word : expected.words) {
    if (!info(problem.dtype).is_float() || !info(word.dtype).is_float()) continue;
    word.tolerance += std::ldexp(std::fabs(word.value), 2 - info(problem.dtype).digits);
  }
  return expected;
}

}  // namespace

std::vector<std::uint8_t> compile_write_out(const Problem& problem, int arch) {
  std::string values;
  for (std::size_t j = 0; j < info(problem.op).map->results.size(); ++j)
    values += fmt::format(", Value{}", j);
  const std::string source =
      opening_of(problem) + embedded_helper("write_out.cuh") +
      map_source(problem.in_mode(REDUX_MODE_REPEATABLE), "redux::tuner::WriteOutArguments") +
      fmt::format(R"(
extern "C" __global__ void {}(const __grid_constant__ Launch arguments) {{
  Prepared<WriteOut<Elements, Mask{}>>::run(arguments);
}}
)",
                  write_out_name(problem), values);
  return compile_for(problem, "write_out", source, arch);
}

MapReference::MapReference(GpuSession& session, const Problem& problem)
    : session_(session),
      problem_(problem),
      map_(*info(problem.op).map),
      kernel_(load_kernels(compile_write_out(problem, session.gpu().model.arch),
                           std::array{write_out_name(problem)})
                  .front()) {
  for (std::size_t j = 0; j < map_.results.size(); ++j) {
    if (info(map_.results[j].op).is_custom())
      folds_.try_emplace(j, session, map_.results[j].problem(problem.mode));
  }
}

const std::vector<std::vector<Window>>& MapReference::windows(const Recipe& recipe) {
  if (const auto found = known_.find(recipe); found != known_.end()) return found->second;
  const MapLayout layout(map_, recipe);
  const Dataset runs({}, recipe);
  const uint64_t most_cells = map_.results.size() * recipe.shape.length;
  auto* cells =
      static_cast<Cell*>(session_.scratch(most_cells * sizeof(Cell) + recipe.shape.length));

  std::vector<std::vector<Window>> all(map_.results.size());
  for (const auto& [first, count] : runs.outputs_to_check()) {
    for (std::vector<Window>& of_result : all) of_result.push_back({first, {}});
    for (uint64_t output = first; output < first + count; ++output) {
      const Run run = runs.run_of(output);
      const std::vector<Expected> answers =
          expected({run.length, layout.piece(), cells, reinterpret_cast<bool*>(cells + most_cells)},
                   layout.bindings_of_run(session_.input(), output, run));
      for (std::size_t j = 0; j < all.size(); ++j) all[j].back().answers.push_back(answers[j]);
    }
  }
  return known_[recipe] = std::move(all);
}

std::vector<Expected> MapReference::expected(const WriteOutArguments& run,
                                             const std::vector<kernel::Binding>& bindings) {
  constexpr unsigned block_size = 256;
  kernel::WithMap<WriteOutArguments, most_map_operands, limits::map_results.most> arguments{run};
  std::ranges::copy(bindings, arguments.bindings);
  launch_kernel(kernel_, {unsigned(run.size / block_size + 1), block_size}, &arguments,
                session_.stream());

  const auto shown = download<std::uint8_t>(run.shown, run.size, session_.stream());
  std::vector<Expected> answers;
  for (const MapResult& result : map_.results) {
    const Cell* cells = run.cells + answers.size() * run.size;
    const auto fold = folds_.find(answers.size());
    answers.push_back(
        fold != folds_.end()
            ? fold->second.expected(
                  {cells, run.size, sizeof(Cell) / info(result.dtype).bytes, 1, run.shown})
            : expected_of_cells(result.problem(problem_.mode), map_.range_of(result),
                                download<Cell>(cells, run.size, session_.stream()), shown));
  }
  return answers;
}

}  // namespace redux::tuner
