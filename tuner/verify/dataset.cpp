#include "tuner/verify/dataset.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace redux::tuner {

using std::uint64_t;

namespace {

// A small shape of the same layout whose every dimension is odd, so that no row is aligned.
Shape odd_shape_like(const Problem& problem) {
  const auto odd = [](uint64_t count, uint64_t most) { return std::min(count, most) | 1; };
  Shape shape = problem.shape;
  if (shape.layout == Layout::flat) return 70001;
  if (shape.is_ragged()) {
    const uint64_t width = odd(shape.inner, 21);
    return {shape.layout, 1021, 70001 / width | 1, width, Lengths::power_law};
  }
  shape.length = odd(shape.length, 1021);
  shape.inner = odd(shape.inner, 21);
  if (shape.piece > 0) {
    shape.piece = odd(shape.piece, 341);
    shape.length = shape.piece * odd(shape.length / shape.piece + 2, 1021);
  }
  shape.outer = shape.inner > 1 ? 3 : odd(70001 / shape.length, 4099);
  return shape;
}

}  // namespace

std::vector<Recipe> recipes(const Problem& problem, Phase phase) {
  const Shape& shape = problem.shape;
  const Shape odd = odd_shape_like(problem);
  const uint64_t last = shape.size() - 1;
  if (phase == Phase::screen) return {{shape, 0, 1, last}, {odd, 1, 2, 0}};

  // Between two tiles, for any tile whose size is a power of two.
  const uint64_t edge = std::bit_floor(last);
  const auto one_run = [&](uint64_t length) { return typical_shape(shape.layout, 1, length); };
  std::vector<Recipe> all = {{shape, 0, 3, 0},
                             {shape, 0, 4, edge},
                             {shape, 1, 5, edge},
                             {shape, 3, 6, last},
                             {one_run(0), 0, 7, {}},
                             {one_run(1), 1, 8, 0},
                             {one_run(17), 3, 9, 16},
                             {one_run(1023), 1, 10, {}},
                             {odd, 0, 11, std::bit_floor(odd.size()) - 1},
                             {odd, 3, 12, {}}};
  // No keys give no run to check.
  if (shape.has_keys())
    std::erase_if(all, [](const Recipe& recipe) { return recipe.shape.is_empty(); });
  if (problem.is_order_sensitive() && info(problem.op).arithmetic == Arithmetic::sums &&
      problem.mode <= REDUX_MODE_FAST) {
    all.push_back({shape, 0, 0, {}, /*tenths=*/true});
  }
  return all;
}

std::optional<uint64_t> Run::index_of(uint64_t place) const {
  const uint64_t index = (place - start) / stride * piece + (place - start) % stride;
  if (place < start || (place - start) % stride >= piece || index >= length) return std::nullopt;
  return index;
}

Dataset::Dataset(const Problem& problem, const Recipe& recipe)
    : problem_(problem), recipe_(recipe), pattern_(period), random_(recipe.seed) {
  if (recipe.shape.is_ragged() && recipe.shape.layout != Layout::list)
    offsets_.emplace(recipe.shape);
  const Op op = plain(problem.op);
  const Arithmetic arithmetic = info(op).arithmetic;
  if (problem.mode == REDUX_MODE_INVARIANT && info(problem.dtype).is_float() &&
      !info(op).is_custom()) {
    make_fractions();
  } else if (arithmetic == Arithmetic::selects || arithmetic == Arithmetic::magnitudes ||
             arithmetic == Arithmetic::exponentials) {
    make_contenders(op != REDUX_OP_MIN && op != REDUX_OP_ARGMIN);
  } else if (arithmetic == Arithmetic::tests || op == REDUX_OP_BIT_AND || op == REDUX_OP_BIT_OR) {
    make_unanimous(op == REDUX_OP_ALL || op == REDUX_OP_BIT_AND);
  } else if (arithmetic == Arithmetic::custom &&
             (recipe.seed % 2 == 0 || !info(problem.dtype).is_float())) {
    make_positives();
  } else if (info(problem.dtype).is_float()) {
    make_signs();
  } else {
    problem.is_order_sensitive() && arithmetic == Arithmetic::products ? make_units()
                                                                       : make_odd_integers();
  }
  if (problem.dtype == REDUX_DTYPE_BOOL) {
    for (uint64_t& bits : pattern_) bits *= 1 + random_() % 255;
  }
  if (info(problem.op).skips_nan) {
    for (uint64_t place = 5; place < period; place += 131) pattern_[place] = bits_of(NAN);
  }
}

