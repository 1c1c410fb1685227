#include "runtime/src/library/plan.hpp"

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/cuda/memory.hpp"
#include "runtime/src/library/buffers.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "runtime/src/scratch/pools.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {
namespace {

// One run of a plan, with a method for each source of scratch memory.
struct Call {
  const Plan& plan;
  Target target;
  Reduction reduction;

  void with(const Scratch& scratch) const {
    launch(plan.kernel, plan.config, reduction, scratch, target);
  }

  void stateless_with(void* partials) const {
    launch(plan.completed().stateless_kernel, stateless(plan.config), reduction, {partials},
           target);
  }

  Geometry geometry_of(const Config& config) const {
    return geometry(config, reduction, target.gpu.model.sm_count);
  }
  std::size_t partials_bytes() const { return geometry_of(plan.config).scratch_bytes; }
  std::size_t twins_bytes() const { return geometry_of(stateless(plan.config)).scratch_bytes; }

  void run(CUgraph graph, CallersWorkspace* workspace) const {
    const StrategyInfo& strategy = info(plan.config.strategy);
    // The partials of these always fit in a workspace.
    const std::size_t bytes = strategy.keeps_state ? 1 : partials_bytes();
    if (bytes == 0) return with({});
    if (graph) return workspace ? in_graphs_state(graph) : in_graphs_partials(graph);
    bytes > kernel::partials_bytes ? in_stream_ordered_partials() : in_a_workspace(workspace);
  }

  // First turns the index into offsets, in memory of their own.
  void run_by_index(CUgraph graph, CallersWorkspace* workspace) {
    Placement& placement = reduction.placement;
    if (graph && !placement.index_fault) {
      fail(REDUX_ERROR_UNSUPPORTED,
           "under graph capture, a call cannot wait to learn whether its index is sorted; ask for "
           "a flag that tells");
    }
    // After the offsets come a row that is at fault, and our own flag.
    const std::uint64_t count = reduction.problem.shape.outer + 1;
    const std::size_t bytes = (count + 2) * sizeof(kernel::i64);
    const std::optional memory =
        graph ? std::nullopt : std::make_optional<StreamMemory>(target.stream, bytes, target.gpu);
    auto* offsets = static_cast<kernel::i64*>(
        graph ? pools_of(target.gpu).recycler.lend_to(graph, bytes, target.gpu) : memory->get());
    int* own_fault = reinterpret_cast<int*>(offsets + count + 1);
    launch_by_index(plan.kernel, reduction, offsets,
                    placement.index_fault ? placement.index_fault : own_fault, target);
    if (!placement.index_fault && fetch(own_fault, target.stream) != 0) {
      refuse(
          "the index is unsorted or out of range at row {}; it must never fall, and must stay from "
          "0 to below the count, {}",
          fetch(offsets + count, target.stream), count - 1);
    }
    placement.offsets = {offsets, offsets + 1, sizeof *offsets, /*is_signed=*/true};
    if (reduction.problem.shape.outputs() > 0) run(graph, workspace);
  }

  // Two instances of a graph may run at once, so they can share no state. They can share partials:
  // both write the same values.
  void in_graphs_partials(CUgraph graph) const {
    stateless_with(pools_of(target.gpu).recycler.lend_to(graph, twins_bytes(), target.gpu));
  }

  // The state is this call's alone, so other graphs, branches and streams cannot meet it.
  void in_graphs_state(CUgraph graph) const {
    const bool has_slots =
        info(plan.config.strategy).has_collector || geometry_of(plan.config).may_collect;
    const std::size_t slot_bytes = has_slots ? 2 * partials_bytes() : 0;
    const std::size_t state_bytes =
        divide_up(offsetof(kernel::State, slots) + slot_bytes, 128) * 128;
    char* memory =
        pools_of(target.gpu).recycler.lend_to(graph, state_bytes + partials_bytes(), target.gpu);
    clear_now(memory, state_bytes);
    with({memory + state_bytes, reinterpret_cast<kernel::State*>(memory)});
  }

  void in_a_workspace(CallersWorkspace* callers) const {
    std::optional<Lease> lease = callers ? callers->lease(target.stream) : std::nullopt;
    if (!lease) lease = pools_of(target.gpu).streams.lease(target);
    lease ? with(lease->scratch) : in_stream_ordered_partials();
  }

  void in_stream_ordered_partials() const {
    stateless_with(StreamMemory(target.stream, twins_bytes(), target.gpu).get());
  }
};

}  // namespace

Plan Plan::completed() const {
  Plan whole = *this;
  if (stateless_kernel.first_pass) return whole;
  whole.stateless_kernel =
      obtain_kernel(problem, stateless(config), {}, *gpu, /*may_compile=*/true);
  return whole;
}

std::array<Dtype, 2> Plan::output_dtypes() const {
  const OpInfo& op = info(problem.op);
  if (op.map && !has_traits(op.id)) refuse("a map's results have the dtypes that its call names");
  if (has_traits(op.id)) {
    const kernel::OperatorTraits& traits = kernel.traits;
    const Kind kind = traits.is_float    ? Kind::floating
                      : traits.is_signed ? Kind::signed_integer
                                         : Kind::unsigned_integer;
    return {dtype_of_kind(kind, std::min<int>(traits.result_bytes, 8)),
            traits.has_index ? REDUX_DTYPE_I64 : REDUX_DTYPE_AUTO};
  }
  const Dtype value = resolve_value(problem, REDUX_DTYPE_AUTO);
  if (op.outputs == Outputs::two_values) return {value, value};
  return {value, op.has_index() ? REDUX_DTYPE_I64 : REDUX_DTYPE_AUTO};
}

void Plan::run(const redux_buffers& given, const Extras& extras, CallersWorkspace* workspace,
               const Gpu& on, CUstream stream, HostOutputs* host) const {
  if (&on != gpu && on.model != gpu->model) {
    refuse("the plan was made for the {}, but the stream is on the {}; make a plan for each",
           gpu->model.name, on.model.name);
  }
  if (workspace && &workspace->gpu() != &on) {
    refuse("the workspace is on GPU {}, but the stream is on GPU {}", workspace->gpu().ordinal,
           on.ordinal);
  }
  const bool is_indexed = extras.placement.is_indexed;
  if (problem.shape.outputs() == 0 && !problem.shape.has_keys() && !is_indexed) return;
  CUgraph graph = capturing_graph(stream);
  const Target target{on, stream, graph != nullptr};
  Call call{*this, target, check_buffers(given, extras, *this, {target, workspace, host})};
  is_indexed ? call.run_by_index(graph, workspace) : call.run(graph, workspace);
}

}  // namespace redux::core
