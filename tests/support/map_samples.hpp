// Maps that between them have every kind of operand, mask and result, under every strategy.
#pragma once

#include <string>
#include <vector>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::test {

struct MapSample {
  core::Strategy strategy;
  std::string text;
  core::Mode mode = REDUX_MODE_REPEATABLE;

  // Of no elements, and of the strategy's layout. Mode invariant has strategies of its own.
  core::Problem problem() const {
    return core::resolve({.op = core::define_map(core::parse_map(text)),
                          .mode = mode,
                          .shape = {core::info(strategy).layouts.front(), 1, 0}});
  }
};

// A lane with no element would show in a logarithm or a quotient, as would a hidden one.
inline std::vector<MapSample> map_samples() {
  using enum core::Strategy;
  // Their accumulators are longer than any one operator's.
  const std::string many = "var f32 of a - b; stats f32 of a * b; argmin f32 of b - a + i % 3; ";
  return {
      {mailbox, "sum f32 of log(a) * b + s; a: f32; b: bf16; s: f64 scalar"},
      {atomic,
       "max f32 of a - t[k] * u; a: f16; k: i64; t: f32 table; u: f32 uniform; where: bits"},
      {ticket, "sum i64 of i * s % 5; all bool of i < 20000; s: i64 device_scalar"},
      {single, "sum f32 of a * b; a: f32; b: u8; where: bool", REDUX_MODE_EXACT},
      {multipass, many + "a: bf16; b: i8"},
      {rows, "nanargmax bf16 of x; mean bf16 of x; logsumexp bf16 of x; x: bf16; where: bool"},
      {short_rows, "dot f64 of a / b, b; min f64 of a; a: f64; b: u8"},
      {columns,
       "var f32 of x; min f32 of x; argmin f32 of x; prod f32 of x > 2 ? 1 : -1; x: f32; where: "
       "bits"},
      {short_columns,
       "bit_xor i64 of a * b; minmax i64 of a + b; argmin i64 of a - b; a: i16; b: u8"},
      {segments,
       "sum f32 of v * x[col] + i; v: f32; col: i32 spaced; x: f16 table; where: bits spaced"},
      {view_segments, "argmax f32 of a + b; a: f32 spaced; b: f16 spaced"},
      {view_rows, many + "a: bf16; b: f32 fixed per_run; where: bool fixed"},
      {view_rows,
       "sum f32 of x * w - y; x: u8; w: f32 repeated; y: f16 spaced; where: bits fixed per_run"},
      {view_columns,
       "sum bf16 of g; sum f32 of g * (c - r); g: bf16; c: f32 repeated per_run; r: f32 fixed"},
      {view_columns, many + "a: f32; b: f32 spaced per_run; where: bool fixed"},
      {row_segments,
       "sum f32 of x * w + i; max f32 of x - c; x: f16; w: f32 fixed; c: f32 repeated per_run"},
      {keys, "sum f32 of log(a) * i; argmax f32 of a - b; a: f32; b: u8 spaced; where: bits"},
      {list, "norm f32 of a - b; argmin f32 of a / b; a: f32; b: bf16; where: bool"},
      {each, "sum f32 of log(a) * s + i; a: f16; s: f64 scalar"},
  };
}

// Each expression rounds once, so the host knows its bits.
inline std::vector<MapSample> invariant_map_samples() {
  using enum core::Strategy;
  constexpr core::Mode mode = REDUX_MODE_INVARIANT;
  return {
      {single, "sum f32 of a / 7; argmax f32 of a - b; a: f32; b: bf16; where: bits", mode},
      {rows, "logsumexp f32 of x / 3; var f32 of x / 7; x: bf16; where: bool", mode},
      {segments, "dot f32 of v / 7, x[col]; v: f32; col: i32 spaced; x: f16 table", mode},
      {view_rows, "sum f32 of (x - w) / 7; x: u8; w: f32 fixed per_run; where: bool fixed", mode},
      {view_columns, "mean f32 of g * r / 7; g: bf16; r: f32 fixed", mode},
      {keys, "sum f32 of i / (a * a + 3); a: f32; where: bits", mode},
      {list, "norm f32 of (a - b) / 7; a: f32; b: bf16; where: bool", mode},
  };
}

}  // namespace redux::test
