#include "tuner/verify/scalar.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace redux::tuner {
namespace {

using core::DtypeInfo;
using std::uint64_t;

static_assert(std::numeric_limits<Number>::digits >= 64);

uint64_t sign_bit(const DtypeInfo& type) { return uint64_t{1} << (8 * type.bytes - 1); }
uint64_t all_bits(const DtypeInfo& type) { return 2 * sign_bit(type) - 1; }

struct FloatFormat {
  explicit FloatFormat(const DtypeInfo& type)
      : fraction_bits(type.digits - 1),
        least_exponent(2 - (1 << (8 * type.bytes - type.digits - 1))),
        has_infinity(type.id != REDUX_DTYPE_F8E4M3),
        infinity(has_infinity ? (sign_bit(type) - 1) >> fraction_bits << fraction_bits
                              : sign_bit(type) - 1) {}

  Number decode(uint64_t magnitude) const {
    if (magnitude >= infinity) return magnitude == infinity && has_infinity ? INFINITY : NAN;
    const uint64_t steps = std::max<uint64_t>(magnitude >> fraction_bits, 1) - 1;
    return std::ldexp(Number(magnitude - (steps << fraction_bits)),
                      least_exponent + int(steps) - fraction_bits);
  }

  uint64_t encode(Number magnitude) const {
    if (std::isnan(magnitude)) return infinity | uint64_t{1} << (fraction_bits - 1);
    const int exponent = std::max(std::ilogb(magnitude), least_exponent);
    if (exponent > 2 - least_exponent) return infinity;
    const auto significand =
        uint64_t(std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent)));
    return std::min((uint64_t(exponent - least_exponent) << fraction_bits) + significand, infinity);
  }

  int fraction_bits;
  int least_exponent;  // of a normal number
  bool has_infinity;
  uint64_t infinity;  // else NaN
};

}  // namespace

Number decode(core::Dtype dtype, uint64_t bits) {
  const DtypeInfo& type = core::info(dtype);
  if (dtype == REDUX_DTYPE_BOOL) return (bits & all_bits(type)) != 0;
  const bool has_sign = (bits & sign_bit(type)) != 0;
  const uint64_t rest = bits & (sign_bit(type) - 1);
  if (type.is_float())
    return std::copysign(FloatFormat(type).decode(rest), has_sign ? -1.0L : 1.0L);
  const Number top = has_sign ? Number(sign_bit(type)) : 0;
  return type.kind == core::Kind::signed_integer ? Number(rest) - top : Number(rest) + top;
}

uint64_t encode(core::Dtype dtype, Number value) {
  const DtypeInfo& type = core::info(dtype);
  if (type.is_float()) {
    return FloatFormat(type).encode(std::fabs(value)) | (std::signbit(value) ? sign_bit(type) : 0);
  }
  if (dtype == REDUX_DTYPE_BOOL) return value != 0;
  return (value < 0 ? uint64_t(std::int64_t(value)) : uint64_t(value)) & all_bits(type);
}

}  // namespace redux::tuner
