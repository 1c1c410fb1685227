// The free variables of the manual's C++ blocks.
#include <algorithm>
#include <cassert>
#include <fstream>
#include <iterator>
#include <redux/redux.hpp>

#include "examples/sort/bitonic.hpp"
#include "examples/sort/hybrid.hpp"
#include "tests/package/scripted_memory.h"

// As in nccl.h, which the toolkit lacks.
enum ncclDataType_t { ncclInt64 };
enum ncclRedOp_t { ncclSum };
using ncclComm_t = struct ncclComm*;
int ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t, ncclRedOp_t, ncclComm_t,
                  cudaStream_t);

template <class T>
T* on_the_gpu(std::size_t count) {
  return reinterpret_cast<T*>(scripted_floats(count * sizeof(T) / sizeof(float)));
}

inline std::string text_of(const char* name) {
  std::ifstream file(name);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct Reader {
  static constexpr std::size_t most_elements = 4096 * 1024;
  static constexpr std::size_t most_results = 8192;

  Reader() {
    std::copy_n(std::begin({0, 10, int(total)}), count + 1, offsets);
    std::fill_n(const_cast<int*>(col), n, 1);
  }

  const std::size_t n = 1000, capacity = n, total = n, count = 2, batch = 32;
  const cudaStream_t stream = nullptr;
  const ncclComm_t communicator = nullptr;
  const std::string source = text_of("mine.cu");

  const float* in = on_the_gpu<float>(most_elements);
  const float* a = on_the_gpu<float>(n);
  const float* b = on_the_gpu<float>(n);
  const int* col = on_the_gpu<int>(n);
  const bool* mask = on_the_gpu<bool>(n);
  const std::uint8_t* validity = on_the_gpu<std::uint8_t>(n);
  float* data = on_the_gpu<float>(n);
  float* out = on_the_gpu<float>(most_results);
  float* value = on_the_gpu<float>(most_results);
  std::int64_t* index = on_the_gpu<std::int64_t>(most_results);
  int* offsets = on_the_gpu<int>(count + 1);
  int* unique = on_the_gpu<int>(n);
  int* runs = on_the_gpu<int>(1);
  int* fault = on_the_gpu<int>(1);
  redux::ExactState* state = on_the_gpu<redux::ExactState>(1);
  void* memory = scripted_floats(redux::Workspace::bytes() / sizeof(float) + 1);

  redux::Workspace workspace;
  redux::Plan plan{redux::Problem{redux::Op::sum, redux::Dtype::f32, n}};

  void follow_block();
};

int main() { Reader().follow_block(); }

#define BLOCK void Reader::follow_block()
