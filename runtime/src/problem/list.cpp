#include "runtime/src/problem/list.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/src/problem/view.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

std::span<const uint64_t> sizes_of(const redux_array& array) {
  return array.rank == 0 ? std::span(&array.size, 1) : std::span(array.sizes, array.rank);
}

void check(const Arrays& arrays, std::size_t item) {
  const redux_array& array = arrays.all[item];
  const auto require = [&](bool is_fine, std::string_view complaint) {
    if (!is_fine) refuse("{} {}", arrays.label(item), complaint);
  };
  const auto is_its_dtype = [&](const DtypeInfo& row) { return row.id == array.dtype; };
  require(std::ranges::any_of(dtypes, is_its_dtype), "has no dtype that an input can have");
  require(array.reserved == 0, "sets a field that is newer than this libredux");
  require(array.rank <= limits::dimensions.most, "has more than 64 dimensions");
  require(array.rank == 0 || array.sizes, "has a rank, but no sizes");
  require(array.rank == 0 || array.size == 0, "has both a size and a rank; leave the size 0");
}

kernel::Stored stored_as(Dtype dtype) {
  using enum kernel::Stored;
  switch (dtype) {
    case REDUX_DTYPE_F32: return f32;
    case REDUX_DTYPE_F16: return f16;
    case REDUX_DTYPE_BF16: return bf16;
    default: return dtype == REDUX_DTYPE_F8E4M3 ? f8e4m3 : f8e5m2;
  }
}

// Null for one whose elements are neighbours in row-major order, as most are.
const std::int64_t* strides_of(const redux_array& array) {
  const std::span<const uint64_t> sizes = sizes_of(array);
  uint64_t dense = 1;
  for (std::size_t axis = sizes.size(); array.strides && axis-- > 0;) {
    if (sizes[axis] > 1 && uint64_t(array.strides[axis]) != dense) return array.strides;
    dense = product(dense, sizes[axis]);
  }
  return nullptr;
}

}  // namespace

std::string Arrays::label(std::size_t item) const {
  return fmt::format("item {} of {}", item, name);
}

Dtype Arrays::dtype() const {
  if (all.empty()) refuse("{} is empty; a list needs an array, which may have no elements", name);
  Dtype common = all.front().dtype;
  for (std::size_t item = 0; item < all.size(); ++item) {
    check(*this, item);
    const Dtype own = all[item].dtype;
    if (own == common) continue;
    if (!info(own).is_float() || !info(common).is_float()) {
      refuse("{} is of {}, but item 0 is of {}; only floats can be mixed", label(item),
             info(own).name, info(all.front().dtype).name);
    }
    common =
        own == REDUX_DTYPE_F64 || common == REDUX_DTYPE_F64 ? REDUX_DTYPE_F64 : REDUX_DTYPE_F32;
  }
  return common;
}

List::List(std::span<const Arrays> operands, Order order)
    : operands_(int(operands.size())), dtypes_(operands_), loops_{operands_} {
  std::ranges::transform(operands, dtypes_.begin(), &Arrays::dtype);
  const std::size_t count = operands.front().all.size();
  offsets_.reserve(count + 1);
  items_.reserve(count);
  places_.reserve(count * operands_);
  while (items_.size() < count) add(operands, order);
}

void List::add(std::span<const Arrays> operands, Order order) {
  const std::size_t number = items_.size();
  Item& item = items_.emplace_back();
  View view{.sizes = sizes_of(operands.front().all[number]), .operands = operands_};
  const uint64_t size = std::accumulate(view.sizes.begin(), view.sizes.end(), uint64_t{1}, product);
  offsets_.push_back(offsets_.back() + size);
  if (elements() > max_size) {
    refuse("{} is beyond any GPU; check its sizes", operands.front().label(number));
  }

  bool is_narrow = false;
  for (int k = 0; k < operands_; ++k) {
    const redux_array& array = operands[k].all[number];
    if (!std::ranges::equal(sizes_of(array), view.sizes)) {
      refuse("{} has the shape {}, but {} has {}", operands[k].label(number),
             fmt::join(sizes_of(array), "x"), operands.front().label(number),
             fmt::join(view.sizes, "x"));
    }
    if (array.dtype != dtypes_[k]) item.stored[k] = stored_as(array.dtype);
    is_narrow |= array.dtype != dtypes_[k];
    view.strides.at(k) = strides_of(array);
    places_.push_back({{0, size}, 0, array.dtype});
  }
  if (size == 0 || (!is_narrow && view.strides == View{}.strides)) return;

  std::vector<int> axes(view.sizes.size());
  std::iota(axes.begin(), axes.end(), 0);
  view.axes = axes;
  const Placement form = form_of_whole(view, order);
  const std::vector<Loop>& loops = form.view->all;
  bool is_dense = !is_narrow && loops.size() == 1;
  for (int k = 0; k < operands_; ++k) {
    Place& own = places_[number * operands_ + k];
    own = {form.operand_extent(size, k), form.operand_shifts.at(k), own.dtype};
    is_dense = is_dense && loops.front().strides[k] == 1;
  }
  if (is_dense) return;
  item.first_loop = kernel::u32(loops_.all.size());
  item.depth = kernel::u16(loops.size());
  loops_.all.insert(loops_.all.end(), loops.begin(), loops.end());
}

std::size_t List::table_bytes() const {
  return offsets_.size() * sizeof(uint64_t) + count() * item_bytes() +
         loops_.all.size() * loops_.loop_bytes();
}

std::vector<char> List::table(std::span<const void* const> addresses) const {
  std::vector<char> bytes(table_bytes());
  char* end = bytes.data();
  const auto append = [&](const void* data, std::size_t size) {
    std::memcpy(std::exchange(end, end + size), data, size);
  };
  append(offsets_.data(), offsets_.size() * sizeof(uint64_t));
  for (std::size_t number = 0; number < count(); ++number) {
    append(&items_[number], offsetof(Item, addresses));
    append(&addresses[number * operands_], operands_ * sizeof(void*));
  }
  for (const Loop& loop : loops_.all) append(&loop, loops_.loop_bytes());
  return bytes;
}

PlacedShape place_list(Layout layout, std::span<const Arrays> operands, Order order) {
  const auto list = std::make_shared<const List>(operands, order);
  return {{layout, list->count(), list->elements()}, {.list = list}};
}

}  // namespace redux::core
