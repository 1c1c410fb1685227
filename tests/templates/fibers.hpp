// Runs a CUDA grid on the host: each thread is a fiber, and they take turns in a seeded random
// order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace redux::test::fibers {

struct Launch {
  unsigned blocks;
  unsigned block_size;
  unsigned resident_blocks;  // blocks start in index order, as others end
  unsigned seed;
  bool is_reversed = false;  // they start from the last
};

enum class Ending {
  never,      // it deadlocks, or goes on for ever
  in_turn,    // before the next kernel starts
  triggered,  // after it has let the next kernel start
};

Ending run(const Launch& launch, const std::function<void()>& kernel);

// What a thread may call.
unsigned thread_index();
unsigned block_index();
void yield();
bool sync_block(bool vote);  // whether any thread voted true
std::array<std::uint32_t, 32> gather_warp(std::uint32_t word);
void* block_shared(const void* key, std::size_t bytes);

// The thread's view of dependent launch: a global access before the wait is a fault.
void note_wait();
void note_trigger();
void note_global_access();

}  // namespace redux::test::fibers
