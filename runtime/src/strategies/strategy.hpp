// The ways to share a problem among blocks and finish it, as the host sees them. Their code is in
// templates/finish/ for a flat input, and in templates/shapes/ for the others.
#pragma once

#include <array>
#include <string_view>

#include "runtime/src/problem/shape.hpp"

namespace redux::core {

enum class Strategy {
  single,
  multipass,
  atomic,
  ticket,
  mailbox,
  rows,
  short_rows,
  columns,
  short_columns,
  segments
};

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
  Layout layout = Layout::flat;
};

inline constexpr auto strategies = std::to_array<StrategyInfo>({
    {Strategy::single, "single", "Single", false, false, false, false, true, true},
    {Strategy::multipass, "multipass", "Multipass", true, false, true, false, true, true},
    {Strategy::atomic, "atomic", "Atomic", true, true, false, false, false, true},
    {Strategy::ticket, "ticket", "Ticket", true, true, false, false, true, false},
    {Strategy::mailbox, "mailbox", "Mailbox", true, true, false, true, true, false},
    {Strategy::rows, "rows", "Rows", true, false, true, false, true, false, Layout::rows},
    {Strategy::short_rows, "short_rows", "ShortRows", true, false, false, false, true, false,
     Layout::rows},
    {Strategy::columns, "columns", "Columns", true, false, true, false, true, false,
     Layout::columns},
    {Strategy::short_columns, "short_columns", "ShortColumns", true, false, false, false, true,
     false, Layout::columns},
    {Strategy::segments, "segments", "Segments", true, false, true, false, true, false,
     Layout::segments},
});

inline const StrategyInfo& info(Strategy strategy) {
  return row_of(strategies, strategy, "strategy");
}

}  // namespace redux::core
