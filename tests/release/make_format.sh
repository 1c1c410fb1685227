#!/usr/bin/env bash
# Makes a release's database, table and JSON on GPU 0, which must be an sm_90. They stand for what
# its users have, so after that release they are never made again.
#   tests/release/make_format.sh BIN tests/release/format-2    BIN has redux-tune and seal-table
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
bin=$(cd "${1:?name the folder that has redux-tune and seal-table}" && pwd)
folder=$(realpath -m "${2:?name the folder to write}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

tuner() { env -u REDUX_TABLES REDUX_DB=none.db "$bin/redux-tune" "$@"; }
narrow=(--effort quick --block-sizes 256 --unrolls 1)

# The first kernels keep state in the workspace.
tuner "${narrow[@]}" --db tuned.db --strategies mailbox --ops sum --dtypes f32 --sizes 1e5
tuner ladder --db tuned.db --sizes 1e5

own=(--op-file "$here/../../examples/operators/plain_sum.cu")
own_name=$(tuner --dry-run --sizes 1 "${own[@]}" | grep -o 'user_[0-9a-f]*')
cat >others.csv <<END
op,dtype,size,mode,input_state,shape,axis,segments
argmax,f32,1e5,,produced
sum,f32,1e5,exact
$own_name,f32,1e5
sum,f32,,,,100x1000,1
sum,f32,,,,1000x100,0
sum,f32,,,,,,100:1e5
sum,f32,,,,10x100x100,0 2
sum,f32,1e5,invariant
END
tuner "${narrow[@]}" --db others.db --strategies single,rows,columns,segment_groups,view_rows,tree \
  --workload others.csv "${own[@]}"

tuner "${narrow[@]}" --db others.db --strategies single --sizes 1e5 --map 'sum f32 of a * b; a: f32; b: f32'
tuner --survey --effort quick --ops sum --dtypes f32 --layouts rows --db survey.db

# These come without their large cubins, and one as a pin that has no time.
tuner export --db others.db -o others.json
sed -i -E '/"argmax".*"fast"/ s/"pinned":false(.*),"measured":\{[^}]*\}/"pinned":true\1/' others.json
tuner export --db survey.db -o survey.json
tuner import others.json survey.json --db tuned.db
tuner export --db tuned.db -o winners.json

tuner import tuned.db others.db --db all.db
"$bin/seal-table" all.db app.redux

mkdir -p "$folder"
cp tuned.db app.redux winners.json "$folder"
wc -c "$folder"/{tuned.db,app.redux,winners.json}
