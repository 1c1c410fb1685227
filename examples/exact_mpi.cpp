// Sums one array that is spread over MPI ranks, and gets the same bits from any number of them.
//   mpiexec -n 7 example-exact-mpi
#include <cuda_runtime.h>
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <redux/redux.hpp>
#include <vector>

namespace {

constexpr std::uint64_t size = 10'000'000;

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

// Of both signs and many magnitudes, so that the order of adding matters.
double element(std::uint64_t i) {
  const std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  return std::ldexp(std::sin(double(i)), int(bits >> 58));
}

struct Sums {
  double ordinary;
  redux::ExactState exact;
};

Sums sum_share(int rank, int ranks) {
  std::vector<double> share;
  for (auto i = size * rank / ranks; i < size * (rank + 1) / ranks; ++i)
    share.push_back(element(i));

  int gpus = 0;
  check(cudaGetDeviceCount(&gpus));
  check(cudaSetDevice(rank % gpus));
  double* in = nullptr;
  Sums* out = nullptr;
  check(cudaMalloc(&in, share.size() * sizeof(double)));
  check(cudaMalloc(&out, sizeof(Sums)));
  check(cudaMemcpy(in, share.data(), share.size() * sizeof(double), cudaMemcpyHostToDevice));

  redux::sum(in, share.size(), &out->ordinary);
  redux::sum(in, share.size(), &out->exact, nullptr, redux::Mode::exact);

  Sums sums{};
  check(cudaMemcpy(&sums, out, sizeof sums, cudaMemcpyDeviceToHost));
  return sums;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  Sums sums = sum_share(rank, ranks);
  MPI_Allreduce(MPI_IN_PLACE, &sums.ordinary, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sums.exact.words, REDUX_EXACT_WORDS, MPI_INT64_T, MPI_SUM,
                MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("exact %a, ordinary %a\n", redux::round_on_host<double>(sums.exact), sums.ordinary);
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "exact-mpi: %s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
