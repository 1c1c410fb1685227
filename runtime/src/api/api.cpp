// The C entry points.
#include <redux/redux.h>

#include <string>
#include <string_view>

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/api/request.hpp"
#include "runtime/src/api/shape.hpp"
#include "runtime/src/cuda/context.hpp"
#include "runtime/src/cuda/memory.hpp"
#include "runtime/src/library/embedded_tables.hpp"
#include "runtime/src/library/plan_range.hpp"

using namespace redux::core;

#define REDUX_QUOTED(major, minor, patch) #major "." #minor "." #patch
#define REDUX_DOTTED(major, minor, patch) REDUX_QUOTED(major, minor, patch)
static_assert(std::string_view(REDUX_VERSION) ==
                  REDUX_DOTTED(REDUX_VERSION_MAJOR, REDUX_VERSION_MINOR, REDUX_VERSION_PATCH),
              "redux.h must have the version of CMakeLists.txt");

struct redux_plan {
  PlanRange range;
  Extras extras;
  Order order;
  Match match;
  std::string config;
  std::string source;
  std::string reason;
  std::optional<std::string> map;     // its fingerprint
  std::vector<std::int64_t> outline;  // of a map's shape
};

struct redux_workspace : CallersWorkspace {
  using CallersWorkspace::CallersWorkspace;
};

namespace {

// The sizes of the structs in the first release.
constexpr std::size_t first_buffers_size = 64;
constexpr std::size_t first_options_size = 40;
constexpr std::size_t first_choice_size = 40;

redux_buffers take_buffers(const redux_buffers* given) {
  return take_struct(given, first_buffers_size, "the buffers struct");
}

void refuse_arrays_beside_map(const redux_buffers& buffers) {
  if (buffers.map &&
      (buffers.input || buffers.second_input || buffers.value || buffers.second_output)) {
    refuse("a map has its own operands and outputs; leave those of the buffers null");
  }
}

// For a call that has no plan.
void reduce_by(auto reduce, redux_library* library, const redux_problem* problem,
               const redux_buffers* buffers, redux_stream stream) {
  const redux_map* map = map_of(problem);
  redux_buffers taken = buffers || !map ? take_buffers(buffers) : redux_buffers{};
  if (taken.shape) refuse("the buffers' shape is only for a plan; give it in the problem");
  if (taken.map) refuse("the buffers' map is only for a plan; give it in the problem");
  taken.map = map;
  refuse_arrays_beside_map(taken);
  reduce(library, take_problem(problem, taken.value_dtype), taken, stream);
}

void check_map_of_run(const redux_plan& plan, const redux_buffers& buffers) {
  if (!plan.map && !buffers.map) return;
  refuse_arrays_beside_map(buffers);
  if (!buffers.map || plan.map != fingerprint_of(take_map(buffers.map))) {
    refuse(
        "a plan runs with the map that it was made for, and only the addresses and the scalars' "
        "values may change");
  }
}

// All of a shape of segments or keys but its addresses. Empty for any other shape.
std::vector<std::int64_t> outline_of(const redux_shape* given) {
  const auto [shape, placement] = given ? take_shape(given, info(REDUX_OP_SUM)) : PlacedShape{};
  if (!shape.is_ragged()) return {};
  std::vector<std::int64_t> outline = {given->layout, std::int64_t(shape.outer),
                                       std::int64_t(shape.length), placement.offsets.step,
                                       placement.length_stride_in(shape)};
  for (const Loop& loop : placement.view ? placement.view->all : std::vector<Loop>{}) {
    outline.insert(outline.end(), {std::int64_t(loop.size.value), loop.strides[0]});
  }
  return outline;
}

// A map's operands are bound to the plan's shape, so a run can bring only other offsets or keys.
Extras extras_of_map_run(const redux_plan& plan, const redux_shape* given) {
  if (plan.outline.empty() || outline_of(given) != plan.outline) {
    refuse("a map's plan has one shape and its strides; a run may give only other offsets");
  }
  Extras extras = plan.extras;
  Placement& bound = extras.placement;
  const Placement placement = take_shape(given, info(REDUX_OP_SUM)).placement;
  bound.offsets = placement.offsets;
  bound.index_fault = placement.index_fault;
  bound.keys = placement.keys;
  return extras;
}

Sources sources_in(const redux_library_options& options) {
  Sources sources{.named = {}, .isolated = options.isolated != 0};
  for (std::size_t i = 0; i < options.table_count; ++i) {
    sources.named.push_back(table_source((&require(options.tables, "tables"))[i]));
  }
  return sources;
}

void run(const Plan& plan, const redux_buffers& buffers, const Extras& extras, CUstream stream) {
  const ContextScope scope(stream, any_pointer(buffers, extras.placement));
  plan.run(buffers, extras, buffers.workspace, scope.gpu(), stream);
}

void* take_memory(void* memory, std::size_t bytes, const Gpu& gpu, CUstream stream) {
  if (bytes < Workspace::bytes) {
    refuse("a workspace needs {} bytes, and was given {}", Workspace::bytes, bytes);
  }
  if (capturing_graph(stream))
    refuse("make a workspace over your memory before the capture begins");
  const RelaxedCapture relaxed;
  REDUX_CU(StreamSynchronize, stream);
  return device_pointer(memory, {to_address(memory), to_address(memory) + Workspace::bytes},
                        "workspace", gpu, /*is_captured=*/false);
}

}  // namespace

