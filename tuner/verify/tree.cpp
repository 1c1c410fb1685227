#include "tuner/verify/tree.hpp"

#include <math.h>  // NOLINT(modernize-deprecated-headers): portable_math.cuh calls ::fma

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "templates/ops/portable_math.cuh"

namespace redux::tuner {
namespace {

using kernel::PortableMath;
using std::uint64_t;
using Numbers = std::vector<double>;

// A Node is made from the elements of a leaf that are shown, and two of them add up to a third.
template <class Node>
class Tree {
 public:
  using MakeLeaf = std::function<Node(const std::vector<Term>&)>;

  Tree(const TreeInput& input, uint64_t leaf_size, MakeLeaf make_leaf)
      : input_(input), leaf_size_(leaf_size), make_leaf_(std::move(make_leaf)) {}

  Node root() { return subtree(0, std::max(std::bit_ceil(input_.length), leaf_size_)); }

 private:
  Node subtree(uint64_t first, uint64_t size) {
    const bool may_recur = input_.likeness && size >= 16 && first + size <= input_.length;
    const std::optional<uint64_t> likeness =
        may_recur ? input_.likeness(first, size) : std::nullopt;
    if (!likeness) return work_out(first, size);
    const std::pair key(size, *likeness);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    return known_[key] = work_out(first, size);
  }

  Node work_out(uint64_t first, uint64_t size) {
    if (size > leaf_size_) {
      const Node left = subtree(first, size / 2);
      return first + size / 2 < input_.length ? left + subtree(first + size / 2, size / 2) : left;
    }
    std::vector<Term> shown;
    for (uint64_t index = first; index < std::min(first + size, input_.length); ++index) {
      if (const auto element = input_.element(index)) shown.push_back(*element);
    }
    return make_leaf_(shown);
  }

  const TreeInput& input_;
  uint64_t leaf_size_;
  MakeLeaf make_leaf_;
  std::map<std::pair<uint64_t, uint64_t>, Node> known_;
};

template <class Real>
Real sum_of(const Problem& problem, const TreeInput& input) {
  const Op op = plain(problem.op);
  return Tree<Real>(input, 1,
                    [&](const std::vector<Term>& shown) -> Real {
                      if (shown.empty()) return 0;
                      const auto x = Real(shown[0].value);
                      const auto y = Real(shown[0].other);
                      if (info(problem.op).skips_nan && (std::isnan(x) || std::isnan(y))) return 0;
                      return op == REDUX_OP_SUM    ? x
                             : op == REDUX_OP_ASUM ? std::fabs(x)
                                                   : x * (op == REDUX_OP_DOT ? y : x);
                    })
      .root();
}

struct Totals {
  double count = 0;
  double sum = 0;
  double squares = 0;

  static Totals of(const Numbers& numbers) {
    Totals all;
    for (const double x : numbers) all = all + Totals{1, x, x * x};
    return all;
  }
  Totals operator+(const Totals& b) const {
    return {count + b.count, sum + b.sum, squares + b.squares};
  }
};

// Of the distances from a pivot.
struct Spread {
  bool is_there = false;
  double pivot = 0;
  Totals totals;

  static Spread of(Numbers numbers) {
    const double pivot = numbers.empty() ? 0 : numbers.front();
    for (double& x : numbers) x -= pivot;
    return {true, pivot, Totals::of(numbers)};
  }

  Spread taking_in(const Spread& other) const {
    const auto [count, sum, squares] = other.totals;
    const double step = other.pivot - pivot;
    const double moved = sum + count * step;
    Totals all = totals + Totals{count, moved, squares};
    all.squares += step * (sum + moved);
    return {true, pivot, all};
  }

  Spread operator+(const Spread& b) const {
    if (!is_there || !b.is_there) return is_there ? *this : b;
    return std::ranges::min(taking_in(b), b.taking_in(*this), {},
                            [](const Spread& s) { return s.totals.squares; });
  }

