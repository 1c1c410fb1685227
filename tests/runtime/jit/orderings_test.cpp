// The instructions by which blocks and kernels wait for each other. The host's fibers see every
// store at once, so only the PTX can show that one of these is too weak.
#include <regex>
#include <set>

#include "runtime/src/strategies/strategy.hpp"
#include "tests/runtime/jit/listing.hpp"

namespace redux::test {
namespace {

using Instructions = std::set<std::string>;

const std::string waits = "griddepcontrol.wait";
const std::string triggers = "griddepcontrol.launch_dependents";
const std::string arrives = "atom.acq_rel.gpu.global.inc.u32";
const std::string leaves_receipt = "st.release.gpu.global.u64";
const std::string polls = "ld.relaxed.gpu.global.u64";
const std::string posts = "st.relaxed.gpu.global.u64";

// Those of each pass that order anything, or are atomic on global memory.
std::vector<Instructions> orderings_of(const core::Problem& problem, const core::Config& config) {
  const std::string ptx = Listing(problem, config, 90).ptx;
  const std::regex wanted(R"(\s(\.entry|(griddepcontrol|fence|membar|(atom|red)\.(?!shared)|)"
                          R"((ld|st)\.(relaxed|acquire|release|volatile))[\w.]*))");
  std::vector<Instructions> passes;
  for (std::sregex_token_iterator word(ptx.begin(), ptx.end(), wanted, 1), end; word != end;
       ++word) {
    if (*word == ".entry") {
      passes.emplace_back();
    } else {
      passes.back().insert(*word);
    }
  }
  return passes;
}

void expect_orderings(const core::Problem& problem, const core::Config& config,
                      const std::vector<Instructions>& expected) {
  EXPECT_EQ(orderings_of(problem, config), expected) << core::kernel_name(problem, config);
}

TEST(Orderings, OfEachWayToFinish) {
  using enum core::Strategy;
  const core::Problem sum = f32_sum(0).in_mode(REDUX_MODE_FAST);
  expect_orderings(sum, config_of(single), {{waits, leaves_receipt}});
  expect_orderings(sum, config_of(multipass), {{waits, triggers}, {waits, leaves_receipt}});
  expect_orderings(sum, config_of(ticket), {{waits, arrives, leaves_receipt}});
  expect_orderings(sum, config_of(mailbox), {{waits, posts, polls, leaves_receipt}});
  expect_orderings(sum, config_of(atomic),
                   {{waits, "atom.global.add.f64", arrives, polls, posts, leaves_receipt}});
  expect_orderings(problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F32, 0), config_of(atomic),
                   {{waits, "atom.acquire.gpu.global.cas.b32", "st.release.gpu.global.u32", arrives,
                     leaves_receipt}});
}

TEST(Orderings, OfExactSums) {
  using enum core::Strategy;
  const core::Problem sum = f32_sum(0).in_mode(REDUX_MODE_EXACT);
  expect_orderings(sum, config_of(multipass), {{waits, triggers}, {waits, leaves_receipt}});
  expect_orderings(sum, config_of(atomic),
                   {{waits, "atom.global.add.u64", arrives, polls, posts, leaves_receipt}});
}

TEST(Orderings, OfEachLayout) {
  const auto expect = [](const core::Shape& shape, const std::vector<Instructions>& expected) {
    const core::Problem sum = f32_sum(0).at(shape);
    expect_orderings(sum, core::built_in_rule(sum, h100()), expected);
  };
  const Instructions second_pass = {waits, arrives, leaves_receipt};
  expect(core::axis_shape(9, 3, 1), {{waits}});
  const Instructions collecting = {waits, triggers, posts, polls, arrives, leaves_receipt};
  expect(core::axis_shape(9, 1000, 1), {collecting, second_pass});
  expect(core::axis_shape(1, 1000, 64), {collecting, second_pass});
  expect({core::Layout::segments, 9, 10'000'000}, {collecting, second_pass, {waits}});
  for (const std::uint64_t total : {1000, 10'000'000, 1'000'000'000}) {
    expect({core::Layout::segments, 900, total},
           {{waits, triggers, arrives, leaves_receipt}, second_pass, {waits}});
  }
  expect({core::Layout::row_segments, 9, 1000, 64}, {{waits, triggers}, second_pass, {waits}});
  expect({core::Layout::keys, 9, 1000}, {{waits, triggers, posts, polls}, second_pass});
  expect({core::Layout::list, 9, 1000}, {{waits, triggers}, second_pass});
  expect({core::Layout::each, 9, 1000}, {{waits, triggers}, second_pass});
}

}  // namespace
}  // namespace redux::test
