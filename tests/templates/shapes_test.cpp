// The generated source of the kernels for rows, columns and segments, run on the host.
#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using kernel::u8;

class Shapes : public testing::TestWithParam<Hosted> {
 protected:
  // Every array is allocated to its very length, for AddressSanitizer.
  testing::AssertionResult gives_right_answers(const ShapedCase& given,
                                               const core::Config& config) {
    Bytes values = given.blank_values();
    Bytes seconds = given.blank_seconds();
    const core::DtypeInfo& offset = core::info(given.offset_dtype);
    const u8* ends = !given.ends.empty()    ? given.ends.data()
                     : given.begins.empty() ? nullptr
                                            : &given.begins[offset.bytes];
    const core::Buffers buffers{
        given.input.data() + given.skipped,
        values.data(),
        seconds.empty() ? nullptr : seconds.data(),
        given.expected[0].value_dtype,
        given.expected[0].second_dtype(),
        given.other.empty() ? nullptr : given.other.data() + given.other_skipped,
        given.ddof,
        {given.outer_stride,
         given.length_stride,
         {given.begins.data(), ends, u8(offset.bytes), offset.kind == core::Kind::signed_integer}}};
    const bool has_state = calls_with_scratch_ % 3 != 0;
    if (emulator_.launch({given.problem, config}, given.problem.shape, buffers, has_state))
      ++calls_with_scratch_;
    return given.is_right(values, seconds) << ", by " << core::describe(config);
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
  for (int i = 0;
       i < 60 || (core::info(kernel.config.strategy).has_second_pass && calls_with_scratch_ < 12);
       ++i) {
    const ShapedCase given =
        random_case(kernel.problem, 24000 / core::info(kernel.problem.dtype).bytes, random);
    ASSERT_TRUE(gives_right_answers(given, with_random_launch(kernel.config, random)))
        << ", case " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, Shapes, testing::ValuesIn(tiled_kernels()),
                         [](const auto& test) {
                           return fmt::format("{}_{}_{}_{}", core::info(test.param.problem.op).name,
                                              core::info(test.param.problem.dtype).name,
                                              core::info(test.param.config.strategy).name,
                                              test.index);
                         });

}  // namespace
}  // namespace redux::test
