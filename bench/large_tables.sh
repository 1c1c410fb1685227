#!/usr/bin/env bash
# Times the opening of tables of 10,000 to 100,000 winners. It needs the sqlite3 shell, and no GPU.
#   bench/large_tables.sh build/bin
set -euo pipefail
bin=${1:?name the folder that holds redux-tune and redux-open-table}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for count in 10000 30000 100000; do
  # The shipped H100 winners of one problem, repeated over that many sizes.
  rm -f "$work/large.db"
  "$bin/redux-tune" export --db "$(dirname "$0")/../db/shipped/h100.json" --ops sum --dtypes f32 \
    --layouts flat -o "$work/seed.json" >/dev/null
  "$bin/redux-tune" import "$work/seed.json" --db "$work/large.db" >/dev/null
  sqlite3 "$work/large.db" "
    CREATE TEMP TABLE seed AS SELECT * FROM wins;
    WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 3000)
    INSERT OR IGNORE INTO problems (op, dtype, accumulator, mode, input_state, shape, size)
      SELECT op, dtype, accumulator, 'fast', input_state, shape, size * 10000 + n
      FROM copies CROSS JOIN problems WHERE mode = 'fast' UNION ALL
      SELECT op, dtype, accumulator, mode, input_state, shape, size * 10000 + n
      FROM copies CROSS JOIN problems WHERE mode = 'repeatable';
    INSERT INTO wins
      SELECT device_id, copy.id, toolchain_id, config_id, pinned, time_us, noise_us, disturbed
      FROM problems AS copy
      JOIN problems AS original ON (original.mode, original.size) = (copy.mode, copy.size / 10000)
      JOIN seed ON problem_id = original.id
      WHERE copy.size % 10000 != 0 LIMIT $count - (SELECT count(*) FROM seed);"
  "$bin/redux-tune" export --db "$work/large.db" -o "$work/large.redux" 2>/dev/null | sed -n 1p
  for _ in 1 2 3; do "$bin/redux-open-table" "$work/large.redux"; done
done
