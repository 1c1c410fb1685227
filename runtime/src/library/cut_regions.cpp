#include "runtime/src/library/cut_regions.hpp"

#include "runtime/src/library/outputs.hpp"

namespace redux::core {
namespace {

Dtype dtype_of(const kernel::Offsets& offsets) {
  return dtype_of_kind(offsets.is_signed ? Kind::signed_integer : Kind::unsigned_integer,
                       offsets.bytes);
}

std::array<Region, 2> regions_to_read(const Shape& shape, const Placement& placement) {
  const kernel::Offsets& offsets = placement.offsets;
  const bool has_offsets = shape.has_offsets() && !placement.is_indexed;
  const std::uint64_t count = has_offsets ? shape.outer : shape.length;
  Extent extent;
  if (count > 0) {
    extent.count = 1;
    extent.add(count, offsets.step);
  }
  if (count > 0 && !offsets.begins) {
    if (has_offsets) refuse("the offsets of {} segments are null", count);
    refuse("the {} of {} elements {} null", shape.has_keys() ? "keys" : "index", count,
           shape.has_keys() ? "are" : "is");
  }
  const std::string_view name = has_offsets        ? "array of offsets"
                                : shape.has_keys() ? "array of keys"
                                                   : "index";
  return {{{name, offsets.begins, dtype_of(offsets), extent},
           {"array of ends", offsets.ends, dtype_of(offsets), extent}}};
}

}  // namespace

CutRegions::CutRegions(const Shape& shape, const Placement& placement)
    : read_(regions_to_read(shape, placement)),
      written_{{{"flag for a fault", placement.index_fault, REDUX_DTYPE_I32, {0, 1}},
                {"array of unique keys",
                 placement.keys.unique,
                 dtype_of(placement.offsets),
                 {0, shape.outer}},
                {"count of runs", placement.keys.count, placement.keys.count_dtype, {0, 1}}}} {
  if (!shape.has_keys()) return;
  if (!placement.keys.count) refuse("the count of runs is null");
  if (const DtypeInfo& type = info(placement.keys.count_dtype);
      type.bytes == 4 && shape.length >> type.digits > 0) {
    refuse("the count of runs among {} keys may not fit in {}; use i64", shape.length, type.name);
  }
}

void CutRegions::point(Placement& placement, const Setting& setting) const {
  const auto& [fault, unique, count] = written_;
  placement.offsets.begins = read_[0].on(setting.target);
  placement.offsets.ends = read_[1].on(setting.target);
  placement.index_fault = static_cast<int*>(fault.on(setting.target));
  placement.keys.unique = unique.on(setting.target);
  placement.keys.count = output_address(count, setting);
}

}  // namespace redux::core
