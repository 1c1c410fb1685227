// The strategies. Each has a file of its name in this folder, and another under templates/.
#pragma once

// Among configs that tie, the tuner takes the earliest.
#define REDUX_STRATEGIES(X) \
  X(single)                 \
  X(multipass)              \
  X(atomic)                 \
  X(ticket)                 \
  X(mailbox)                \
  X(rows)                   \
  X(short_rows)             \
  X(columns)                \
  X(short_columns)          \
  X(segments)               \
  X(segment_groups)         \
  X(short_segments)         \
  X(long_segments)          \
  X(view_rows)              \
  X(view_columns)           \
  X(view_segments)          \
  X(row_segments)           \
  X(keys)                   \
  X(list)                   \
  X(each)                   \
  X(tree)                   \
  X(tree_segments)          \
  X(bins)

namespace redux::core {

#define REDUX_ENUMERATOR(name) name,
enum class Strategy { REDUX_STRATEGIES(REDUX_ENUMERATOR) };
#undef REDUX_ENUMERATOR

}  // namespace redux::core