// A whole number of periods, so that both inputs have the same pattern, and then the offset again.
uint64_t Dataset::second_start() const {
  return (recipe_.shape.size() + 2 * guards + period - 1) / period * period + recipe_.offset;
}

uint64_t Dataset::extent() const {
  return recipe_.offset + (info(problem_.op).operands - 1) * second_start() + recipe_.shape.size();
}

// A tolerance cannot see one element dropped from 1e9, so these sums are exact in any order.
void Dataset::make_signs() {
  // Each lane has about as many +1 as -1, so that no partial sum outgrows f32's integers.
  const std::array signs = {bits_of(1), bits_of(-1)};
  constexpr uint64_t lanes = 16;
  for (uint64_t row = 0; row < period / lanes; ++row) {
    for (uint64_t lane = 0; lane < lanes; ++lane) {
      pattern_[row * lanes + lane] = signs[(row + lane) % 2];
      std::swap(pattern_[row * lanes + lane], pattern_[random_() % (row + 1) * lanes + lane]);
    }
  }
  // Magnitudes and squares do not cancel, so for the same end most are zeros.
  const bool is_sparse =
      info(problem_.op).arithmetic == Arithmetic::sums && plain(problem_.op) != REDUX_OP_SUM;
  if (is_sparse && recipe_.seed != 0 && recipe_.shape.length > 1 << 23) {
    std::fill(pattern_.begin() + std::ptrdiff_t((period << 23) / recipe_.shape.length),
              pattern_.end(), 0);
  }
  if (problem_.mode == REDUX_MODE_EXACT) {
    for (uint64_t& bits : pattern_) {
      bits = bits_of(std::ldexp(decode(problem_.dtype, bits), int(random_() % 9) - 4));
    }
  }
  if (recipe_.tenths) std::ranges::fill(pattern_, bits_of(0.1L));
  marker_ = bits_of(96);
  guard_ = bits_of(info(problem_.op).skips_nan ? 128 : NAN);
}

// These round at nearly every step, so any other order shows in the bits.
void Dataset::make_fractions() {
  make_signs();
  for (uint64_t& bits : pattern_) {
    const Number fraction =
        std::ldexp(Number(random_() | uint64_t{1} << 63), -62 - int(random_() % 7));
    bits = bits_of(decode(problem_.dtype, bits) * fraction);
  }
  const Arithmetic arithmetic = info(problem_.op).arithmetic;
  if (arithmetic == Arithmetic::exponentials) marker_ = bits_of(12);
  // A product of many must stay in range.
  for (uint64_t place = 0; arithmetic == Arithmetic::products && place < period / 2; ++place) {
    pattern_[period / 2 + place] = bits_of(1 / decode(problem_.dtype, pattern_[place]));
  }
}

void Dataset::make_odd_integers() {
  const bool is_bool = problem_.dtype == REDUX_DTYPE_BOOL;
  for (uint64_t& bits : pattern_) bits = is_bool ? random_() % 2 : random_() | 1;
  marker_ = guard_ = is_bool ? 1 : 101;
}

// A product of any other integers would soon be infinite as a float.
void Dataset::make_units() {
  if (problem_.dtype == REDUX_DTYPE_BOOL) return make_unanimous(true);
  const bool has_sign = info(problem_.dtype).kind == Kind::signed_integer;
  for (uint64_t& bits : pattern_) bits = bits_of(has_sign && random_() % 2 == 0 ? -1 : 1);
  marker_ = 3;
  guard_ = 5;
}

// For the user's own operator, which may well take a logarithm or a root.
void Dataset::make_positives() {
  const bool is_bool = problem_.dtype == REDUX_DTYPE_BOOL;
  for (uint64_t& bits : pattern_) bits = is_bool ? random_() % 2 : bits_of(1 + random_() % 16);
  marker_ = is_bool ? 1 : bits_of(96);
  guard_ = is_bool ? 1 : bits_of(112);
}

// Few distinct values, so there are many ties. The marker beats them all, and the guard beats it.
void Dataset::make_contenders(bool largest) {
  if (problem_.dtype == REDUX_DTYPE_BOOL) return make_unanimous(!largest);
  const int middle = info(problem_.dtype).kind == Kind::unsigned_integer ? 128 : 0;
  std::vector<uint64_t> values;
  for (int step = -80; step <= 80; ++step) values.push_back(bits_of(middle + step));
  for (uint64_t& bits : pattern_) bits = values[random_() % values.size()];
  marker_ = bits_of(middle + (largest ? 96 : -96));
  guard_ = bits_of(middle + (largest ? 112 : -112));
}

