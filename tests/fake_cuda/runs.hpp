// Reads a kernel's arguments back into the runs that it is to reduce.
#pragma once

#include <deque>
#include <span>

#include "runtime/src/problem/map.hpp"
#include "tests/support/reference.hpp"

namespace redux::test::fake {

// The elements that give one output, and its place.
struct Run {
  Places elements;
  std::int64_t place;
};

// Its bindings follow so many bytes of the arguments.
inline std::span<const kernel::Binding> bindings_in(const void* arguments, std::size_t skipped,
                                                    const core::Map& map) {
  return {reinterpret_cast<const kernel::Binding*>(static_cast<const char*>(arguments) + skipped),
          map.operands.size()};
}

// Of any layout but flat. It writes the keys of a reduction by key, and their count.
class Runs {
 public:
  Runs(const core::Problem& family, const kernel::TiledArguments& arguments);

  std::uint64_t count() const { return count_; }
  Run operator[](std::uint64_t output) const;

  // A list's are copies of its arrays, joined.
  core::Reduction::Operands operands() const { return {tiling_.operands[0], tiling_.operands[1]}; }
  std::span<const kernel::Binding> bindings() const { return bindings_; }

 private:
  void cut_by_key(const kernel::Keys& keys);
  void join_list();
  void use_own_offsets();

  const core::Problem& family_;
  const kernel::TiledArguments& arguments_;
  const core::Map* map_;
  int operands_;
  kernel::Tiling tiling_;
  std::uint64_t count_;
  std::vector<kernel::Binding> bindings_;
  std::vector<std::uint64_t> offsets_{0};
  std::deque<std::vector<char>> joined_;
};

void cut_by_index(const kernel::IndexArguments& arguments);

}  // namespace redux::test::fake