  double mean() const { return pivot + totals.sum / totals.count; }
  double variance(double ddof) const {
    return std::max(totals.squares - totals.sum * (totals.sum / totals.count), 0.0) /
           (totals.count - ddof);
  }
};

// They add up by multiplying.
struct Factors {
  double fraction = 1;
  long exponent = 0;

  static Factors of(const Numbers& numbers) {
    Factors all;
    for (const double x : numbers) all = all + Factors{x};
    return all;
  }
  Factors operator+(const Factors& b) const {
    int excess = 0;
    const double product = std::frexp(fraction * b.fraction, &excess);
    return {product, exponent + b.exponent + excess};
  }
};

// Stands for exp(peak) * (1 + rest).
template <class Real>
struct Powers {
  Real peak = -INFINITY;
  Real rest = 0;

  static Powers of(const Numbers& numbers) {
    Powers all;
    for (const double x : numbers) all.peak = std::max(all.peak, Real(x));
    for (const double x : numbers)
      all.rest += x == all.peak ? 0 : PortableMath::exponential(Real(x) - all.peak);
    all.rest += Real(std::ranges::count(numbers, all.peak) - 1);
    return all;
  }
  Powers operator+(const Powers& b) const {
    const auto [high, low] = peak >= b.peak ? std::pair(*this, b) : std::pair(b, *this);
    return {high.peak, high.rest + (1 + low.rest) * PortableMath::exponential(
                                                        peak == b.peak ? 0 : low.peak - high.peak)};
  }
  double logarithm() const { return peak + PortableMath::log_of_one_plus(rest); }
};

// Of an operator whose leaves have several elements.
template <class Node>
Node root_of(const Problem& problem, const TreeInput& input) {
  return Tree<Node>(input, kernel::leaf_size,
                    [&](const std::vector<Term>& shown) {
                      Numbers numbers;
                      for (const Term& term : shown) {
                        if (!info(problem.op).skips_nan || !std::isnan(term.value))
                          numbers.push_back(double(term.value));
                      }
                      return shown.empty() ? Node{} : Node::of(numbers);
                    })
      .root();
}

// The answer's words that round.
Numbers words_of(const Problem& problem, const TreeInput& input, double ddof) {
  const bool is_f32 = problem.accumulator == REDUX_DTYPE_F32;
  switch (plain(problem.op)) {
    case REDUX_OP_NORM: return {std::sqrt(root_of<Totals>(problem, input).squares)};
    case REDUX_OP_VAR: return {root_of<Spread>(problem, input).variance(ddof)};
    case REDUX_OP_STD: return {std::sqrt(root_of<Spread>(problem, input).variance(ddof))};
    case REDUX_OP_LOGSUMEXP:
      return {is_f32 ? root_of<Powers<float>>(problem, input).logarithm()
                     : root_of<Powers<double>>(problem, input).logarithm()};
    case REDUX_OP_MEAN: {
      const auto totals = root_of<Totals>(problem, input);
      return {totals.sum / totals.count};
    }
    case REDUX_OP_PROD: {
      const auto factors = root_of<Factors>(problem, input);
      return {std::scalbln(factors.fraction, factors.exponent)};
    }
    case REDUX_OP_STATS: {
      const auto spread = root_of<Spread>(problem, input);
      return {spread.totals.count, spread.mean(), spread.variance(ddof)};
    }
    default: return {is_f32 ? sum_of<float>(problem, input) : sum_of<double>(problem, input)};
  }
}

}  // namespace

Expected with_bits_of_tree(Expected answer, const Problem& problem, const TreeInput& input,
                           double ddof) {
  if (problem.mode != REDUX_MODE_INVARIANT || !problem.is_order_sensitive()) return answer;
  const Numbers words = words_of(problem, input, ddof);
  for (std::size_t i = 0; i < words.size(); ++i) {
    Expectation& word = answer.words.at(i);
    if (std::isfinite(word.value)) word = {word.dtype, words[i]};
  }
  return answer;
}

}  // namespace redux::tuner
