// The text by which a file finds a config's trials, and the name by which it finds its cubin. A
// tunable that is added after release 1.0 must show in neither while it is at its default.
#include "runtime/src/jit/source.hpp"
#include "tests/support/samples.hpp"

namespace redux::test {
namespace {

TEST(ConfigKeys, AreThoseOfTheFirstRelease) {
  using enum core::Strategy;
  struct Keys {
    core::Strategy strategy;
    std::string text;
    std::string kernel;
  };
  const auto flat = [](core::Strategy strategy, const std::string& name) {
    return Keys{strategy,
                R"({"atomic_scope":"block","block_size":256,"block_stage":"shuffle",)"
                R"("blocks_per_sm":0,"elements_per_thread":16,"load_hint":"plain",)"
                R"("prefetch_tiles":0,"strategy":")" +
                    name + R"(","sweep":"forward","unroll":4,"vector_bytes":16})",
                name + "_b256_e16_u4_v16_plain_shuffle_block"};
  };
  const std::vector<Keys> defaults = {
      flat(single, "single"),
      flat(multipass, "multipass"),
      flat(atomic, "atomic"),
      flat(ticket, "ticket"),
      flat(mailbox, "mailbox"),
      {rows,
       R"({"batches":1,"block_size":256,"blocks_per_sm":0,"load_hint":"plain","prefetch_tiles":0,)"
       R"("strategy":"rows","threads_per_sm":0,"unroll":4})",
       "rows_b256_u4_plain_t0"},
      {short_rows,
       R"({"block_size":256,"blocks_per_sm":0,"elements_per_thread":16,"load_hint":"plain",)"
       R"("prefetch_tiles":0,"strategy":"short_rows","unroll":4,"vector_bytes":16})",
       "short_rows_b256_e16_u4_v16_plain"},
      {columns,
       R"({"batches":1,"block_size":256,"blocks_per_sm":0,"column_loads":"wide","lanes":32,)"
       R"("load_hint":"plain","strategy":"columns","threads_per_sm":0,"unroll":4,)"
       R"("vector_bytes":16})",
       "columns_b256_u4_v16_plain_wide_t0"},
      {short_columns,
       R"({"block_size":256,"blocks_per_sm":0,"elements_per_thread":16,)"
       R"("strategy":"short_columns","unroll":4})",
       "short_columns_b256_e16_u4"},
      {segments,
       R"({"batches":1,"block_size":256,"blocks_per_sm":0,"load_hint":"plain","prefetch_tiles":0,)"
       R"("segment_stage":"sort","strategy":"segments","threads_per_sm":0,"unroll":4})",
       "segments_b256_u4_plain_t0_sort"},
  };
  for (const auto& [strategy, text, kernel] : defaults) {
    const core::Config config{.strategy = strategy};
    EXPECT_EQ(core::to_json(config), text);
    EXPECT_EQ(core::parse_config(text), config);
    EXPECT_EQ(core::kernel_name(f32_sum(1), config), "redux_sum_f32_f32_" + kernel);
  }
}

}  // namespace
}  // namespace redux::test
