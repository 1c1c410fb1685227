// Narrows a result to the caller's type, and stores it.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/convert.cuh"

namespace redux::kernel {

// Which element of the outputs a result goes to.
struct Place {
  const Arguments& arguments;
  u64 at;
};

template <class T>
inline void store_element(void* to, u64 at, T element) {
  static_cast<T*>(to)[at] = element;
}

// Calls use(encode) with the function that narrows a Number. The host never asks for a float as an
// integer, nor for any integer but a bool as a 16-bit float.
template <class Number>
inline void with_encoder(Encoding encoding, auto use) {
  if (encoding == Encoding::f32) return use([](Number x) { return f32(x); });
  if (encoding == Encoding::f64) return use([](Number x) { return f64(x); });
  if constexpr (!is_float<Number>) {
    if (encoding == Encoding::boolean) return use([](Number x) { return u8(x != 0); });
    if (encoding == Encoding::int8) return use([](Number x) { return u8(x); });
    if (encoding == Encoding::int16) return use([](Number x) { return u16(x); });
    if (encoding == Encoding::int32) return use([](Number x) { return u32(x); });
    if (encoding == Encoding::int64) return use([](Number x) { return u64(x); });
  }
  if constexpr (is_float<Number> || is_same<Number, bool>) {
    using Float = If<is_float<Number>, Number, f32>;
    if (encoding == Encoding::f16) return use([](Float x) { return f32_to_f16(to_f32_sticky(x)); });
    use([](Float x) { return f32_to_bf16(to_f32_sticky(x)); });
  }
}

inline void with_index_encoder(Encoding encoding, auto use) {
  if (encoding == Encoding::int32) return use([](i64 index) { return i32(index); });
  use([](i64 index) { return index; });
}

template <class Number>
inline void store_number(void* to, u64 at, Encoding encoding, Number number) {
  with_encoder<Number>(encoding, [&](auto encode) { store_element(to, at, encode(number)); });
}

template <class Number>
inline void store_value(Place place, Number number) {
  const Arguments& arguments = place.arguments;
  if (arguments.value) store_number(arguments.value, place.at, arguments.value_encoding, number);
}

inline void store_index(Place place, i64 index) {
  const Arguments& arguments = place.arguments;
  if (!arguments.second) return;
  with_index_encoder(arguments.second_encoding, [&](auto encode) {
    store_element(arguments.second, place.at, encode(index));
  });
}

// Stores total i at place_of(i), if it is wanted. The encodings are looked at once for them all.
template <class Op, int count>
inline void scatter_totals(const Arguments& arguments, auto place_of,
                           const typename Op::Accumulator (&totals)[count], auto is_wanted) {
  const auto each = [&](auto store) {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (is_wanted(i)) store(place_of(i), totals[i]);
    }
  };
  if constexpr (requires { Op::store({arguments, 0}, totals[0]); }) {
    each([&](u64 at, auto total) { Op::store({arguments, at}, total); });
  } else {
    if (arguments.value) {
      with_encoder<decltype(Op::result(totals[0]))>(arguments.value_encoding, [&](auto encode) {
        each([&](u64 at, auto total) {
          store_element(arguments.value, at, encode(Op::result(total)));
        });
      });
    }
    if constexpr (requires { Op::index(totals[0]); }) {
      if (!arguments.second) return;
      with_index_encoder(arguments.second_encoding, [&](auto encode) {
        each([&](u64 at, auto total) {
          store_element(arguments.second, at, encode(Op::index(total)));
        });
      });
    }
  }
}

// The same for places that lie `stride` apart.
template <class Op, int count>
inline void store_totals(Place first, u32 stride, const typename Op::Accumulator (&totals)[count],
                         auto is_wanted) {
  scatter_totals<Op>(
      first.arguments, [&](int i) { return first.at + i * stride; }, totals, is_wanted);
}

// Whether each total gives just one number, which store_side_by_side() can take.
template <class Op>
concept GivesOneNumber = !requires(Place place, typename Op::Accumulator total) {
  Op::store(place, total);
}
&&!requires(typename Op::Accumulator total) { Op::index(total); };

// Of neighbouring results, in wide stores. The first one's address is a multiple of their bytes.
template <class Op, int count>
inline void store_side_by_side(Place first, const typename Op::Accumulator (&totals)[count]) {
  const Arguments& arguments = first.arguments;
  with_encoder<decltype(Op::result(totals[0]))>(arguments.value_encoding, [&](auto encode) {
    using Encoded = decltype(encode(Op::result(totals[0])));
    struct alignas(lesser<u64>(count * sizeof(Encoded), 16)) {
      Encoded at[count];
    } all;
#pragma unroll
    for (int i = 0; i < count; ++i) all.at[i] = encode(Op::result(totals[i]));
    store_element(static_cast<Encoded*>(arguments.value) + first.at, 0, all);
  });
}

template <class Op>
inline void store_total(Place place, typename Op::Accumulator total) {
  const typename Op::Accumulator totals[] = {total};
  store_totals<Op>(place, 0, totals, [](int) { return true; });
}

}  // namespace redux::kernel
