// Solves Poisson's equation on a square grid by conjugate gradients, once with redux's reductions
// and once with Thrust's, and times a step of each.
//
//   example-conjugate-gradient [SIDE]
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <redux/redux.hpp>
#include <string>

namespace {

using Vector = thrust::device_vector<double>;

// The matrix has a little over 4 on its diagonal, and -1 for each neighbour on the grid.
struct System {
  explicit System(int its_side)
      : side(its_side),
        diagonal(side * side),
        x(side * side),
        r(side * side, 1.0),
        p(side * side),
        q(side * side) {}

  int side;
  Vector diagonal;
  Vector x;  // the solution so far
  Vector r;  // what it leaves of the right side, which is all ones
  Vector p;  // the direction of the next step
  Vector q;  // the matrix times p
};

// Of the residual: its product with itself under the Jacobi preconditioner, and its largest part.
struct Residual {
  double weighted;
  double largest;
};

struct ByRedux {
  static double curvature(const System& s) { return redux::host::dot(s.p, s.q); }

  static Residual residual(const System& s) {
    const auto both = redux::host::reduce(
        {redux::Op::sum, redux::Op::absmax},
        redux::map({"r * r / d", "r"}, {{"r", s.r}, {"d", s.diagonal}}), s.r.size());
    return {both[0], both[1]};
  }
};

struct ByThrust {
  struct OfElement {
    const double* r;
    const double* d;
    __device__ Residual operator()(int i) const { return {r[i] * r[i] / d[i], fabs(r[i])}; }
  };
  struct Combine {
    __host__ __device__ Residual operator()(Residual a, Residual b) const {
      return {a.weighted + b.weighted, fmax(a.largest, b.largest)};
    }
  };

  static double curvature(const System& s) {
    return thrust::inner_product(s.p.begin(), s.p.end(), s.q.begin(), 0.0);
  }

  static Residual residual(const System& s) {
    const thrust::counting_iterator<int> first(0);
    return thrust::transform_reduce(first, first + s.r.size(),
                                    OfElement{s.r.data().get(), s.diagonal.data().get()},
                                    Residual{}, Combine{});
  }
};

// The rest is the same for both.
struct Pointers {
  int side;
  double *diagonal, *x, *r, *p, *q;
};

__device__ int cell() { return int(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void fill_diagonal(Pointers s) {
  if (const int i = cell(); i < s.side * s.side) s.diagonal[i] = 4 + 0.001 * (i % 7);
}

__global__ void turn(Pointers s, double beta) {
  if (const int i = cell(); i < s.side * s.side) s.p[i] = s.r[i] / s.diagonal[i] + beta * s.p[i];
}

__global__ void multiply(Pointers s) {
  const int i = cell();
  if (i >= s.side * s.side) return;
  const int row = i / s.side;
  const int column = i % s.side;
  s.q[i] = s.diagonal[i] * s.p[i] - (row > 0 ? s.p[i - s.side] : 0) -
           (row + 1 < s.side ? s.p[i + s.side] : 0) - (column > 0 ? s.p[i - 1] : 0) -
           (column + 1 < s.side ? s.p[i + 1] : 0);
}

__global__ void advance(Pointers s, double alpha) {
  const int i = cell();
  if (i >= s.side * s.side) return;
  s.x[i] += alpha * s.p[i];
  s.r[i] -= alpha * s.q[i];
}

struct Outcome {
  int steps;
  double step_us;
  double middle;  // of the solution
};

template <class Reductions>
Outcome solve(int side) {
  System s(side);
  const Pointers at{side,
                    s.diagonal.data().get(),
                    s.x.data().get(),
                    s.r.data().get(),
                    s.p.data().get(),
                    s.q.data().get()};
  const int blocks = side * side / 256 + 1;
  fill_diagonal<<<blocks, 256>>>(at);
  Reductions::curvature(s);  // so that no first call is timed
  Residual residual = Reductions::residual(s);

  const auto start = std::chrono::steady_clock::now();
  int steps = 0;
  for (double beta = 0; residual.largest > 1e-9; ++steps) {
    turn<<<blocks, 256>>>(at, beta);
    multiply<<<blocks, 256>>>(at);
    advance<<<blocks, 256>>>(at, residual.weighted / Reductions::curvature(s));
    const double before = residual.weighted;
    residual = Reductions::residual(s);
    beta = residual.weighted / before;
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return {steps, time.count() / steps, s.x[side / 2 * side + side / 2]};
}

int side_in(const std::string& text) {
  const bool is_number =
      !text.empty() && text.size() <= 5 && text.find_first_not_of("0123456789") == text.npos;
  if (const int side = is_number ? std::stoi(text) : 0; side >= 1 && side <= 10'000) return side;
  throw std::invalid_argument("the grid's side is a whole number from 1 to 10000, not '" + text +
                              "'");
}

}  // namespace

int main(int argc, char** argv) try {
  const int side = argc > 1 ? side_in(argv[1]) : 512;
  // Thrust allocates in each reduction, which is far quicker while some small array is alive.
  const thrust::device_vector<char> small(1);
  const Outcome ours = solve<ByRedux>(side);
  const Outcome theirs = solve<ByThrust>(side);
  for (const auto& [name, outcome] : {std::pair("redux", ours), {"Thrust", theirs}}) {
    std::printf("%-6s  %d steps of %.1f us; the middle of the solution is %.6f\n", name,
                outcome.steps, outcome.step_us, outcome.middle);
  }
  return std::fabs(ours.middle - theirs.middle) <= 1e-6 * theirs.middle ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "conjugate-gradient: %s\n", error.what());
  return 1;
}
