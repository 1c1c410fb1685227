#include "tests/support/shaped_cases.hpp"

#include <cmath>
#include <cstring>

namespace redux::test {
namespace {

using core::Layout;
using std::int64_t;
using std::uint64_t;

class ShapedCaseMaker {
 public:
  ShapedCaseMaker(const core::Problem& family, uint64_t most, std::mt19937_64& random)
      : most_(most), random_(random), width_(core::info(family.dtype).bytes), made_{family} {}

  ShapedCase make() {
    const uint64_t extent =
        made_.problem.shape.layout == Layout::segments ? cut_segments() : cut_axis();
    made_.ddof = below(2);
    made_.skipped = below(2) * below(16 / width_) * width_;
    made_.other_skipped = below(2) == 0 ? made_.skipped : below(16 / width_) * width_;
    made_.input = elements(made_.skipped / width_ + extent);
    const bool has_other = core::info(made_.problem.op).inputs == 2;
    if (has_other) made_.other = elements(made_.other_skipped / width_ + extent);
    for (const auto& [start, length] : runs_) {
      made_.expected.push_back(reduce_on_host(
          made_.problem.at(length), made_.input.data() + made_.skipped + start * width_,
          has_other ? made_.other.data() + made_.other_skipped + start * width_ : nullptr,
          made_.ddof, stride_));
      // These sums are exact in any order.
      if (core::plain(made_.problem.op) == REDUX_OP_SUM && made_.problem.is_order_sensitive())
        made_.expected.back().words[0].tolerance = 0;
    }
    return made_;
  }

 private:
  uint64_t below(uint64_t limit) { return random_() % std::max<uint64_t>(limit, 1); }

  // From 1 to `most`, each doubling as likely as the next, and often a power of two.
  uint64_t count_up_to(uint64_t most) {
    const uint64_t power = uint64_t{1} << below(std::bit_width(most));
    return std::clamp<uint64_t>(power + below(2) * below(power), 1, std::max<uint64_t>(most, 1));
  }

  uint64_t padding() { return below(2) * (below(2) == 0 ? 16 : below(5)); }

  uint64_t cut_axis() {
    core::Shape& shape = made_.problem.shape;
    const bool is_rows = shape.layout == Layout::rows;
    shape.length = below(16) == 0 ? 0 : count_up_to(below(2) == 0 ? most_ : 32);
    shape.inner = is_rows ? 1 : count_up_to(most_ / (shape.length + 4));
    shape.outer =
        is_rows || below(2) == 0 ? count_up_to(most_ / (shape.length + 4) / shape.inner) : 1;
    stride_ = made_.length_stride = is_rows ? 1 : shape.inner + padding();
    made_.outer_stride = shape.length * stride_ + padding();
    for (uint64_t output = 0; output < shape.outputs(); ++output) {
      const uint64_t start = output / shape.inner * made_.outer_stride + output % shape.inner;
      runs_.emplace_back(shape.length == 0 ? 0 : start, shape.length);
    }
    return shape.length == 0 ? 0 : runs_.back().first + (shape.length - 1) * stride_ + 1;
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

  uint64_t cut_segments() {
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
      made_.ends = to_bytes(made_.offset_dtype, {ends.begin(), ends.end()});
    }
    made_.begins = to_bytes(made_.offset_dtype, {begins.begin(), begins.end()});
    for (uint64_t i = 0; i < count; ++i) {
      const int64_t begin = std::clamp<int64_t>(begins[i], 0, total);
      runs_.emplace_back(begin, std::clamp(ends[i], begin, total) - begin);
    }
    made_.problem.shape = {Layout::segments, count, uint64_t(total)};
    return total;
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
      if (rarity > 0 && below(rarity) == 0) number = specials[below(4)];
    }
    return to_bytes(type.id, numbers);
  }

  uint64_t most_;
  std::mt19937_64& random_;
  uint64_t width_;
  ShapedCase made_;
  std::vector<std::pair<uint64_t, uint64_t>> runs_;  // the start and length of each
  uint64_t stride_ = 1;
};

std::size_t width_of(const Expected& expected, std::size_t word) {
  if (expected.value_dtype == REDUX_DTYPE_STATS) return word == 0 ? sizeof(tuner::Answer) : 0;
  return word < expected.words.size() ? core::info(expected.words[word].dtype).bytes : 0;
}

Bytes poisoned(const std::vector<Expected>& all, std::size_t word) {
  const std::size_t width = width_of(all.front(), word);
  Bytes bytes(all.size() * width);
  for (std::size_t i = 0; width > 0 && i < all.size(); ++i) {
    std::memcpy(&bytes[i * width], &all[i].poison()[word], width);
  }
  return bytes;
}

}  // namespace

Bytes ShapedCase::blank_values() const { return poisoned(expected, 0); }
Bytes ShapedCase::blank_seconds() const { return poisoned(expected, 1); }

testing::AssertionResult ShapedCase::is_right(const Bytes& values, const Bytes& seconds) const {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    tuner::Answer answer = expected[i].poison();
    for (const std::size_t word : {0, 1}) {
      const std::size_t width = width_of(expected[i], word);
      if (width > 0) std::memcpy(&answer[word], &(word == 0 ? values : seconds)[i * width], width);
    }
    if (const auto fault = expected[i].fault_in(answer)) {
      return testing::AssertionFailure()
             << core::describe(problem) << ", strides " << outer_stride << " and " << length_stride
             << ", " << skipped << " bytes in, result " << i << ": " << *fault;
    }
  }
  return testing::AssertionSuccess();
}

ShapedCase random_case(const core::Problem& family, uint64_t most, std::mt19937_64& random) {
  return ShapedCaseMaker(family, most, random).make();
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
