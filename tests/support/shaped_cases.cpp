#include "tests/support/shaped_cases.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace redux::test {
namespace {

using core::Layout;
using std::int64_t;
using std::uint64_t;

class ShapedCaseMaker : public Dice {
 public:
  ShapedCaseMaker(const core::Problem& family, uint64_t most, std::mt19937_64& source)
      : Dice{source}, most_(most), width_(core::info(family.dtype).bytes), made_{family} {}

  ShapedCase of_its_layout() {
    const Layout layout = made_.problem.shape.layout;
    if (layout == Layout::view_rows || layout == Layout::view_columns) return of_a_view(layout);
    const Strided input = layout == Layout::row_segments      ? cut_rows()
                          : made_.problem.shape.has_offsets() ? cut_segments()
                          : layout == Layout::flat            ? one_run(length_up_to(most_))
                                                              : cut_axis();
    made_.places.resize(runs_.size());
    std::iota(made_.places.begin(), made_.places.end(), 0);
    return filled({input, input});
  }

  ShapedCase of_length(uint64_t length) {
    const Strided input = one_run(length);
    made_.places = {0};
    return filled({input, input});
  }

  ShapedCase of_a_view(std::optional<Layout> layout) {
    const core::OpInfo& op = core::info(made_.problem.op);
    core::PlacedShape form;
    do {
      made_.view.emplace(count_up_to(2 * most_), /*is_whole=*/false, *this);
      form = core::canonical_form(made_.view->view(op.operands), order_for(made_.problem));
    } while (form.shape.layout != layout.value_or(form.shape.layout));
    made_.problem.shape = form.shape;
    made_.placement = form.placement;

    const RandomView& view = *made_.view;
    made_.places = view.results();
    runs_.resize(made_.places.size());
    for (int k = 0; k < op.operands; ++k) {
      const std::vector<int64_t> along = view.along(view.operands[k]);
      const std::vector<int64_t> across = view.across(view.operands[k]);
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        for (const int64_t step : along) runs_[i][k].push_back(across[i] + step);
      }
    }
    return filled(view.operands);
  }

 private:
  ShapedCase filled(const std::array<Strided, kernel::max_inputs>& arrays) {
    made_.ddof = double(below(2));
    core::Reduction::Operands starts{};
    uint64_t skew = below(2) * below(16 / width_);
    for (int k = 0; k < core::info(made_.problem.op).operands; ++k) {
      made_.operands[k] = {elements(skew + arrays[k].extent), (skew + arrays[k].origin) * width_};
      starts[k] = made_.operands[k].memory.data() + made_.operands[k].skipped;
      if (one_in(2)) skew = below(16 / width_);
    }
    for (const Places& run : runs_) {
      made_.expected.push_back(reduce_gathered(as_played(made_.problem), starts, run, made_.ddof));
      // These sums are exact in any order.
      if (core::plain(made_.problem.op) == REDUX_OP_SUM && made_.problem.is_order_sensitive())
        made_.expected.back().words[0].tolerance = 0;
    }
    return std::move(made_);
  }

  void add_run(int64_t start, int64_t length, int64_t stride) {
    std::vector<int64_t> places(length);
    for (int64_t i = 0; i < length; ++i) places[i] = start + i * stride;
    runs_.push_back({places, places});
  }

  // A tree changes its shape at each power of two.
  uint64_t length_up_to(uint64_t most) {
    const uint64_t length = count_up_to(most);
    return is_invariant() && one_in(2) ? std::bit_floor(length) + below(3) - 1 : length;
  }

  bool is_invariant() const { return made_.problem.mode == REDUX_MODE_INVARIANT; }

  Strided one_run(uint64_t length) {
    made_.problem.shape = length;
    add_run(0, int64_t(length), 1);
    return {.extent = length};
  }

  Strided cut_axis() {
    core::Shape& shape = made_.problem.shape;
    const bool is_rows = shape.layout == Layout::rows;
    shape.length = below(16) == 0 ? 0 : length_up_to(below(2) == 0 ? most_ : 32);
    shape.inner = is_rows ? 1 : count_up_to(most_ / (shape.length + 4));
    shape.outer =
        is_rows || below(2) == 0 ? count_up_to(most_ / (shape.length + 4) / shape.inner) : 1;
    const auto length = int64_t(shape.length);
    const auto stride = int64_t(is_rows ? 1 : shape.inner + padding());
    const auto outer_stride = int64_t(length * stride + padding());
    made_.placement = {outer_stride, stride};
    for (uint64_t output = 0; output < shape.outputs(); ++output) {
      add_run(int64_t(output / shape.inner * outer_stride + output % shape.inner), length, stride);
    }
    return {.extent = length == 0 ? 0 : uint64_t(runs_.back()[0].back() + 1)};
  }

