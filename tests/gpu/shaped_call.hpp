// Runs a random case on a GPU, through the public calls.
#pragma once

#include "tests/gpu/gpu_test.hpp"
#include "tests/support/shaped_cases.hpp"

namespace redux::test {

// It ends where its allocation does, so that the sanitizer sees any access past it.
class OnGpu {
 public:
  OnGpu(const Stored& array)
      : size_(array.memory.size()),
        skipped_(array.skipped),
        memory_(size_ == 0 ? DeviceArray<std::uint8_t>() : DeviceArray(array.memory)) {}

  void* get() const { return size_ == 0 ? nullptr : memory_.get() + skipped_; }
  Stored read() const { return {memory_.read(size_), skipped_}; }

 private:
  std::size_t size_;
  std::size_t skipped_;
  DeviceArray<std::uint8_t> memory_;
};

// It points into `given` and `view`.
inline Shape shape_of(const ShapedCase& given, const void* begins, const void* ends,
                      redux_view& view) {
  const core::Shape& shape = given.problem.shape;
  const core::Placement& placement = given.placement;
  redux_shape c = REDUX_SHAPE_INIT;
  c.view = &view;
  if (given.view) {
    const auto [sizes, axes, strides, output_strides, operands] = given.view->view(2);
    view = {sizeof view, sizes.size(), sizes.data(), strides[0],
            strides[1],  axes.size(),  axes.data(),  output_strides};
    c.layout = REDUX_LAYOUT_AXES;
  } else if (shape.has_offsets()) {
    const auto* step = reinterpret_cast<const std::int64_t*>(&placement.offsets.step);
    view = shape.is_across()
               ? redux_view{sizeof view, 3, given.row_sizes.data(), given.row_strides.data(), step}
               : redux_view{sizeof view, 1, &shape.length, &*placement.length_stride, step};
    c = {sizeof c, shape.outer,           shape.length,       0,    0, 0, begins,
         ends,     REDUX_LAYOUT_SEGMENTS, given.offset_dtype, &view};
  } else if (shape.layout == core::Layout::flat) {
    return shape.length;
  } else {
    return axis(shape.outer, shape.length, shape.inner, *placement.outer_stride,
                *placement.length_stride);
  }
  return Shape(c);
}

inline testing::AssertionResult gives_right_answers(const Library& library, const ShapedCase& given,
                                                    bool is_captured = false) {
  const OnGpu input = given.operands[0];
  const OnGpu other = given.operands[1];
  const OnGpu begins = given.begins;
  const OnGpu ends = given.ends;
  const OnGpu values = given.blank(0);
  const OnGpu seconds = given.blank(1);
  const core::OpInfo& op = core::info(given.problem.op);
  const Expected& sample = given.expected.front();
  Options options(op.skips_nan ? Nan::skip : Nan::propagate, Mode(given.problem.mode));
  if (op.is_variance()) options.ddof = {int(given.ddof)};
  redux_view view{};
  const auto stream = make_stream();
  const auto call = [&] {
    library.reduce(Op(core::plain(op.id)), {input.get(), other.get(), Dtype(given.problem.dtype)},
                   shape_of(given, begins.get(), ends.get(), view),
                   {values.get(), Dtype(sample.value_dtype)},
                   {seconds.get(), Dtype(sample.second_dtype())}, stream.get(), options);
  };
  is_captured ? cuda(cudaGraphLaunch(Graph(stream.get(), call).instantiate().get(), stream.get()))
              : call();
  return given.is_right({values.read(), seconds.read()});
}

}  // namespace redux::test
