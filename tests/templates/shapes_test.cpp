// The generated source of the kernels for rows, columns, segments and views, run on the host.
#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using kernel::u8;

auto address_in(auto& array, std::int64_t shift = 0) {
  return array.memory.empty() ? nullptr : array.memory.data() + array.skipped + shift;
}

class Shapes : public testing::TestWithParam<Hosted> {
 protected:
  // Every array is allocated to its very length, for AddressSanitizer.
  testing::AssertionResult gives_right_answers(const ShapedCase& given,
                                               const core::Config& config) {
    std::array outputs = {given.blank(0), given.blank(1)};
    core::Reduction reduction{.ddof = given.ddof, .placement = given.placement};
    const std::int64_t width = core::info(given.problem.dtype).bytes;
    for (int k = 0; k < kernel::max_inputs; ++k) {
      reduction.operands[k] =
          address_in(given.operands[k], given.placement.operand_shifts[k] * width);
    }
    const std::array dtypes = {given.expected[0].value_dtype, given.expected[0].second_dtype()};
    for (const int i : {0, 1}) {
      const auto shift = given.placement.output_shift * std::int64_t(core::size_of(dtypes[i]));
      reduction.outputs[i] = {address_in(outputs[i], shift), dtypes[i]};
    }
    const core::DtypeInfo& type = core::info(given.offset_dtype);
    const std::int64_t step = given.placement.offsets.step;
    reduction.placement.offsets = {address_in(given.begins),
                                   given.ends.memory.empty()
                                       ? address_in(given.begins, step * type.bytes)
                                       : address_in(given.ends),
                                   u8(type.bytes), type.kind == core::Kind::signed_integer, step};

    const bool has_state = calls_with_scratch_ % 3 != 0;
    if (emulator_.launch({given.problem, config}, given.problem.shape, reduction, has_state))
      ++calls_with_scratch_;
    return given.is_right(outputs) << ", by " << core::describe(config);
  }

  unsigned calls_with_scratch_ = 0;

 private:
  Emulator emulator_;
};

TEST_P(Shapes, GiveTheRightAnswersOnRandomInput) {
  const Hosted& kernel = GetParam();
  ASSERT_EQ(core::objection(kernel.config, kernel.problem), std::nullopt);
  std::mt19937_64 random(testing::UnitTest::GetInstance()->random_seed() *
                             int{testing::FLAGS_gtest_shuffle} +
                         kernel.problem.op);
  // Only a longer input gets these their helpers, or many parts.
  using enum core::Strategy;
  const bool needs_more =
      std::set{segment_groups, short_segments, long_segments}.contains(kernel.config.strategy);
  const int most_bytes = needs_more ? 400'000 : 24'000;
  for (int i = 0;
       i < 60 || (core::info(kernel.config.strategy).has_second_pass && calls_with_scratch_ < 12);
       ++i) {
    const ShapedCase given =
        random_case(kernel.problem, most_bytes / core::info(kernel.problem.dtype).bytes, random);
    // It has several blocks for each segment, and the emulator would give up on so many.
    if (kernel.config.strategy == long_segments && given.problem.shape.outer > 80) continue;
    ASSERT_TRUE(gives_right_answers(given, with_random_launch(kernel.config, random)))
        << ", case " << i;
  }
}

std::string name_of(const testing::TestParamInfo<Hosted>& test) {
  return fmt::format("{}_{}_{}_{}", core::info(test.param.problem.op).name,
                     core::info(test.param.problem.dtype).name,
                     core::info(test.param.config.strategy).name, test.index);
}

INSTANTIATE_TEST_SUITE_P(Emulated, Shapes, testing::ValuesIn(tiled_kernels()), name_of);
INSTANTIATE_TEST_SUITE_P(Chunked, Shapes, testing::ValuesIn(chunked_kernels()), name_of);

}  // namespace
}  // namespace redux::test
