#include "python/native/call.hpp"

#include <cstring>
#include <mutex>

#include "runtime/src/cuda/context.hpp"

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

CurrentLibrary& current() {
  static auto& library = *new CurrentLibrary;  // never freed: other threads may call during exit
  return library;
}

constexpr std::size_t heading_words = sizeof(Heading) / sizeof(std::int64_t);

Heading heading_of(const Words& words) {
  Heading heading{};
  if (words.size() >= heading_words) std::memcpy(&heading, words.data(), sizeof heading);
  const std::int64_t output_rank = heading.offset_dtype ? 0 : heading.rank - heading.axis_count;
  if (words.size() != heading_words + 3 * heading.rank + heading.axis_count + output_rank) {
    core::refuse("a call's description has the wrong length");
  }
  return heading;
}

// The C structs that the words stand for. They point at each other, and into the words.
struct Structs {
  Structs(const Heading& heading, const Words& words, const void* offsets = nullptr) {
    const std::int64_t* next = words.data() + heading_words;
    const auto take = [&](std::int64_t count) { return std::exchange(next, next + count); };
    view.rank = heading.rank;
    view.sizes = reinterpret_cast<const std::uint64_t*>(take(heading.rank));
    view.strides = take(heading.rank);
    view.second_strides = take(heading.rank);
    axes.assign(next, next + heading.axis_count);
    view.axis_count = axes.size();
    view.axes = axes.data();
    shape.view = &view;
    if (heading.offset_dtype == REDUX_DTYPE_AUTO) {
      view.output_strides = next + axes.size();
      shape.layout = REDUX_LAYOUT_AXES;
    } else {
      shape.layout = REDUX_LAYOUT_SEGMENTS;
      shape.outer = heading.segment_count;
      shape.length = view.sizes[0];
      shape.begins = offsets;
      shape.offset_dtype = redux_dtype(heading.offset_dtype);
    }
    problem.op = redux_op(heading.op);
    problem.dtype = redux_dtype(heading.dtype);
    problem.mode = redux_mode(heading.mode);
    problem.skip_nan = int(heading.skip_nan);
    problem.ddof = int(heading.ddof != 0);
    problem.shape = &shape;
  }
  Structs(const Structs&) = delete;
  Structs& operator=(const Structs&) = delete;

  std::vector<int> axes;
  redux_view view = REDUX_VIEW_INIT;
  redux_shape shape = REDUX_SHAPE_INIT;
  redux_problem problem = REDUX_PROBLEM_INIT;
};

core::Request request_of(const Heading& heading, const Structs& structs) {
  core::Request request = core::take_problem(&structs.problem, redux_dtype(heading.value_dtype));
  request.extras.ddof = heading.ddof;  // C's is whole
  return request;
}

}  // namespace

void check(redux_status status) {
  if (status != REDUX_OK) throw core::Error(status, redux_last_error(), redux_last_cuda_error());
}

void use_tables(std::span<const redux_table> tables) {
  redux_library_options options = REDUX_LIBRARY_OPTIONS_INIT;
  options.tables = tables.data();
  options.table_count = tables.size();
  redux_library* library = nullptr;
  check(redux_library_create(&options, &library));
  current().set({library, redux_library_destroy});
}

std::shared_ptr<redux_library> current_library() { return current().get(); }

Call::Call(Words words)
    : words_(std::move(words)),
      heading_(heading_of(words_)),
      request_(request_of(heading_, {heading_, words_})) {}

redux_dtype Call::value_dtype() const {
  return core::resolve_value(problem(), redux_dtype(heading_.value_dtype));
}

Call Call::over(const Extent& extent) const {
  Structs structs(heading_, words_);
  const auto [outer, length, inner, outer_stride, length_stride] = extent;
  structs.shape = REDUX_SHAPE_INIT;
  structs.shape.length = length;
  if (heading_.axis_count < heading_.rank) {
    structs.shape.layout = REDUX_LAYOUT_AXIS;
    structs.shape.outer = outer;
    structs.shape.inner = inner;
    structs.shape.outer_stride = outer_stride;
    structs.shape.length_stride = length_stride;
  }
  Call made = *this;
  made.request_ = request_of(heading_, structs);
  return made;
}

Call Call::planned(const Call& most, const core::Gpu& gpu) const {
  const auto library = current_library();
  Call made = *this;
  // The longest run settles the accumulator.
  made.planned_ =
      std::make_shared<Planned>(core::library_or_default(library.get()),
                                most.problem().at(problem().shape), most.problem().shape, gpu);
  return made;
}

Call Call::within(const Call& planned) const {
  planned.plan().range.at(problem().shape);
  Call made = *this;
  made.planned_ = planned.planned_;
  return made;
}

void Call::run(const Addresses& addresses, redux_stream stream) const {
  const bool has_offsets = heading_.offset_dtype != REDUX_DTYPE_AUTO;
  const bool has_value = heading_.value_dtype != REDUX_DTYPE_AUTO;
  const redux_buffers buffers{.struct_size = sizeof(redux_buffers),
                              .input = addresses.input,
                              .second_input = has_offsets ? nullptr : addresses.other,
                              .value = has_value ? addresses.outputs[0] : nullptr,
                              .second_output = addresses.outputs[has_value ? 1 : 0],
                              .value_dtype = redux_dtype(heading_.value_dtype),
                              .second_output_dtype = redux_dtype(heading_.second_dtype)};
  if (planned_) {
    const core::ContextScope scope(stream, core::any_pointer(buffers, request_.extras.placement));
    return planned_->range.at(problem().shape)
        .run(buffers, request_.extras, nullptr, scope.gpu(), stream);
  }
  const auto library = current_library();
  if (!has_offsets) return core::reduce(library.get(), request_, buffers, stream);
  core::reduce(library.get(), request_of(heading_, {heading_, words_, addresses.other}), buffers,
               stream);
}

}  // namespace redux::python
