// The worker's hold on the GPU: a stream, the input's memory, and the helper kernels. It lives as
// long as the worker process, whose end frees it all.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/scratch/workspace.hpp"
#include "tuner/measure/helpers.cuh"
#include "tuner/verify/dataset.hpp"
#include "tuner/verify/results.hpp"

namespace redux::tuner {

// What a round verifies and times.
struct Candidate {
  std::function<void(const Reduction&)> launch;  // all the passes of one call
  std::function<void(const Reduction&)>
      launch_as_captured;  // if that takes another path, with no twin
  db::Resources resources;
  std::uint64_t most_calls = UINT64_MAX;  // in a sample
  bool can_win = true;         // if not, it is held to no error bound, and needs no chained time
  bool sets_the_pace = false;  // it can win in every mode, so one far behind it can win in none
};

class GpuSession {
 public:
  explicit GpuSession(const Gpu& gpu);

  const Gpu& gpu() const { return scope_.gpu(); }

  // How large an input could be, with memory left over for others.
  std::uint64_t capacity() const;
  // Makes room for an input of this many bytes, with its guards. Throws REDUX_ERROR_OUT_OF_MEMORY.
  void reserve(std::uint64_t bytes);
  // Aligned to 256 bytes.
  char* input() const;

  // Sets the pattern that produce() repeats.
  void use_pattern(const std::vector<std::uint64_t>& pattern, Dtype dtype);
  // Writes the input with a kernel, from a multiple of 16 bytes on, and up to 16 bytes too far.
  void produce(std::uint64_t bytes, std::uint64_t skipped = 0);
  // Writes all of the dataset, with its marker and guards.
  void lay_out(const Dataset& dataset);
  Reduction::Operands operands(const Dataset& dataset) const;

  // Memory for outputs. It serves until the next call.
  char* results(std::uint64_t bytes);
  // Says where the elements of the reduction's shape lie, and copies any offsets or keys to the
  // GPU. Gives the checks of what a call writes besides its results.
  std::vector<Results> place(Reduction& reduction, int operands);
  // Gives each call its own copy of any keys, in scratch(), so that none finds them in the cache.
  void copy_keys_for(std::vector<Reduction>& calls);

  // Memory for the candidates' own use. It serves until the next call.
  void* scratch(std::uint64_t bytes);

  // The config as users' calls launch it.
  Candidate candidate(const Config& config, const Kernel& kernel);
  // A faulty candidate must not leave state that the next would be blamed for.
  void clean_workspace();
  // Waits for `work`, and gives what it left in the answer.
  Answer run(const std::function<void(void* answer, void* partials)>& work);

  void launch_empty_kernel();
  void evict_cache();
  void read_input(std::uint64_t bytes);

  // Microseconds that `timed` takes on the GPU, right after `before`. A gate holds the stream
  // until both are queued, so the host's speed plays no part. Their kernels must be loaded.
  double time(const std::function<void()>& before, const std::function<void()>& timed);

  // Whether another process shares the GPU, or its clock has dropped.
  bool is_disturbed();

  CUstream stream() const { return stream_.get(); }
  void wait() { stream_.wait(); }

 private:
  enum class Helper { empty, fill, read, gate, watch };

  // In pinned memory.
  struct Shared {
    volatile std::uint64_t gates_opened;
    std::uint64_t longest_gap_ns;
    std::uint64_t clock_khz;
    Answer answer;
  };

  void launch_helper(Helper helper, const HelperArguments& arguments, std::uint64_t units = 0);
  void poke(const void* address, const std::vector<std::uint64_t>& elements, Dtype dtype);
  char* cuts_of(const Shape& shape);
  Scratch scratch_of(std::uint64_t bytes);
  void release(char*& memory);
  void read(const void* from, std::uint64_t bytes);

  ContextScope scope_;
  SideStream stream_;
  std::vector<CUkernel> helpers_;
  Shared* shared_ = nullptr;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;
  void* pattern_;
  std::uint64_t pattern_bytes_ = 0;
  Answer* answer_;
  void* evictor_;
  void* workspace_memory_;
  std::optional<core::Workspace> workspace_;
  char* results_ = nullptr;
  std::uint64_t results_bytes_ = 0;
  std::list<std::pair<Shape, char*>> cuts_;  // the latest first; many take long to make
  char* scratch_ = nullptr;
  char* long_partials_ = nullptr;  // for a call that the workspace is too small for
  std::uint64_t long_partials_bytes_ = 0;
  char* arena_ = nullptr;
  std::uint64_t reserved_ = 0;
};

// The text of one of the tuner's .cuh files, to stand in a source.
std::string embedded_helper(std::string_view name);

// The cubin of helpers.cuh.
std::vector<std::uint8_t> compile_helpers(int arch);

}  // namespace redux::tuner
