// The plans of the C++ interface. Include redux.hpp, which has the calls.
#pragma once

#include <redux/request.hpp>

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_plan_create")
#undef redux_plan_create
#pragma push_macro("redux_plan_run")
#undef redux_plan_run

namespace redux {
inline namespace v1_1 {

// A problem with its kernels loaded. Threads may share one.
class Plan {
 public:
  // From the process's default library, for the GPU that `stream` belongs to.
  explicit Plan(const Problem& problem, Stream stream = {}) : Plan(nullptr, problem, stream) {}

  // For a map, a mask or several results, from the arguments of a call to reduce(). It keeps no
  // hold on their arrays.
  Plan(const std::vector<Op>& ops, const Input& in, const Shape& n, const std::vector<Output>& outs,
       Stream stream = {}, const Options& options = {})
      : ops_(ops), shape_(n), nan_(options.nan) {
    const detail::MapRequest request(in, n, detail::results_of(ops, in, outs), options);
    create(detail::library_in(options, nullptr), request.problem, stream);
  }

  // Of such a plan, with other addresses and scalars. It takes the options' mask and workspace.
  void run(const Input& in, const std::vector<Output>& outs, Stream stream = {},
           Options options = {}) const {
    options.nan = nan_;
    detail::MapRequest request(in, shape_, detail::results_of(ops_, in, outs), options);
    request.buffers.map = request.problem.map;
    detail::check(redux_plan_run(handle(), &request.buffers, stream.handle()));
  }

  void operator()(const Input& input, Output value, Stream stream = {}) const {
    launch(input, value, no_second(), stream, nullptr);
  }
  void operator()(const Input& input, Output value, Stream stream, Workspace& workspace) const {
    launch(input, value, no_second(), stream, &workspace);
  }

  // For argmin, argmax and minmax. Either output may be nullptr.
  template <class Second, detail::IfOutput<Second> = 0>
  void operator()(const Input& input, Output value, Second&& second, Stream stream = {}) const {
    launch(input, value, second, stream, nullptr);
  }
  void operator()(const Input& input, Output value, Output second, Stream stream) const {
    launch(input, value, second, stream, nullptr);
  }
  void operator()(const Input& input, Output value, Output second, Stream stream,
                  Workspace& workspace) const {
    launch(input, value, second, stream, &workspace);
  }

  // At any shape in the plan's range, with any pitch or offsets.
  void operator()(const Input& input, const Shape& shape, Output value, Stream stream = {}) const {
    launch(input, value, no_second(), stream, nullptr, &shape);
  }
  void operator()(const Input& input, const Shape& shape, Output value, Stream stream,
                  Workspace& workspace) const {
    launch(input, value, no_second(), stream, &workspace, &shape);
  }
  template <class Second, detail::IfOutput<Second> = 0>
  void operator()(const Input& input, const Shape& shape, Output value, Second&& second,
                  Stream stream = {}) const {
    launch(input, value, second, stream, nullptr, &shape);
  }
  void operator()(const Input& input, const Shape& shape, Output value, Output second,
                  Stream stream) const {
    launch(input, value, second, stream, nullptr, &shape);
  }
  void operator()(const Input& input, const Shape& shape, Output value, Output second,
                  Stream stream, Workspace& workspace) const {
    launch(input, value, second, stream, &workspace, &shape);
  }

  // For the problem's own shape.
  Choice choice() const {
    redux_choice c = REDUX_CHOICE_INIT;
    detail::check(redux_plan_choice(handle(), &c));
    return {static_cast<Match>(c.match), c.config, c.source, c.reason};
  }

  redux_plan* handle() const { return handle_.get(); }

 private:
  friend class Library;

  Plan(redux_library* library, const Problem& problem, Stream stream)
      : ops_{problem.op}, dtype_(problem.dtype), shape_(problem.shape) {
    create(library, detail::to_c(problem), stream);
  }

  void create(redux_library* library, const redux_problem& problem, Stream stream) {
    redux_plan* plan = nullptr;
    detail::check(redux_plan_create(library, &problem, &plan, stream.handle()));
    handle_.reset(plan);
  }

  Output no_second() const {
    detail::require_one_output(ops_.front());
    return nullptr;
  }

  void launch(const Input& input, Output value, Output second, Stream stream, Workspace* workspace,
              const Shape* shape = nullptr) const {
    if (input.is_map() || dtype_ == Dtype::automatic) {
      throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                  "make a map's plan from the map, and call its run()");
    }
    if (!input.list() && input.dtype() != dtype_) {
      throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                  "the input's type is not the dtype of the plan's problem");
    }
    const Shape own = detail::with_lists(shape ? *shape : shape_, input, {}, /*is_map=*/false);
    redux_buffers buffers = detail::buffers_of(input, {{}, value, second}, own, workspace);
    buffers.shape = shape || own.is_list() ? own.handle() : nullptr;
    detail::check(redux_plan_run(handle(), &buffers, stream.handle()));
  }

  std::vector<Op> ops_;
  Dtype dtype_ = Dtype::automatic;
  Shape shape_;
  Nan nan_ = Nan::propagate;
  detail::Handle<redux_plan> handle_{nullptr, redux_plan_destroy};
};

}  // namespace v1_1
}  // namespace redux

#pragma pop_macro("redux_plan_create")
#pragma pop_macro("redux_plan_run")