// Only the marker dissents; in other bits, so does the guard.
void Dataset::make_unanimous(bool is_true) {
  const bool has_bits =
      info(problem_.op).arithmetic == Arithmetic::bits && problem_.dtype != REDUX_DTYPE_BOOL;
  const uint64_t usual = !is_true ? 0 : has_bits ? ~uint64_t{0} : bits_of(1);
  std::ranges::fill(pattern_, usual);
  marker_ = has_bits ? usual ^ 1 : bits_of(is_true ? 0 : 1);
  guard_ = has_bits ? usual ^ 2 : marker_;
}

std::vector<std::pair<uint64_t, uint64_t>> Dataset::outputs_to_check() const {
  const uint64_t outputs = recipe_.shape.outputs();
  const uint64_t count =
      std::clamp<uint64_t>(period / 4 / (recipe_.shape.size() / outputs + 1), 1, 128);
  if (outputs <= 3 * count) return {{0, outputs}};
  return {{0, count}, {(outputs - count + 1) / 2, count}, {outputs - count, count}};
}

Run Dataset::run_of(uint64_t output) const {
  const Shape& shape = recipe_.shape;
  if (offsets_) {
    const uint64_t first = (*offsets_)[output / shape.inner];
    return {first * shape.inner + output % shape.inner,
            (*offsets_)[output / shape.inner + 1] - first, shape.inner};
  }
  const uint64_t piece = std::max<uint64_t>(shape.piece, 1);
  return {output / shape.inner * shape.length * shape.inner + output % shape.inner * piece,
          shape.length, shape.inner * piece, piece};
}

Term Dataset::term_at(uint64_t place) const {
  const auto number = [&](uint64_t operand_start) {
    return decode(problem_.dtype, pattern_[(recipe_.offset + operand_start + place) % period]);
  };
  return {number(0), info(problem_.op).operands == 2 ? number(second_start()) : 0, 0};
}

Term Dataset::marker_term() const {
  const Number marker = decode(problem_.dtype, marker_);
  return {marker, info(problem_.op).operands == 2 ? marker : 0};
}

// But for the marker, a stretch is known by where it starts in the pattern, and in its piece.
TreeInput Dataset::tree_input(const Run& run) const {
  const uint64_t marked = run.index_of(recipe_.marker.value_or(max_size)).value_or(max_size);
  return {run.length,
          [=, this](uint64_t index) {
            return index == marked ? marker_term() : term_at(run.place_of(index));
          },
          [=](uint64_t first, uint64_t length) -> std::optional<uint64_t> {
            if (marked - first < length) return std::nullopt;
            const uint64_t in_piece =
                first % run.piece + length <= run.piece ? run.piece : first % run.piece;
            return in_piece * period + run.place_of(first) % period;
          }};
}

// A term stands for all the elements that come from one place in the pattern.
Expected Dataset::expected(const Run& run) const {
  std::vector<Term> terms;
  std::vector<std::int16_t> term_numbers(period, -1);
  const auto term_of = [&](uint64_t index) -> Term& {
    const uint64_t place = run.place_of(index);
    std::int16_t& number = term_numbers[place % period];
    if (number < 0) {
      number = std::int16_t(terms.size());
      terms.emplace_back(term_at(place)).first = index;
    }
    return terms[number];
  };
  const auto repeats = [](uint64_t at, uint64_t count) { return (count - 1 - at) / period + 1; };
  const uint64_t pieces = run.length / run.piece;
  for (uint64_t piece = 0; piece < std::min(period, pieces); ++piece) {
    for (uint64_t at = 0; at < std::min(period, run.piece); ++at) {
      term_of(piece * run.piece + at).repeats += repeats(piece, pieces) * repeats(at, run.piece);
    }
  }
  // Where indices matter the marker wins, so the term that it replaces may keep its index.
  if (const auto index = run.index_of(recipe_.marker.value_or(max_size))) {
    --term_of(*index).repeats;
    terms.emplace_back(marker_term()).first = *index;
  }
  Expected expected = expected_of(problem_, std::move(terms));
  if (problem_.is_order_sensitive() && info(problem_.op).arithmetic == Arithmetic::sums &&
      !recipe_.tenths) {
    expected.words.front().tolerance = 0;
  }
  return with_bits_of_tree(expected, problem_, tree_input(run));
}

}  // namespace redux::tuner
