#include "runtime/src/scratch/recycler.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace redux::core {

struct Recycler::Loan {
  Recycler& from;
  std::size_t bytes;
  void* memory;

  ~Loan() {
    const std::lock_guard lock(from.mutex_);
    from.spares_.emplace(bytes, memory);
  }
};

char* Recycler::lend_to(CUgraph graph, std::size_t bytes, const Gpu& gpu) {
  const std::size_t rounded = std::bit_ceil(std::max<std::size_t>(bytes, 512));
  void* memory = take_spare(rounded);
  if (!memory) memory = arena_.allocate(rounded, gpu);
  std::unique_ptr<Loan> loan(new Loan{*this, rounded, memory});

  const CUhostFn end_loan = [](void* held) { delete static_cast<Loan*>(held); };
  CUuserObject object = nullptr;
  REDUX_CU(UserObjectCreate, &object, loan.get(), end_loan, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  [[maybe_unused]] const Loan* now_the_objects = loan.release();

  const CUresult result =
      driver().GraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (result != CUDA_SUCCESS) driver().UserObjectRelease(object, 1);
  check(result, "cuGraphRetainUserObject");
  return static_cast<char*>(memory);
}

void* Recycler::take_spare(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto spare = spares_.extract(bytes);
  return spare ? spare.mapped() : nullptr;
}

}  // namespace redux::core
