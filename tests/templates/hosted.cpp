#include "tests/templates/hosted.hpp"

#include <algorithm>
#include <sstream>

#include "tests/support/map_samples.hpp"

namespace redux::test {
namespace {

using core::Strategy;

// "nansum f32", or with an accumulator, "sum i32:f64".
core::Problem named(const std::string& words, core::Mode mode = REDUX_MODE_REPEATABLE) {
  const std::size_t space = words.find(' ');
  const std::size_t colon = words.find(':');
  const auto dtype = [](const std::string& name) {
    return core::id_named(core::dtypes, name).value();
  };
  return core::resolve(
      {core::op_named(words.substr(0, space)).value(),
       dtype(words.substr(space + 1, colon - space - 1)),
       colon == std::string::npos ? REDUX_DTYPE_AUTO : dtype(words.substr(colon + 1)), mode});
}

// Three variants that between them try every compile-time tunable.
Hosted flat(const core::Problem& problem, Strategy strategy, int variant) {
  core::Config config{
      .strategy = strategy,
      .block_size = variant == 1 ? 96 : 64,
      .unroll = variant + 1,
      .vector_bytes = variant == 2 ? std::max(4, core::info(problem.dtype).bytes) : 16};
  config.elements_per_thread = (variant == 2 ? 2 : 1) * config.batch_elements(problem.dtype);
  if (problem.mode == REDUX_MODE_EXACT) return {problem, config};
  if (variant == 1) config.block_stage = core::BlockStage::tree;
  if (variant == 2 && strategy == Strategy::atomic && problem.has_native_atomic()) {
    config.atomic_scope = core::AtomicScope::warp;
  }
  return {problem, config};
}

Hosted tiled(core::Problem problem, Strategy strategy, int variant, bool scans = false) {
  problem.shape = {core::info(strategy).layouts.front(), 1, 0};
  core::Config config{
      .strategy = strategy, .block_size = variant % 2 == 0 ? 64 : 128, .unroll = variant % 3 + 1};
  if (core::tunable_named("vector_bytes").applies_to(config) && variant % 2 == 1) {
    config.vector_bytes = std::max(4, core::info(problem.dtype).bytes);
  }
  if (config.takes_short_runs()) {
    config.elements_per_thread = config.batch_elements(problem.dtype) *
                                 (strategy == Strategy::short_rows ? variant % 2 + 1 : variant + 2);
  }
  config.column_loads = core::ColumnLoads(
      (strategy == Strategy::columns || strategy == Strategy::row_segments) && variant % 4 == 3);
  config.segment_stage = core::SegmentStage(scans);
  return {problem, config};
}

// By the one strategy that its mode has for the layout.
Hosted chunked(core::Problem problem, core::Layout layout, int variant) {
  problem.shape = {layout, 1, 0};
  return {problem,
          {.strategy = core::strategies_for(problem).front()->id,
           .block_size = variant % 2 == 0 ? 64 : 128,
           .unroll = 1 << variant % 3}};
}

Hosted invariant(const std::string& words, core::Layout layout, int variant) {
  return chunked(named(words, REDUX_MODE_INVARIANT), layout, variant);
}

Hosted exact(const std::string& words, core::Layout layout, int variant) {
  return chunked(named(words, REDUX_MODE_EXACT), layout, variant);
}

// The other operators, each on the dtypes that take different paths through it.
constexpr std::string_view other_operators =
    "prod f32,nanprod f64,prod bf16,prod i8,all f16,all u8,any f64,any bool,count_nonzero f32,"
    "count_nonzero i16,count_nonzero f8e5m2,bit_and i8,bit_and bool,bit_or u64,bit_xor i16,"
    "nanasum f32,asum i8,asum i64,nanabsmax f16,absmax f32,absmax i16,sumsq f32,sumsq u8,norm f32,"
    "nannorm f64,dot f32,nandot f16,dot f64,dot i8,dot f8e4m3,dot i32,nanmean f32,mean f64,mean i8,"
    "var f32,nanvar f64,var i64,std f64,logsumexp f32,nanlogsumexp bf16,logsumexp f64,"
    "logsumexp i32,nanminmax f32,minmax u32,stats f32,stats f64,nanstats f16,stats u8,"
    "sum f32:f64,sum i64:f64,asum i16:f64,sumsq i32:f64,dot i64:f64,sumsq u64:f64,prod i32:f64,"
    "nanstd f32,dot bool,bit_xor bool,mean bool,prod bool";

std::vector<Hosted> list_flat_kernels() {
  std::vector<Hosted> all;
  // The strategy and the variant go round as `turn` rises.
  const auto add = [&](const std::string& words, int turn) {
    all.push_back(flat(named(words), Strategy(turn % 5), turn % 3));
  };
  int turn = 0;
  const auto add_first_five = [&](const std::string& prefix, std::string_view dtype) {
    for (int op = 0; op < 5; ++op)
      add(fmt::format("{}{} {}", prefix, core::ops.at(op).name, dtype), turn + op);
    ++turn;
  };
  for (const core::DtypeInfo& dtype : core::dtypes) {
    if (!dtype.is_f8()) add_first_five("", dtype.name);
  }
  add_first_five("nan", "f8e4m3");
  add_first_five("nan", "f64");

  std::istringstream others{std::string(other_operators)};
  for (std::string words; std::getline(others, words, ',');) add(words, turn++);
  for (int strategy = 0; strategy < 5; ++strategy) {
    all.insert(all.end(), {flat(named("sum f32"), Strategy(strategy), 1),
                           flat(named("sum f32"), Strategy(strategy), 2),
                           flat(named("argmax i64"), Strategy(strategy), 0)});
  }
  return all;
}

constexpr const char* own_sum = R"(template <class T>
struct Operator {
  using Element = T;
  struct alignas(sizeof(T) == 4 ? 32 : 8) Accumulator {
    double total = 0;
  };
  static Accumulator identity() { return {}; }
  static Accumulator fold(Accumulator a, T x, u64) { return {a.total + to_number(x)}; }
  static Accumulator combine(Accumulator a, Accumulator b) { return {a.total + b.total}; }
  static double result(Accumulator a) { return a.total; }
};)";

// A sum, but for being far off if it is ever reordered.
constexpr const char* ordered_sum = R"(struct Operator {
  using Element = float;
  struct Accumulator { float total; i64 first; i64 last; };
  static constexpr bool is_commutative = false;
  static Accumulator identity() { return {0, -1, -1}; }
  static Accumulator fold(Accumulator a, float x, u64 i) { return combine(a, {x, i64(i), i64(i)}); }
  static Accumulator combine(Accumulator a, Accumulator b) {
    if (a.first < 0 || b.first < 0) return a.first < 0 ? b : a;
    return {a.last + 1 == b.first ? a.total + b.total : 1e30F, a.first, b.last};
  }
  static float result(Accumulator a) { return a.total; }
};)";

}  // namespace

