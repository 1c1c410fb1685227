// The ways to finish across blocks, as the host sees them. Their code is in templates/finish/.
#pragma once

#include <array>
#include <string_view>

#include "runtime/src/model/rows.hpp"

namespace redux::core {

enum class Strategy { single, multipass, atomic, ticket, mailbox };

struct StrategyInfo {
  Strategy id;
  std::string_view name;  // also of its header
  std::string_view kernel_template;
  bool is_multi_block;
  bool keeps_state;  // in the workspace, between calls
  bool has_second_pass;
  bool has_collector;  // one more block, which reads no input
  bool keeps_order;    // combines the blocks in the same order on every run
  bool serves_exact;
};

inline constexpr auto strategies = std::to_array<StrategyInfo>({
    {Strategy::single, "single", "Single", false, false, false, false, true, true},
    {Strategy::multipass, "multipass", "Multipass", true, false, true, false, true, true},
    {Strategy::atomic, "atomic", "Atomic", true, true, false, false, false, true},
    {Strategy::ticket, "ticket", "Ticket", true, true, false, false, true, false},
    {Strategy::mailbox, "mailbox", "Mailbox", true, true, false, true, true, false},
});

inline const StrategyInfo& info(Strategy strategy) {
  return row_of(strategies, strategy, "strategy");
}

}  // namespace redux::core