  // Where `count` numbers lie, `step` apart.
  static Strided stepped(uint64_t count, int64_t step) {
    if (count == 0) return {};
    return {{}, (count - 1) * std::max<int64_t>(-step, 0), (count - 1) * std::abs(step) + 1};
  }

  Stored stored(const std::vector<int64_t>& offsets) const {
    const int64_t step = made_.placement.offsets.step;
    const Strided array = stepped(offsets.size(), step);
    std::vector<Number> numbers(array.extent, 3);
    for (std::size_t i = 0; i < offsets.size(); ++i) numbers[array.origin + i * step] = offsets[i];
    return {to_bytes(made_.offset_dtype, numbers),
            array.origin * core::info(made_.offset_dtype).bytes};
  }

  std::vector<int64_t> rising_offsets() {
    const uint64_t usual = count_up_to(below(2) == 0 ? most_ / 2 : 8);
    const uint64_t kind = below(4);
    std::vector<int64_t> offsets = {int64_t(below(2) * below(9))};
    for (uint64_t left = count_up_to(most_ / (usual + 2)); left > 0; --left) {
      const bool is_huge = kind == 2 && below(left) == 0 && uint64_t(offsets.back()) < most_;
      offsets.push_back(offsets.back() + int64_t(kind == 0   ? usual
                                                 : is_huge   ? count_up_to(most_)
                                                 : kind == 3 ? most_ / (1 + below(most_))
                                                             : below(2 * usual)));
    }
    return offsets;
  }

  // Each row has two dimensions, and the three lie in memory in any order.
  Strided cut_rows() {
    const uint64_t outer = one_in(3) ? 3 : 1;
    const uint64_t inner = one_in(3) ? 1 + count_up_to(80) : 8 * count_up_to(one_in(4) ? 40 : 4);
    most_ = std::max<uint64_t>(2 * most_ / (outer * inner), 16);
    if (one_in(4)) made_.placement.offsets.step = 2;
    cut_segments();
    const kernel::Offsets offsets = made_.placement.offsets;
    const core::Shape& shape = made_.problem.shape;
    made_.row_sizes = {shape.length, outer, inner};
    std::array order = {2, 1, 0};
    if (one_in(4)) std::ranges::shuffle(order, random);
    Strided array{{0, 0, 0}, 0, one_in(8) ? 2U : 1U};
    for (const int axis : order) {
      array.strides[axis] = int64_t(array.extent);
      array.extent = array.extent * made_.row_sizes[axis] + (axis == order.back() ? 0 : padding());
    }
    made_.row_strides = array.strides;

    const int64_t* strides = made_.row_strides.data();
    const core::PlacedShape form = core::form_of_segments({made_.row_sizes,
                                                           std::array{0},
                                                           {strides, strides},
                                                           nullptr,
                                                           core::info(made_.problem.op).operands},
                                                          shape.outer);
    made_.problem.shape = form.shape;
    made_.placement = form.placement;
    made_.placement.offsets = offsets;
    for (const Places& rows : std::exchange(runs_, {})) {
      for (uint64_t column = 0; column < outer * inner; ++column) {
        const int64_t across =
            int64_t(column / inner) * strides[1] + int64_t(column % inner) * strides[2];
        add_run((rows[0].empty() ? 0 : rows[0][0]) * strides[0] + across, std::ssize(rows[0]),
                strides[0]);
      }
    }
    return array;
  }

  Strided cut_segments() {
    int64_t stride = 1;
    while (made_.problem.shape.layout == Layout::view_segments && stride == 1 &&
           made_.placement.offsets.step == 1) {
      stride = int64_t(below(6)) - 2;
      made_.placement.offsets.step = std::array{1, 1, 2, -1}[below(4)];
    }
    made_.placement.length_stride = stride;
    std::vector<int64_t> begins = rising_offsets();
    const auto total = begins.back() + int64_t(below(2) * below(9));
    const uint64_t count = begins.size() - 1;
    made_.offset_dtype =
        std::array{REDUX_DTYPE_I32, REDUX_DTYPE_U32, REDUX_DTYPE_I64, REDUX_DTYPE_U64}[below(4)];
    const int64_t lowest =
        core::info(made_.offset_dtype).kind == core::Kind::signed_integer ? -total - 9 : 0;
    for (uint64_t wrong = below(2) * below(6); wrong > 0; --wrong) {
      begins[below(count + 1)] = lowest + int64_t(below(2 * total + 20 - lowest));
    }
    std::vector<int64_t> ends(begins.begin() + 1, begins.end());
    if (below(2) == 0) {
      begins.pop_back();
      for (uint64_t swaps = below(2) * count; swaps > 0; --swaps) {
        const uint64_t a = below(count);
        const uint64_t b = below(count);
        std::swap(begins[a], begins[b]);
        std::swap(ends[a], ends[b]);
      }
      ends[below(count)] += int64_t(below(40)) / 2;
      made_.ends = stored(ends);
    }
    made_.begins = stored(begins);
    for (uint64_t i = 0; i < count; ++i) {
      const int64_t begin = std::clamp<int64_t>(begins[i], 0, total);
      add_run(begin * stride, std::clamp(ends[i], begin, total) - begin, stride);
    }
    made_.problem.shape = {made_.problem.shape.layout, count, uint64_t(total)};
    return stepped(total, stride);
  }