const std::vector<Hosted>& flat_kernels() {
  static const std::vector<Hosted> all = list_flat_kernels();
  return all;
}

std::vector<Hosted> exact_kernels(core::Dtype dtype) {
  const core::Problem problem = core::resolve({REDUX_OP_SUM, dtype, {}, REDUX_MODE_EXACT});
  return {flat(problem, Strategy::single, 0), flat(problem, Strategy::atomic, 1),
          flat(problem, Strategy::multipass, 2)};
}

std::vector<Hosted> other_exact_kernels() {
  std::vector<Hosted> all;
  for (const char* words : {"dot f32", "dot f64", "mean f64", "sumsq f64", "dot bf16", "asum f32",
                            "mean f16", "mean i64"}) {
    constexpr std::array strategies = {Strategy::single, Strategy::atomic, Strategy::multipass};
    all.push_back(
        flat(named(words, REDUX_MODE_EXACT), strategies[all.size() % 3], int(all.size() % 3)));
  }
  return all;
}

Hosted wide_rounding_kernel() {
  return flat(core::rounding_of(REDUX_DTYPE_WIDE_EXACT_STATE), Strategy::single, 0);
}

std::vector<Hosted> chunked_kernels() {
  using enum core::Layout;
  const core::Problem ordered =
      core::resolve({core::define_operator({"ordered.cu", ordered_sum}), REDUX_DTYPE_F32, {}});
  std::vector<Hosted> all = {invariant("nansum f16", flat, 1),
                             invariant("var f32", flat, 0),
                             invariant("dot f64", rows, 1),
                             invariant("logsumexp f32", rows, 0),
                             invariant("nanlogsumexp f64", columns, 1),
                             invariant("prod f32", view_rows, 0),
                             invariant("nanstats bf16", segments, 1),
                             invariant("mean i8", rows, 0),
                             invariant("norm f16", row_segments, 0),
                             chunked(ordered, rows, 2),
                             chunked(ordered, columns, 1),
                             chunked(ordered, segments, 2),
                             exact("sum f32", view_rows, 0),
                             exact("dot f64", rows, 1),
                             exact("nanmean f16", columns, 2),
                             exact("sumsq f32", view_columns, 0)};
  for (const core::Layout layout :
       {flat, rows, columns, view_rows, view_columns, segments, view_segments, row_segments}) {
    all.push_back(invariant("sum f32", layout, 2 - int(layout) % 2));
  }
  return all;
}

