#include "runtime/src/launch/plan.hpp"

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/cuda/memory.hpp"
#include "runtime/src/launch/buffers.hpp"
#include "runtime/src/launch/pools.hpp"
#include "runtime/src/model/geometry.hpp"

namespace redux::core {
namespace {

// One run of a plan, with a method for each source of scratch memory.
struct Call {
  const Plan& plan;
  Target target;
  Buffers buffers;

  void with(const Scratch& scratch) const {
    launch(plan.kernel, plan.config, plan.problem, buffers, scratch, target);
  }

  void stateless_with(void* partials) const {
    launch(plan.stateless_kernel, stateless(plan.config), plan.problem, buffers, {partials},
           target);
  }

  std::size_t partials_bytes() const {
    return geometry(plan.config, plan.problem, target.gpu.model.sm_count, buffers).scratch_bytes;
  }

  bool needs_scratch() const {
    const StrategyInfo& strategy = info(plan.config.strategy);
    return strategy.layout == Layout::flat ? strategy.is_multi_block : partials_bytes() > 0;
  }

  void in_callers_workspace(const std::shared_ptr<Workspace>& workspace, CUgraph graph) const {
    if (graph) tie_to_graph(graph, workspace);
    with(graph ? workspace->for_graph() : workspace->next_call());
  }

  // Two instances of a graph may run at once, so they can share no state. They can share partials:
  // both write the same values.
  void in_graphs_scratch(CUgraph graph) const {
    const auto partials = pools_of(target.gpu).recycler.partials(partials_bytes(), target.gpu);
    tie_to_graph(graph, partials);
    stateless_with(partials.get());
  }

  void in_streams_workspace() const {
    if (const auto lease = pools_of(target.gpu).streams.lease(target)) {
      return with(lease->workspace.next_call());
    }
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

void Plan::run(const redux_buffers& given, const Extras& extras,
               const std::shared_ptr<Workspace>& workspace, const Gpu& on, CUstream stream) const {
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
  Call call{*this, target, check_buffers(given, extras.placement, problem, target)};
  call.buffers.ddof = extras.ddof;

  if (!call.needs_scratch()) return call.with({});
  if (workspace) return call.in_callers_workspace(workspace, graph);
  if (graph) return call.in_graphs_scratch(graph);
  call.in_streams_workspace();
}

}  // namespace redux::core
