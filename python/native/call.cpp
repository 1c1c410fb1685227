#include "python/native/call.hpp"

#include <mutex>
#include <redux/error.hpp>

namespace redux::python {
namespace {

// Null stands for the process's default. A call holds on to the one that it started with.
class CurrentLibrary {
 public:
  using Pointer = std::shared_ptr<redux_library>;

  Pointer get() {
    const std::lock_guard lock(mutex_);
    return library_;
  }

  void set(Pointer library) {
    const std::lock_guard lock(mutex_);
    library_.swap(library);
  }

 private:
  std::mutex mutex_;
  Pointer library_;
};

CurrentLibrary& current_library() {
  static auto& current = *new CurrentLibrary;  // never freed: other threads may call during exit
  return current;
}

}  // namespace

void check(redux_status status) {
  if (status != REDUX_OK) throw Error(status, redux_last_error(), redux_last_cuda_error());
}

void use_tables(std::span<const redux_table> tables) {
  redux_library_options options = REDUX_LIBRARY_OPTIONS_INIT;
  options.tables = tables.data();
  options.table_count = tables.size();
  redux_library* library = nullptr;
  check(redux_library_create(&options, &library));
  current_library().set({library, redux_library_destroy});
}

redux_shape Call::shape(const void* offsets) const {
  return {.struct_size = sizeof(redux_shape),
          .outer = request_.outer,
          .length = request_.length,
          .inner = request_.inner,
          .outer_stride = request_.outer_stride,
          .length_stride = request_.length_stride,
          .begins = offsets,
          .layout = redux_layout(request_.layout),
          .offset_dtype = redux_dtype(request_.offset_dtype)};
}

redux_problem Call::problem(const redux_shape& shape) const {
  return {.struct_size = sizeof(redux_problem),
          .op = redux_op(request_.op),
          .dtype = redux_dtype(request_.dtype),
          .accumulator = redux_dtype(request_.accumulator),
          .mode = redux_mode(request_.mode),
          .skip_nan = int(request_.skip_nan),
          .ddof = int(request_.ddof),
          .shape = &shape};
}

redux_dtype Call::value_dtype() const {
  const redux_shape shape = this->shape();
  const redux_problem problem = this->problem(shape);
  auto dtype = redux_dtype(request_.value_dtype);
  check(redux_resolve_dtype(&problem, &dtype));
  return dtype;
}

Call Call::planned() const {
  const redux_shape shape = this->shape();
  const redux_problem problem = this->problem(shape);
  redux_plan* plan = nullptr;
  check(redux_plan_create(current_library().get().get(), &problem, &plan, nullptr));
  Call made(request_);
  made.plan_.reset(plan, redux_plan_destroy);
  return made;
}

redux_choice Call::choice() const {
  redux_choice choice = REDUX_CHOICE_INIT;
  check(redux_plan_choice(plan_.get(), &choice));
  return choice;
}

std::array<redux_dtype, 2> Call::outputs() const {
  std::array<redux_dtype, 2> dtypes{};
  check(redux_plan_outputs(plan_.get(), &dtypes[0], &dtypes[1]));
  return dtypes;
}

void Call::run(const Addresses& addresses, redux_stream stream) const {
  const bool has_offsets = request_.layout == REDUX_LAYOUT_SEGMENTS;
  const bool has_value = request_.value_dtype != REDUX_DTYPE_AUTO;
  const redux_buffers buffers{.struct_size = sizeof(redux_buffers),
                              .input = addresses.input,
                              .second_input = has_offsets ? nullptr : addresses.other,
                              .value = has_value ? addresses.outputs[0] : nullptr,
                              .second_output = addresses.outputs[has_value ? 1 : 0],
                              .value_dtype = redux_dtype(request_.value_dtype),
                              .second_output_dtype = redux_dtype(request_.second_dtype)};
  if (plan_) return check(redux_plan_run(plan_.get(), &buffers, stream));
  const redux_shape shape = this->shape(has_offsets ? addresses.other : nullptr);
  const redux_problem problem = this->problem(shape);
  check(redux_reduce(current_library().get().get(), &problem, &buffers, stream));
}

}  // namespace redux::python
