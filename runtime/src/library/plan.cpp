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

  std::size_t partials_bytes() const {
    return geometry(plan.config, reduction, target.gpu.model.sm_count).scratch_bytes;
  }

  bool needs_scratch() const {
    const StrategyInfo& strategy = info(plan.config.strategy);
    return strategy.layout == Layout::flat ? strategy.is_multi_block : partials_bytes() > 0;
  }

  // Two instances of a graph may run at once, so they can share no state. They can share partials:
  // both write the same values.
  void in_graphs_partials(CUgraph graph) const {
    stateless_with(pools_of(target.gpu).recycler.lend_to(graph, partials_bytes(), target.gpu));
  }

  // The state is this call's alone, so other graphs, branches and streams cannot meet it.
  void in_graphs_state(CUgraph graph) const {
    const std::size_t slot_bytes =
        info(plan.config.strategy).has_collector ? 2 * partials_bytes() : 0;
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
    const RelaxedCapture relaxed;
    const auto free = [&](void* memory) {
      driver().MemFreeAsync(to_address(memory), target.stream);
    };
    const std::unique_ptr<void, decltype(free)> partials(
        allocate_on(target.stream, partials_bytes(), target.gpu), free);
    stateless_with(partials.get());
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
  if (problem.shape.outputs() == 0) return;
  CUgraph graph = capturing_graph(stream);
  const Target target{on, stream, graph != nullptr};
  Call call{*this, target, check_buffers(given, extras, *this, {target, workspace, host})};

  if (!call.needs_scratch()) return call.with({});
  if (!graph) return call.in_a_workspace(workspace);
  workspace ? call.in_graphs_state(graph) : call.in_graphs_partials(graph);
}

}  // namespace redux::core
