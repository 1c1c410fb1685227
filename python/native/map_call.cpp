#include "python/native/map_call.hpp"

#include <deque>
#include <nlohmann/json.hpp>

#include "python/native/call.hpp"
#include "runtime/src/api/shape.hpp"
#include "runtime/src/cuda/context.hpp"

namespace redux::python {

// The C structs that a description stands for, with no addresses in them.
struct MapCall::Structs {
  explicit Structs(const nlohmann::json& call) {
    for (const auto& expression : call.at("expressions"))
      expressions.push_back(keep_text(expression));
    for (const auto& operand : call.at("operands")) {
      const auto& sizes = operand.at("shape");
      operands.push_back({keep_text(operand.at("name")), nullptr, operand.at("dtype"),
                          operand.at("role"), sizes.size(), keep_sizes(sizes),
                          keep(operand.at("strides"))});
    }
    for (const auto& result : call.at("results")) add_result(result);
    map = {sizeof map,      expressions.data(), expressions.size(), operands.data(),
           operands.size(), results.data(),     results.size()};
    take_shape(call);
    problem.mode = call.at("exact") ? REDUX_MODE_EXACT : REDUX_MODE_REPEATABLE;
    problem.ddof = call.at("ddof");
    problem.shape = &shape;
    problem.map = &map;
  }
  Structs(const Structs&) = delete;
  Structs& operator=(const Structs&) = delete;

  // The code of a user's operator holds only in the process that defined it. An output that is
  // wanted must not be null.
  void add_result(const nlohmann::json& result) {
    const auto& source = result.at("source");
    const redux_op op = source.is_null() ? result.at("op").get<redux_op>()
                                         : core::define_operator({result.at("name"), source});
    const redux_dtype value = result.at("dtypes").at(0);
    const redux_dtype second = result.at("dtypes").at(1);
    results.push_back({op, int{result.at("skip_nan").get<bool>()}, value ? this : nullptr,
                       second ? this : nullptr, value, second});
  }

  void take_shape(const nlohmann::json& call) {
    view.rank = call.at("shape").size();
    view.sizes = keep_sizes(call.at("shape"));
    shape.view = &view;
    if (const auto offsets = call.find("offsets"); offsets != call.end()) {
      shape.layout = REDUX_LAYOUT_SEGMENTS;
      shape.outer = offsets->at("segments");
      shape.length = view.sizes[0];
      shape.offset_dtype = offsets->at("dtype");
      view.second_strides = keep(offsets->at("strides"));
    } else {
      shape.layout = REDUX_LAYOUT_AXES;
      call.at("axes").get_to(axes);
      view.axis_count = axes.size();
      view.axes = axes.data();
      view.output_strides = keep(call.at("output_strides"));
    }
  }

  const char* keep_text(const nlohmann::json& text) { return texts.emplace_back(text).c_str(); }
  const std::int64_t* keep(const nlohmann::json& list) {
    return numbers.emplace_back(list.get<std::vector<std::int64_t>>()).data();
  }
  const std::uint64_t* keep_sizes(const nlohmann::json& list) {
    return reinterpret_cast<const std::uint64_t*>(keep(list));
  }

  std::deque<std::string> texts;
  std::deque<std::vector<std::int64_t>> numbers;
  std::vector<int> axes;
  std::vector<const char*> expressions;
  std::vector<redux_operand> operands;
  std::vector<redux_result> results;
  redux_map map{};
  redux_view view = REDUX_VIEW_INIT;
  redux_shape shape = REDUX_SHAPE_INIT;
  redux_problem problem = REDUX_PROBLEM_INIT;
};

MapCall::MapCall(const std::string& description)
    : structs_(std::make_shared<Structs>(nlohmann::json::parse(description))),
      request_(core::take_problem(&structs_->problem)) {}

MapCall MapCall::planned(const core::Gpu& gpu) const {
  const auto current = current_library();
  core::Library& library = core::library_or_default(current.get());
  MapCall made = *this;
  made.plan_ = library.recent_plan(problem(), gpu).completed();
  const core::Choice choice = library.plan(problem(), gpu).second;
  made.choice_ = {to_json(choice.config), choice.match, choice.series ? choice.series->source : "",
                  reason(choice)};
  return made;
}

void MapCall::run(std::span<void* const> inputs, std::span<const std::uint64_t> scalars,
                  std::span<void* const> outputs, redux_stream stream) const {
  const auto next = [](auto& items) -> auto& {
    if (items.empty()) core::refuse("a call has too few arrays for its description");
    return std::exchange(items, items.subspan(1)).front();
  };
  std::vector<redux_operand> operands = structs_->operands;
  std::vector<redux_result> results = structs_->results;
  for (redux_operand& operand : operands) {
    operand.data =
        operand.role == REDUX_ROLE_SCALAR ? static_cast<const void*>(&next(scalars)) : next(inputs);
  }
  for (redux_result& result : results) {
    if (result.value) result.value = next(outputs);
    if (result.second_output) result.second_output = next(outputs);
  }
  redux_map map = structs_->map;
  map.operands = operands.data();
  map.results = results.data();
  const redux_buffers buffers{.struct_size = sizeof(redux_buffers), .map = &map};

  std::optional<core::Request> with_offsets;
  if (problem().shape.has_offsets()) {
    redux_shape shape = structs_->shape;
    shape.begins = next(inputs);
    with_offsets.emplace(request_).extras.placement =
        core::take_logical_shape(&shape).segments.value().placement;
  }
  const core::Request& request = with_offsets ? *with_offsets : request_;
  if (!plan_) return core::reduce(current_library().get(), request, buffers, stream);
  const core::ContextScope scope(stream, core::any_pointer(buffers));
  plan_->run(buffers, request.extras, nullptr, scope.gpu(), stream);
}

}  // namespace redux::python
