#!/usr/bin/env bash
# Takes the measurements of docs/performance.md on GPU 0, into a folder that tables.py reads:
#   bench/suite/measure.sh build/bin results [PART...]
# With no part named it runs them all. It neither reads nor changes your own winners.
set -euo pipefail

every_part=(flat operators modes exact shapes losses small views maps ragged host python transforms
  tuning untuned cold)

die() {
  echo "measure.sh: $*" >&2
  exit 2
}

(($# >= 2)) || die "name the folder that has redux-bench, and one for the results"
bin=$1 results=$2 parts=("${@:3}")
[[ -x $bin/redux-bench ]] || die "there is no $bin/redux-bench"
((${#parts[@]} > 0)) || parts=("${every_part[@]}")
for part in "${parts[@]}"; do
  [[ " ${every_part[*]} " == *" $part "* ]] || die "'$part' is not one of: ${every_part[*]}"
done

benchmarks=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$results"
export REDUX_DB=$work/empty.db REDUX_TABLES=

# save FILE COMMAND...: a command that fails leaves the earlier file as it was.
save() {
  "${@:2}" >"$work/output"
  mv "$work/output" "$results/$1"
}
bench() { save "$1.json" "$bin/redux-bench" --json "${@:2}"; }
bench_shapes() { save "$1.json" "$bin/redux-bench-shapes" --json "${@:2}"; }
bench_torch() { save "$1-torch.txt" python3 "$benchmarks/torch_peer.py" "${@:2}"; }
# tune NAME DATABASE FLAG...
tune() { save "$1.json" "$bin/redux-tune" --json --db "$work/$2" "${@:3}"; }

measure_flat() {
  bench sums --dtypes f32,f16,i8
  bench argmax --ops argmax --dtypes f32,f16
  bench offsets --dtypes f32,i8 --sizes 1e7,1e8,1e9 --offsets 0,1 --methods after-kernel
  local produced=(--dtypes f32 --sizes 1.6e7 --input produced)
  "$bin/redux-tune" --db "$work/produced.db" "${produced[@]}" >&2
  REDUX_DB=$work/produced.db bench produced "${produced[@]}" --methods after-kernel
}

measure_operators() {
  bench operators --ops every --methods after-kernel,graph --samples 7
  bench_torch operators "$results/operators.json"
  bench bitwise --ops bit_and,bit_or,bit_xor --dtypes i32 --methods after-kernel --samples 7
  bench cublas --ops asum,norm,dot --peer cublas --methods after-kernel --samples 7
}

measure_modes() {
  save modes.md python3 "$benchmarks/modes.py"
  REDUX_MODE=invariant bench invariant --dtypes f32,f16
}

measure_exact() {
  bench exact --exact --dtypes f32,f64 --methods cold
  bench exact-wide --exact --wide --dtypes f32,f64 --methods cold
  local large=(--ops 'sum,dot' --dtypes 'f32,f64' --sizes '1e8,1e9' --methods 'stream,graph')
  bench exact-large --exact "${large[@]}"
  bench ordinary-large "${large[@]}"
}

# bench_against_cub SUFFIX LAYOUTS
bench_against_cub() {
  local method=(--methods after-kernel --samples 5)
  bench_shapes "shapes$1" --layouts "$2" "${method[@]}"
  bench_shapes "few-segments$1" --layouts segments --size 24576 --lengths 768,8192 "${method[@]}"
}

measure_shapes() {
  bench_against_cub '' every
  bench_shapes shapes-graph --layouts rows,columns --methods graph --samples 5
  bench_torch shapes "$results/shapes-graph.json"
}

# Tunes the cases of the part `shapes` that CUB won.
measure_losses() {
  local losses
  losses=$(python3 "$benchmarks/suite/losses.py" "$results")
  [[ -n $losses ]] || return 0
  printf 'op,dtype,shape\n%s\n' "$losses" >"$work/losses.csv"
  tune losses losses.db --workload "$work/losses.csv"
  REDUX_DB=$work/losses.db bench_against_cub -tuned rows,segments
}

measure_small() {
  local shape height width
  for shape in 32x768 128x4096 8x50257; do
    height=${shape%x*} width=${shape#*x}
    local flags=(--size $((height * width)) --methods graph)
    bench_shapes "small-rows-$shape" --layouts rows --lengths "$width" "${flags[@]}"
    bench_shapes "small-columns-$shape" --layouts columns --lengths "$height" "${flags[@]}"
  done
  bench_torch small "$results"/small-*.json
}

measure_views() { save views.md python3 "$benchmarks/views.py"; }

measure_maps() { save maps.md python3 "$benchmarks/maps.py"; }

measure_ragged() {
  save lists.md python3 "$benchmarks/lists.py"
  save row-segments.md python3 "$benchmarks/row_segments.py"
  save keys.md "$bin/redux-bench-keys"
}

measure_host() {
  save host.txt "$bin/redux-host-time"
  save host-results.md "$bin/redux-host-results"
}

measure_python() { save python.txt python3 "$benchmarks/python_calls.py"; }

measure_transforms() { save transforms.md python3 "$benchmarks/transforms.py"; }

measure_tuning() {
  REDUX_CACHE=$work/empty-cache tune default default.db --sizes 1e3..1e9
  "$bin/redux-tune" report --db "$work/default.db" -o "$results/report.html" >&2
  tune random-configs default.db --dtypes f32 --sizes 1e4,1e6,1e8 --random 300 --seed 1
  tune between-sizes default.db --dtypes f32 \
    --sizes 3e3,1.4e4,7e4,3.3e5,1.4e6,3.2e6,7e6,3.1e7,1.4e8,7e8
  tune borrowed borrowed.db --ops max,argmin --dtypes f32,bf16,u8 --sizes 1e3..1e9:x10
}

measure_untuned() {
  save untuned.md python3 "$benchmarks/untuned.py" "$bin" --save "$results/untuned.json"
}

measure_cold() {
  REDUX_CACHE=$work/no-kernels save growing-batch.md "$bin/redux-growing-batch"
  REDUX_CACHE=$work/no-maps save first-maps.md python3 "$benchmarks/maps.py" --first-calls
}

save gpus.json "$bin/redux-tune" devices --json
for part in "${parts[@]}"; do
  echo "measure.sh: $part" >&2
  "measure_$part"
done
