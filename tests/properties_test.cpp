// Properties that hold for any input, tried on seeded random ones.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "runtime/src/strategies/strategy.hpp"
#include "tests/fuzz/reader.hpp"
#include "tests/support/samples.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/search/space.hpp"

namespace redux::test {
namespace {

std::uint64_t any_size() {
  const int bits = *rc::gen::resize(100, rc::gen::inRange(1, 52));
  return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(1, (std::uint64_t{1} << bits) + 1));
}

RC_GTEST_PROP(Geometry, CoversTheInputExactlyWithAlignedLoads,
              (std::uint16_t offset, std::uint64_t seed)) {
  const core::DtypeInfo dtype = *rc::gen::elementOf(core::dtypes);
  const core::Problem problem = problem_of(REDUX_OP_MAX, dtype.id, any_size());
  const core::Config config =
      tuner::Space(tuner::Effort::quick).sample(1, seed, problem, h100_gpu()).at(0);
  const CUdeviceptr address = 4096 + std::uint64_t{offset} * dtype.bytes;
  const core::Geometry made = core::geometry(config, {problem, {core::to_pointer(address)}}, 132);
  const auto [sweep, tiles, blocks] = std::tie(made.sweep, made.tiles, made.blocks);

  RC_ASSERT(sweep.edges + sweep.vectors * config.vector_bytes / dtype.bytes == problem.size());
  RC_ASSERT(core::to_address(sweep.bodies[0]) == address + std::uint64_t{sweep.head} * dtype.bytes);
  RC_ASSERT(sweep.vectors == 0 || core::to_address(sweep.bodies[0]) % 16 == 0);
  RC_ASSERT(sweep.head <= sweep.edges && sweep.edges <= 30);
  RC_ASSERT(blocks >= 1 && blocks <= kernel::max_blocks &&
            blocks <= std::max<std::uint64_t>(tiles, 1));
  RC_ASSERT(sweep.origin < std::max<std::uint64_t>(sweep.vectors, 1));
}

RC_GTEST_PROP(Sizes, ReadBackAsTheyArePrinted, ()) {
  std::uint64_t size = any_size();
  if (*rc::gen::arbitrary<bool>())
    size = (size % 999 + 1) * *rc::gen::element(100ULL, 100'000ULL, 1'000'000'000ULL);
  RC_ASSERT(tuner::parse_size(core::size_label(size)) == size);
}

RC_GTEST_PROP(Sizes, AreValidOrRefused, ()) {
  const auto text =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("01259..,,e^:xkMi_ -")));
  try {
    for (const std::uint64_t size : tuner::parse_sizes(text.substr(0, 9)))
      RC_ASSERT(size >= 1 && size <= core::max_size);
  } catch (const core::Error& error) {
    RC_ASSERT(error.status() == REDUX_ERROR_INVALID_ARGUMENT);
  }
}

// One to three changes, each of a byte or of a stretch.
std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
  const auto below = [&](std::size_t bound) { return random() % bound; };
  std::string text = seeds[below(seeds.size())];
  for (std::size_t left = 1 + below(3); left > 0 && !text.empty(); --left) {
    const std::size_t at = below(text.size());
    const std::string& other = seeds[below(seeds.size())];
    switch (below(5)) {
      case 0: text[at] = char(text[at] ^ (1 << below(8))); break;
      case 1: text[at] = char(random()); break;
      case 2: text[at] = char('0' + below(10)); break;
      case 3: text.erase(at, 1 + below(8)); break;
      default: text.insert(at, other, below(other.size()), 1 + below(16));
    }
  }
  return text;
}

void expect_properties(const fuzz::Reader& reader, int count) {
  const std::vector<std::string> seeds = reader.seeds();
  for (const std::string& seed : seeds)
    EXPECT_TRUE(reader.check(seed)) << testing::PrintToString(seed);
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < count; ++i) {
    const std::string input = mutated(seeds, random);
    ASSERT_NO_THROW(accepted += int(reader.check(input))) << testing::PrintToString(input);
  }
  // Otherwise half of the properties were hardly tried.
  EXPECT_GT(accepted, 20);
  EXPECT_GT(count - accepted, 20);
}

TEST(Mutated, Sizes) { expect_properties(fuzz::sizes, 3000); }
TEST(Mutated, Workloads) { expect_properties(fuzz::workloads, 5000); }
TEST(Mutated, Configs) { expect_properties(fuzz::configs, 20'000); }
TEST(Mutated, Json) { expect_properties(fuzz::json, 5000); }
TEST(Mutated, Tables) { expect_properties(fuzz::tables, 400); }

}  // namespace
}  // namespace redux::test