std::vector<Hosted> tiled_kernels() {
  using enum Strategy;
  std::vector<Hosted> all = {tiled(named("nanstats f32"), rows, 1),
                             tiled(named("var f64"), segments, 1),
                             tiled(named("minmax i8"), columns, 1),
                             tiled(named("nanlogsumexp bf16"), columns, 3),
                             tiled(named("prod f32"), short_rows, 1),
                             tiled(named("mean u8"), segments, 0),
                             tiled(named("norm f64"), columns, 2),
                             tiled(named("absmax i16"), short_rows, 0),
                             tiled(named("bit_and u16"), rows, 2),
                             tiled(named("all bool"), short_rows, 1),
                             tiled(named("argmin i64"), columns, 1),
                             tiled(named("nanargmin bf16"), short_rows, 1),
                             tiled(named("nanargmax f8e5m2"), rows, 0),
                             tiled(named("argmax u8"), rows, 1),
                             tiled(named("nanargmin bf16"), rows, 0),
                             tiled(named("argmax bool"), rows, 0),
                             tiled(named("sum bool"), columns, 1),
                             tiled(named("sumsq i32:f64"), segments, 0),
                             tiled(named("sum f32"), segment_groups, 0),
                             tiled(named("argmax f16"), segment_groups, 3),
                             tiled(named("dot f64"), short_segments, 0),
                             tiled(named("argmin f32"), short_segments, 4),
                             tiled(named("sum f32"), long_segments, 0),
                             tiled(named("argmax f16"), long_segments, 3),
                             tiled(named("var f64"), long_segments, 1),
                             tiled(named("sum f32"), segments, 0, /*scans=*/true),
                             tiled(named("argmin i8"), segments, 1, /*scans=*/true),
                             tiled(named("argmax bool"), segments, 0, /*scans=*/true),
                             tiled(named("nanargmax f16"), segments, 0, /*scans=*/true)};
  all.insert(
      all.end(),
      {tiled(named("stats bf16"), view_rows, 0), tiled(named("argmin i8"), view_rows, 1),
       tiled(named("nanvar f32"), view_columns, 1), tiled(named("minmax u8"), view_columns, 0),
       tiled(named("var f32"), row_segments, 1), tiled(named("dot f32"), view_segments, 0),
       tiled(named("argmax f16"), view_segments, 1)});
  for (const Strategy strategy : {rows, short_rows, columns, short_columns, segments, view_rows,
                                  view_columns, row_segments}) {
    all.insert(all.end(),
               {tiled(named("sum f32"), strategy, 0), tiled(named("argmax f16"), strategy, 4),
                tiled(named("dot i16"), strategy, 3)});
  }
  return all;
}

std::vector<Hosted> ragged_kernels(Strategy strategy) {
  if (strategy == Strategy::keys) {
    return {tiled(named("sum f32"), strategy, 4), tiled(named("argmax i8"), strategy, 0),
            tiled(named("nanvar f64"), strategy, 3), invariant("sum f32", core::Layout::keys, 0)};
  }
  return {tiled(named(strategy == Strategy::list ? "sum f32" : "dot f64"), strategy, 0),
          tiled(named(strategy == Strategy::list ? "argmin i8" : "argmax f32"), strategy, 1),
          invariant("sum f32", core::info(strategy).layouts.front(), 1)};
}

std::vector<Hosted> own_kernels() {
  const core::Op op = core::define_operator({"own.cu", own_sum});
  const core::Problem floats = core::resolve({op, REDUX_DTYPE_F32, {}});
  const core::Problem bools = core::resolve({op, REDUX_DTYPE_BOOL, {}});
  return {flat(floats, Strategy::mailbox, 0), flat(bools, Strategy::ticket, 0),
          tiled(floats, Strategy::segments, 0)};
}

std::vector<Hosted> map_kernels() {
  std::vector<Hosted> all;
  for (const MapSample& sample : map_samples()) {
    const core::Problem problem = sample.problem();
    const int variant = int(all.size() % 2) * 4;
    all.push_back(problem.shape.layout == core::Layout::flat
                      ? flat(problem, sample.strategy, variant / 2)
                      : tiled(problem, sample.strategy, variant));
  }
  for (const MapSample& sample : invariant_map_samples()) {
    all.push_back(chunked(sample.problem(), sample.problem().shape.layout, int(all.size() % 2)));
  }
  return all;
}

std::vector<Hosted> hosted_kernels() {
  std::vector<Hosted> all;
  for (const std::vector<Hosted>& some : {flat_kernels(),
                                          tiled_kernels(),
                                          chunked_kernels(),
                                          other_exact_kernels(),
                                          {wide_rounding_kernel()},
                                          own_kernels(),
                                          map_kernels(),
                                          ragged_kernels(Strategy::keys),
                                          ragged_kernels(Strategy::list),
                                          ragged_kernels(Strategy::each),
                                          exact_kernels(REDUX_DTYPE_F16),
                                          exact_kernels(REDUX_DTYPE_BF16),
                                          exact_kernels(REDUX_DTYPE_F32),
                                          exact_kernels(REDUX_DTYPE_F64)}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace redux::test
