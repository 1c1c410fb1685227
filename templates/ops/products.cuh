// The operators `dot` and `sumsq`: the sums of the maps a * b and x * x.
#pragma once

#include "templates/ops/sum.cuh"

namespace redux::kernel {

template <class Total, bool skips_nan>
struct Product {
  template <class Loaded>
  static auto apply(const Loaded& vector) {
    const auto products = ElementMap<Product>::apply(vector);
    if constexpr (is_same<decltype(products[0]), i32>) {
      // Those of a vector of bytes fit in 32 bits together, which is far cheaper to add in.
      return Values<i32, 1>{add_pairwise<Loaded::lanes>([&](int lane) { return products[lane]; })};
    } else {
      return products;
    }
  }

  template <class T>
  static auto element(Zip<T, 2> pair) {
    const auto a = to_number(pair.part[0]);
    const auto b = to_number(pair.part[1]);
    if constexpr (is_float<T>) {
      return skips_nan && (is_nan(a) || is_nan(b)) ? Total{0} : Total(a) * Total(b);
    } else if constexpr (is_float<Total>) {
      return LongInteger::product(a, b);
    } else {
      using Term = If<sizeof(T) == 1, i32, u64>;
      return Term(a) * Term(b);
    }
  }

  template <class T>
  static auto element(T x) {
    return element(Zip<T, 2>{{x, x}});
  }
};

template <class Element, class Total, class Map>
using SumOf = Mapped<Element, Map, PlainSum<decltype(Map::element(Element{})), Total>>;

template <class T, class Total, bool skips_nan>
using Dot = SumOf<Zip<T, 2>, Total, Product<Total, skips_nan>>;

template <class T, class Total, bool skips_nan>
using SumOfSquares = SumOf<T, Total, Product<Total, skips_nan>>;

}  // namespace redux::kernel
