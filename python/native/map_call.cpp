#include "python/native/map_call.hpp"

#include <deque>
#include <nlohmann/json.hpp>

#include "python/native/call.hpp"
#include "runtime/src/api/ragged_shape.hpp"
#include "runtime/src/cuda/context.hpp"

namespace redux::python {
namespace {

redux_buffers plain_buffers(const redux_operand& input, const redux_result& result) {
  return {.struct_size = sizeof(redux_buffers),
          .input = core::is_list(input) ? nullptr : input.data,
          .value = result.value,
          .second_output = result.second_output,
          .value_dtype = result.value_dtype,
          .second_output_dtype = result.second_output_dtype};
}

// Takes it off the front.
template <class T>
T& next(std::span<T>& items) {
  if (items.empty()) core::refuse("a call has too few arrays for its description");
  return std::exchange(items, items.subspan(1)).front();
}

}  // namespace

// The C structs that a description stands for, with no addresses in them.
struct MapCall::Structs {
  explicit Structs(const nlohmann::json& call) {
    for (const auto& expression : call.at("expressions"))
      expressions.push_back(keep_text(expression));
    for (const auto& operand : call.at("operands")) add_operand(operand);
    for (const auto& result : call.at("results")) add_result(result);
    map = {sizeof map,      expressions.data(), expressions.size(), operands.data(),
           operands.size(), results.data(),     results.size()};
    take_shape(call);
    problem.mode = call.at("mode");
    ddof = call.at("ddof");
    problem.ddof = int(ddof != 0);
    problem.shape = &shape;
    problem.map = &map;
    if (call.at("is_plain")) drop_map();
  }
  Structs(const Structs&) = delete;
  Structs& operator=(const Structs&) = delete;

  void add_operand(const nlohmann::json& operand) {
    std::vector<redux_array>& list = lists.emplace_back();
    for (const auto& item : operand.at("items")) {
      const std::size_t rank = item.at(1).size();
      list.push_back({nullptr, rank == 0 ? 1U : 0U, rank, keep_sizes(item.at(1)), keep(item.at(2)),
                      item.at(0)});
    }
    const auto& sizes = operand.at("shape");
    operands.push_back({keep_text(operand.at("name")), list.empty() ? nullptr : list.data(),
                        operand.at("dtype"), operand.at("role"), sizes.size(), keep_sizes(sizes),
                        keep(operand.at("strides"))});
  }

  void drop_map() {
    problem.map = nullptr;
    problem.op = results.front().op;
    problem.skip_nan = results.front().skip_nan;
    problem.dtype = operands.front().dtype;
    view.strides = operands.front().strides;
    shape.arrays = static_cast<const redux_array*>(operands.front().data);
  }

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
    constexpr auto layouts =
        std::to_array<core::Named<redux_layout>>({{REDUX_LAYOUT_AXES, "axes"},
                                                  {REDUX_LAYOUT_SEGMENTS, "segments"},
                                                  {REDUX_LAYOUT_INDEXED, "indexed"},
                                                  {REDUX_LAYOUT_KEYS, "keys"},
                                                  {REDUX_LAYOUT_JOINED, "joined"},
                                                  {REDUX_LAYOUT_EACH, "each"}});
    shape.layout = core::id_named(layouts, call.at("layout").get<std::string>()).value();
    shape.outer = call.value("outer", std::uint64_t{0});
    if (core::is_list(shape)) return;
    view.rank = call.at("shape").size();
    view.sizes = keep_sizes(call.at("shape"));
    shape.view = &view;
    if (shape.layout == REDUX_LAYOUT_AXES) {
      call.at("axes").get_to(axes);
      view.axis_count = axes.size();
      view.axes = axes.data();
      view.output_strides = keep(call.at("output_strides"));
    } else {
      shape.length = view.sizes[0];
      shape.offset_dtype = call.at("cut_dtype");
      shape.run_count_dtype = call.value("count_dtype", REDUX_DTYPE_AUTO);
      view.second_strides = keep(call.at("cut_strides"));
      has_flag = call.value("has_flag", false);
    }
  }

  // With the addresses of its offsets, index or keys, and of any side outputs.
  redux_shape shape_at(std::span<void* const> inputs, std::span<void* const> outputs) const {
    redux_shape placed = shape;
    (shape.layout == REDUX_LAYOUT_SEGMENTS ? placed.begins : placed.keys) = next(inputs);
    if (has_flag) placed.fault = static_cast<int*>(next(outputs));
    if (shape.layout == REDUX_LAYOUT_KEYS) {
      placed.unique_keys = next(outputs);
      placed.run_count = next(outputs);
    }
    return placed;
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
  std::deque<std::vector<redux_array>> lists;  // one for each operand, and empty for most
  std::vector<int> axes;
  std::vector<const char*> expressions;
  std::vector<redux_operand> operands;
  std::vector<redux_result> results;
  redux_map map{};
  redux_view view = REDUX_VIEW_INIT;
  redux_shape shape = REDUX_SHAPE_INIT;
  redux_problem problem = REDUX_PROBLEM_INIT;
  double ddof = 0;
  bool has_flag = false;
};

MapCall::MapCall(const std::string& description)
    : structs_(std::make_shared<Structs>(nlohmann::json::parse(description))),
      request_(core::take_problem(&structs_->problem, structs_->results.front().value_dtype)) {
  request_.extras.ddof = structs_->ddof;  // C's is whole
}

MapCall MapCall::planned(const core::Gpu& gpu) const {
  const auto library = current_library();
  MapCall made = *this;
  made.planned_ = std::make_shared<Planned>(core::library_or_default(library.get()), problem(),
                                            problem().shape, gpu);
  return made;
}

void MapCall::run(std::span<void* const> inputs, std::span<const std::uint64_t> scalars,
                  std::span<void* const> outputs, redux_stream stream) const {
  std::vector<redux_operand> operands = structs_->operands;
  std::vector<redux_result> results = structs_->results;
  std::vector<std::vector<redux_array>> lists;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (core::is_list(operands[k])) {
      for (redux_array& array : lists.emplace_back(structs_->lists[k])) array.data = next(inputs);
      operands[k].data = lists.back().data();
    } else {
      operands[k].data = operands[k].role == REDUX_ROLE_SCALAR
                             ? static_cast<const void*>(&next(scalars))
                             : next(inputs);
    }
  }
  for (redux_result& result : results) {
    if (result.value) result.value = next(outputs);
    if (result.second_output) result.second_output = next(outputs);
  }
  redux_map map = structs_->map;
  map.operands = operands.data();
  map.results = results.data();
  const bool is_plain = !structs_->problem.map;
  const redux_buffers buffers =
      is_plain ? plain_buffers(operands.front(), results.front())
               : redux_buffers{.struct_size = sizeof(redux_buffers), .map = &map};

  std::optional<core::Request> ragged;
  if (const core::Shape& own = problem().shape; own.is_list()) {
    if (is_plain) ragged.emplace(request_).extras.placement.arrays = lists.front().data();
  } else if (own.is_ragged()) {
    core::point_at_cuts(ragged.emplace(request_).extras.placement,
                        structs_->shape_at(inputs, outputs));
  }
  const core::Request& request = ragged ? *ragged : request_;
  if (!planned_) return core::reduce(current_library().get(), request, buffers, stream);
  const core::ContextScope scope(stream, core::any_pointer(buffers, request.extras.placement));
  planned_->range.first().run(buffers, request.extras, nullptr, scope.gpu(), stream);
}

}  // namespace redux::python
