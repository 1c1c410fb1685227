#include "tests/templates/fibers.hpp"

#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <utility>
#include <vector>

namespace redux::test::fibers {
namespace {

using Stack = std::array<char, std::size_t{32} * 1024>;
struct Block;

struct Thread {
  Block* block;
  unsigned index;
  ucontext_t context;
  std::unique_ptr<Stack> stack;
  bool has_waited = false;
  bool has_ended = false;
};

// Every thread of the group brings a word, and all leave with all the words.
struct Meeting {
  std::vector<Thread*> waiting;
  std::vector<std::uint32_t> brought;
  std::vector<std::uint32_t> last;  // stands until all have met again, so until all have read it
};

struct alignas(64) Line {
  std::array<std::uint8_t, 64> bytes;
};

struct Block {
  unsigned index;
  unsigned live;
  std::vector<Thread> threads;
  Meeting all;
  std::vector<Meeting> warps;
  std::map<const void*, std::vector<Line>> shared;
};

class Scheduler {
 public:
  Scheduler(const Launch& launch, const std::function<void()>& kernel)
      : launch_(launch), kernel_(kernel), random_(launch.seed) {}

  Ending run() {
    admit_blocks();
    while (pick_next()) {
      swapcontext(&home_, &current_->context);
      if (current_->has_ended) retire(*current_);
    }
    return !blocks_.empty() ? Ending::never : has_triggered ? Ending::triggered : Ending::in_turn;
  }

  Thread& current() const { return *current_; }

  void yield() {
    runnable_.push_back(current_);
    suspend();
  }

  const std::vector<std::uint32_t>& meet(Meeting& meeting, unsigned size, std::uint32_t word) {
    meeting.brought.resize(size);
    meeting.brought[current_->index % size] = word;
    meeting.waiting.push_back(current_);
    if (meeting.waiting.size() == size) {
      meeting.last = meeting.brought;
      for (Thread* thread : std::exchange(meeting.waiting, {})) runnable_.push_back(thread);
    }
    suspend();
    return meeting.last;
  }

  static inline Scheduler* active = nullptr;
  bool has_triggered = false;

 private:
  // False if no thread can run, or if they have run for too long.
  bool pick_next() {
    constexpr long most_turns = 3'000'000;
    if (runnable_.empty() || ++turns_ > most_turns) return false;
    std::swap(runnable_[random_() % runnable_.size()], runnable_.back());
    current_ = runnable_.back();
    runnable_.pop_back();
    return true;
  }

  // Straight to the next thread, since each switch costs a system call.
  void suspend() {
    Thread* const from = current_;
    swapcontext(&from->context, pick_next() ? &current_->context : &home_);
  }

  static void enter() {
    active->kernel_();
    EXPECT_TRUE(active->current_->has_waited) << "a thread ended before the kernel ahead of it had";
    active->current_->has_ended = true;
  }

  void admit_blocks() {
    while (next_block_ < launch_.blocks && blocks_.size() < launch_.resident_blocks) {
      const unsigned turn = next_block_++;
      Block& block = blocks_.emplace_back(
          Block{launch_.is_reversed ? launch_.blocks - 1 - turn : turn, launch_.block_size});
      block.threads.resize(launch_.block_size);
      block.warps.resize(launch_.block_size / 32);
      for (unsigned i = 0; i < launch_.block_size; ++i) start(block.threads[i], block, i);
    }
  }

  void start(Thread& thread, Block& block, unsigned index) {
    if (spare_stacks_.empty()) spare_stacks_.push_back(std::make_unique<Stack>());
    thread.block = &block;
    thread.index = index;
    thread.stack = std::move(spare_stacks_.back());
    spare_stacks_.pop_back();
    getcontext(&thread.context);
    thread.context.uc_stack.ss_sp = thread.stack.get();
    thread.context.uc_stack.ss_size = sizeof(Stack);
    thread.context.uc_link = &home_;
    makecontext(&thread.context, enter, 0);
    runnable_.push_back(&thread);
  }

  void retire(Thread& thread) {
    spare_stacks_.push_back(std::move(thread.stack));
    if (--thread.block->live > 0) return;
    blocks_.remove_if([](const Block& block) { return block.live == 0; });
    admit_blocks();
  }

  static inline std::vector<std::unique_ptr<Stack>> spare_stacks_;
  const Launch& launch_;
  const std::function<void()>& kernel_;
  std::mt19937 random_;
  std::list<Block> blocks_;
  std::vector<Thread*> runnable_;
  Thread* current_ = nullptr;
  long turns_ = 0;
  unsigned next_block_ = 0;
  ucontext_t home_{};
};

Thread& current() { return Scheduler::active->current(); }

}  // namespace

Ending run(const Launch& launch, const std::function<void()>& kernel) {
  Scheduler scheduler(launch, kernel);
  Scheduler::active = &scheduler;
  const Ending ending = scheduler.run();
  Scheduler::active = nullptr;
  return ending;
}

unsigned thread_index() { return current().index; }
unsigned block_index() { return current().block->index; }
void yield() { Scheduler::active->yield(); }

bool sync_block(bool vote) {
  Block& block = *current().block;
  return std::ranges::count(Scheduler::active->meet(block.all, block.threads.size(), vote), 1) > 0;
}

std::array<std::uint32_t, 32> gather_warp(std::uint32_t word) {
  std::array<std::uint32_t, 32> words{};
  Meeting& warp = current().block->warps[current().index / 32];
  std::ranges::copy(Scheduler::active->meet(warp, 32, word), words.begin());
  return words;
}

void* block_shared(const void* key, std::size_t bytes) {
  Line garbage{};
  garbage.bytes.fill(0x7b);
  const std::size_t lines = (bytes + sizeof garbage - 1) / sizeof garbage;
  return current().block->shared.try_emplace(key, lines, garbage).first->second.data();
}

void note_wait() { current().has_waited = true; }

void note_trigger() { Scheduler::active->has_triggered = true; }

void note_global_access() {
  if (!current().has_waited) ADD_FAILURE() << "a global access came before the wait";
}

}  // namespace redux::test::fibers
