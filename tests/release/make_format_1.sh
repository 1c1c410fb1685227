#!/usr/bin/env bash
# Makes the files in format-1/ on GPU 0, which must be an sm_90. They stand for what users of the
# first release have, so after that release they are never made again.
#   tests/release/make_format_1.sh BIN [FOLDER]    BIN has redux-tune and seal-table
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
bin=$(cd "${1:?name the folder that has redux-tune and seal-table}" && pwd)
folder=$(realpath -m "${2:-$here/format-1}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

tuner() { env -u REDUX_TABLES REDUX_DB=none.db "$bin/redux-tune" "$@"; }
narrow=(--effort quick --block-sizes 256 --unrolls 1)

# format_1.hpp lists these problems too. The first kernels keep state in the workspace.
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
END
tuner "${narrow[@]}" --db others.db --strategies single,rows,columns,segments \
  --workload others.csv "${own[@]}"

# These come without their large cubins, and one as a pin that has no time.
tuner export --db others.db -o others.json
sed -i -E '/"argmax".*"fast"/ s/"pinned":false(.*),"measured":\{[^}]*\}/"pinned":true\1/' others.json
tuner import others.json --db tuned.db
tuner export --db tuned.db -o winners.json

tuner import tuned.db others.db --db all.db
"$bin/seal-table" all.db app.redux

mkdir -p "$folder"
cp tuned.db app.redux winners.json "$folder"
wc -c "$folder"/{tuned.db,app.redux,winners.json}