  Bytes elements(uint64_t count) {
    const core::DtypeInfo& type = core::info(made_.problem.dtype);
    const std::array<Number, 4> specials = {NAN, HUGE_VALL, -HUGE_VALL, -0.0L};
    const uint64_t rarity = type.is_float() ? below(2) * count_up_to(most_) * 8 : 0;
    const uint64_t spread = std::array{2, 7, 121}[below(3)];
    const bool is_product = core::info(made_.problem.op).arithmetic == core::Arithmetic::products;
    std::vector<Number> numbers(count);
    for (Number& number : numbers) {
      number = type.id == REDUX_DTYPE_BOOL ? Number(below(2))
                                           : Number(below(spread)) - Number(spread >> 1);
      if (is_product)
        number = type.is_float() ? std::ldexp(1.0L, int(below(3)) - 1) : 2 * number + 1;
      // Sevenths round, so that the order shows.
      if (is_invariant() && type.is_float())
        number = is_product ? Number(5 + below(5)) / 7 : number / 7;
      if (rarity > 0 && below(rarity) == 0) number = specials[below(4)];
    }
    return to_bytes(type.id, numbers);
  }

  uint64_t most_;
  uint64_t width_;
  ShapedCase made_;
  std::vector<Places> runs_;
};

std::size_t width_of(const Expected& expected, std::size_t word) {
  if (expected.value_dtype == REDUX_DTYPE_STATS) return word == 0 ? sizeof(tuner::Answer) : 0;
  return word < expected.words.size() ? core::info(expected.words[word].dtype).bytes : 0;
}

// What lies between the results of a view.
constexpr std::uint8_t gap = 0x5a;

}  // namespace

Stored ShapedCase::blank(std::size_t output) const {
  const std::size_t width = width_of(expected.front(), output);
  const Strided array = view ? view->output : Strided{.extent = expected.size()};
  Stored made{Bytes(array.extent * width, gap), array.origin * width};
  for (std::size_t i = 0; width > 0 && i < expected.size(); ++i) {
    std::memcpy(&made.memory[made.skipped + places[i] * width], &expected[i].poison()[output],
                width);
  }
  return made;
}

testing::AssertionResult ShapedCase::is_right(std::array<Stored, 2> outputs) const {
  const auto failure = [&] {
    auto made = testing::AssertionFailure()
                << core::describe(problem) << ", " << operands[0].skipped << " bytes in, ";
    if (view)
      return made << testing::PrintToString(std::tie(
                 view->sizes, view->axes, view->operands[0].strides, view->output.strides));
    return made << testing::PrintToString(
               std::tie(placement.outer_stride, placement.length_stride));
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    tuner::Answer answer = expected[i].poison();
    for (const std::size_t word : {0, 1}) {
      const std::size_t width = width_of(expected[i], word);
      if (width == 0) continue;
      std::uint8_t* result = &outputs[word].memory[outputs[word].skipped + places[i] * width];
      std::memcpy(&answer[word], result, width);
      std::memset(result, gap, width);
    }
    if (const auto fault = expected[i].fault_in(answer))
      return failure() << ", result " << i << ": " << *fault;
  }
  for (const Stored& output : outputs) {
    if (output.memory != Bytes(output.memory.size(), gap))
      return failure() << ": wrote between its results";
  }
  return testing::AssertionSuccess();
}

ShapedCase random_case(const core::Problem& family, uint64_t most, std::mt19937_64& random) {
  return ShapedCaseMaker(family, most, random).of_its_layout();
}

ShapedCase flat_case(const core::Problem& family, uint64_t length, std::mt19937_64& random) {
  return ShapedCaseMaker(family, length, random).of_length(length);
}

ShapedCase random_view_case(const core::Problem& family, uint64_t most, std::mt19937_64& random) {
  return ShapedCaseMaker(family, most, random).of_a_view(std::nullopt);
}

core::Config with_random_launch(core::Config config, std::mt19937_64& random) {
  const auto set = [&](std::string_view name, const std::vector<int>& values) {
    const core::Tunable& tunable = core::tunable_named(name);
    if (tunable.applies_to(config)) tunable.set(config, values[random() % values.size()]);
  };
  set("blocks_per_sm", {0, 0, 1});
  set("prefetch_tiles", {0, 1, 2});
  set("batches", {1, 1, 1, 2, 64});
  set("lanes", {1, 4, 32, 1024});
  return config;
}

}  // namespace redux::test
