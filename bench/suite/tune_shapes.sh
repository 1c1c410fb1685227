#!/usr/bin/env bash
# Tunes the rows, columns and segments that redux-bench-shapes times by default:
#   bench/suite/tune_shapes.sh build/bin
# Further arguments go to the tuner.
set -euo pipefail

bin=${1:?name the folder that has redux-tune}
lengths=(3 7 100 1000 4097 50257)
for bits in {1..24}; do lengths+=($((1 << bits))); done

shapes="segments 1000001:2^26:one_huge"
for count in 13354006 627586 45479; do shapes+=",segments $count:2^26:power_law"; done
for count in 8388608 131072; do shapes+=",segments $count:2^26:uniform"; done
for length in "${lengths[@]}"; do
  count=$(((1 << 26) / length))
  shapes+=",rows ${count}x$length,columns ${length}x$count,segments $count:$((count * length)):equal"
done
"$bin/redux-tune" --ops sum,argmax --dtypes f32,f16 --shapes "$shapes" "${@:2}"