const char* redux_version() { return REDUX_VERSION; }

redux_status redux_library_create(const redux_library_options* options, redux_library** library) {
  return guarded([&] {
    require(library, "the pointer to receive the library") = nullptr;
    const auto taken = options ? take_struct(options, first_options_size, "the options struct")
                               : redux_library_options{};
    *library = new redux_library(sources_in(taken), {taken.no_compile == 0, info(taken.demand).id});
  });
}

void redux_library_destroy(redux_library* library) { delete library; }

redux_status redux_embed_table(const redux_table* table) {
  return guarded([&] { embedded_tables().add(&require(table, "the table")); });
}

void redux_forget_table(const redux_table* table) { embedded_tables().remove(table); }

redux_status redux_reduce(redux_library* library, const redux_problem* problem,
                          const redux_buffers* buffers, redux_stream stream) {
  return guarded([&] { reduce_by(reduce, library, problem, buffers, stream); });
}

redux_status redux_reduce_to_host(redux_library* library, const redux_problem* problem,
                                  const redux_buffers* buffers, redux_stream stream) {
  return guarded([&] { reduce_by(reduce_to_host, library, problem, buffers, stream); });
}

redux_status redux_resolve_dtype(const redux_problem* problem, redux_dtype* dtype) {
  return guarded([&] {
    const Dtype asked = require(dtype, "the pointer to the dtype");
    const Request request = take_problem(problem, asked);
    const std::vector<Problem>& of_map = request.extras.map.results;
    *dtype = resolve_value(of_map.empty() ? request.problem : of_map.front(), asked);
  });
}

redux_status redux_define_operator(const char* source, const char* name, redux_op* op) {
  return guarded([&] {
    require(op, "the pointer to receive the operator") =
        define_operator({name ? name : "operator.cu", &require(source, "the source")});
  });
}

redux_status redux_plan_create(redux_library* library, const redux_problem* problem,
                               redux_plan** plan, redux_stream stream) {
  return guarded([&] {
    require(plan, "the pointer to receive the plan") = nullptr;
    auto [least, extras, up_to, order] = take_problem(problem);
    if (least.shape.is_list() && map_of(problem)) {
      fail(REDUX_ERROR_UNSUPPORTED, "a map over lists has no plan; reduce it in one call");
    }
    extras.placement.arrays = nullptr;  // each run brings its own
    const Shape most = up_to ? take_shape(up_to, info(least.op), order).shape : least.shape;
    // At each size, a view may have another canonical form.
    if (up_to && (up_to->layout == REDUX_LAYOUT_AXES ||
                  (problem->shape && problem->shape->layout == REDUX_LAYOUT_AXES))) {
      fail(REDUX_ERROR_UNSUPPORTED,
           "a plan cannot range over views; use rows, columns or axis, or make a plan for each");
    }
    resolve(least.at(most));
    const ContextScope scope(stream);
    Library& source = library_or_default(library);
    PlanRange range(source, least, most, scope.gpu());
    const Choice choice = source.plan(range.least(), scope.gpu()).second;
    *plan = new redux_plan{
        std::move(range),
        extras,
        order,
        choice.match,
        to_json(choice.config),
        choice.series ? choice.series->source : "",
        reason(choice),
        map_of(problem) ? std::optional(fingerprint_of(*map_of(problem))) : std::nullopt,
        outline_of(map_of(problem) ? problem->shape : nullptr)};
  });
}

redux_status redux_plan_run(const redux_plan* plan, const redux_buffers* buffers,
                            redux_stream stream) {
  return guarded([&] {
    const redux_plan& made = require(plan, "the plan");
    const redux_buffers taken = take_buffers(buffers);
    check_map_of_run(made, taken);
    if (!taken.shape) return run(made.range.only(), taken, made.extras, stream);
    if (made.map)
      return run(made.range.only(), taken, extras_of_map_run(made, taken.shape), stream);
    const auto [shape, placement] =
        take_shape(taken.shape, info(made.range.least().op), made.order);
    run(made.range.at(shape), taken, {made.extras.ddof, placement}, stream);
  });
}

redux_status redux_plan_choice(const redux_plan* plan, redux_choice* choice) {
  return guarded([&] {
    const redux_plan& made = require(plan, "the plan");
    give_struct({0, made.config.c_str(), made.source.c_str(), made.reason.c_str(), made.match},
                choice, first_choice_size, "the choice");
  });
}

redux_status redux_plan_outputs(const redux_plan* plan, redux_dtype* value, redux_dtype* second) {
  return guarded([&] {
    const auto dtypes = require(plan, "the plan").range.first().output_dtypes();
    require(value, "the pointer to receive the value's dtype") = dtypes[0];
    require(second, "the pointer to receive the second dtype") = dtypes[1];
  });
}

void redux_plan_destroy(redux_plan* plan) { delete plan; }

size_t redux_workspace_bytes() { return Workspace::bytes; }

redux_status redux_workspace_create(void* memory, size_t bytes, redux_workspace** workspace,
                                    redux_stream stream) {
  return guarded([&] {
    require(workspace, "the pointer to receive the workspace") = nullptr;
    const ContextScope scope(stream, memory);
    const Gpu& gpu = scope.gpu();
    *workspace =
        new redux_workspace(memory ? take_memory(memory, bytes, gpu, stream) : nullptr, gpu);
  });
}

void redux_workspace_destroy(redux_workspace* workspace) { delete workspace; }
