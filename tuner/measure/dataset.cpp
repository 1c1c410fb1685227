#include "tuner/measure/dataset.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace redux::tuner {

using std::uint64_t;

std::vector<Recipe> recipes(const Problem& problem, Phase phase) {
  const uint64_t size = problem.size;
  constexpr uint64_t odd = 70001;
  if (phase == Phase::screen) return {{size, 0, 1, size - 1}, {odd, 1, 2, 0}};

  // Between two tiles, for any tile whose size is a power of two.
  const uint64_t edge = std::bit_floor(size - 1);
  std::vector<Recipe> all = {{size, 0, 3, 0},        {size, 0, 4, edge}, {size, 1, 5, edge},
                             {size, 3, 6, size - 1}, {0, 0, 7, {}},      {1, 1, 8, 0},
                             {17, 3, 9, 16},         {1023, 1, 10, {}},  {odd, 0, 11, 65535},
                             {odd, 3, 12, {}}};
  if (problem.rounds()) all.push_back({size, 0, 0, {}, /*tenths=*/true});
  return all;
}

Dataset::Dataset(const Problem& problem, const Recipe& recipe)
    : problem_(problem), recipe_(recipe), pattern_(period) {
  if (info(problem.op).selects) {
    const bool largest = problem.op == REDUX_MAX || problem.op == REDUX_ARGMAX;
    make_contenders(largest);
    find_extreme(largest);
  } else {
    make_addends();
    find_sum();
  }
}

// A tolerance cannot see one element dropped from 1e9, so these sums are exact in any order.
void Dataset::make_addends() {
  const Dtype dtype = problem_.dtype;
  std::mt19937_64 random(recipe_.seed);
  if (!info(dtype).is_float()) {
    const bool is_bool = dtype == REDUX_BOOL;
    for (uint64_t& bits : pattern_) bits = is_bool ? random() % 2 : random() | 1;
    marker_ = guard_ = is_bool ? 1 : 100;
    return;
  }
  // Each lane has about as many +1 as -1, so that no partial sum outgrows f32's integers.
  const std::array signs = {encode(dtype, 1), encode(dtype, -1)};
  constexpr uint64_t lanes = 16;
  for (uint64_t row = 0; row < period / lanes; ++row) {
    for (uint64_t lane = 0; lane < lanes; ++lane) {
      pattern_[row * lanes + lane] = signs[(row + lane) % 2];
      std::swap(pattern_[row * lanes + lane], pattern_[random() % (row + 1) * lanes + lane]);
    }
  }
  if (recipe_.tenths) std::ranges::fill(pattern_, encode(dtype, 0.1L));
  marker_ = encode(dtype, 100);
  guard_ = encode(dtype, NAN);
}

// Few distinct values, so there are many ties. The marker beats them all, and the guard beats it.
void Dataset::make_contenders(bool largest) {
  const Dtype dtype = problem_.dtype;
  if (dtype == REDUX_BOOL) {
    std::ranges::fill(pattern_, !largest);
    marker_ = guard_ = largest;
    return;
  }
  const int middle = info(dtype).kind == Kind::unsigned_integer ? 128 : 0;
  std::vector<uint64_t> values;
  for (int step = -100; step <= 100; ++step) values.push_back(encode(dtype, middle + step));
  std::mt19937_64 random(recipe_.seed);
  for (uint64_t& bits : pattern_) bits = values[random() % values.size()];
  marker_ = encode(dtype, middle + (largest ? 110 : -110));
  guard_ = encode(dtype, middle + (largest ? 120 : -120));
}

uint64_t Dataset::unmarked(uint64_t place) const {
  return pattern_[(recipe_.offset + place) % period];
}

void Dataset::find_sum() {
  const auto add_up = [this](auto term) {
    decltype(term(0)) total = 0;
    for (uint64_t place = 0; place < std::min(period, recipe_.size); ++place) {
      const uint64_t repeats = (recipe_.size - 1 - place) / period + 1;
      total += term(unmarked(place)) * repeats;
    }
    return recipe_.marker ? total + term(marker_) - term(unmarked(*recipe_.marker)) : total;
  };
  const auto number = [this](uint64_t bits) { return decode(problem_.dtype, bits); };
  if (problem_.rounds()) {
    value_ = add_up(number);
    if (recipe_.tenths) tolerance_ = value_ * (problem_.accumulator == REDUX_F32 ? 2e-6L : 1e-8L);
  } else {
    const uint64_t wrapped = add_up([&](uint64_t bits) { return encode(REDUX_U64, number(bits)); });
    value_ = decode(problem_.accumulator, wrapped);
  }
}

void Dataset::find_extreme(bool largest) {
  const DtypeInfo& type = info(problem_.dtype);
  const Number range = type.is_float() ? INFINITY : std::ldexp(1.0L, type.digits);
  const Number lowest = type.kind == Kind::unsigned_integer ? 0 : -range;
  value_ = largest ? lowest : range - 1;

  const auto consider = [&](uint64_t place, uint64_t bits) {
    const Number number = decode(type.id, bits);
    if (index_ >= 0 && (largest ? number <= value_ : number >= value_)) return;
    value_ = number;
    index_ = static_cast<std::int64_t>(place);
  };
  for (uint64_t place = 0; place < std::min(period, recipe_.size); ++place) {
    consider(place, unmarked(place));
  }
  if (recipe_.marker) consider(*recipe_.marker, marker_);
}

Answer Dataset::poison() const { return {~encode(problem_.accumulator, value_), -2}; }

std::optional<std::string> Dataset::fault_in(const Answer& answer) const {
  const Number value = decode(problem_.accumulator, answer.value);
  const bool value_is_right = value == value_ || std::fabs(value - value_) <= tolerance_;
  if (value_is_right && (!info(problem_.op).has_index || answer.index == index_))
    return std::nullopt;

  const std::string input = fmt::format("{} elements at offset {}", recipe_.size, recipe_.offset);
  if (answer.value == poison().value) return "wrote no result for " + input;
  if (value_is_right)
    return fmt::format("gave index {}, not {}, for {}", answer.index, index_, input);
  return fmt::format("gave {:.20g}, not {:.20g}, for {}", value, value_, input);
}

}  // namespace redux::tuner
