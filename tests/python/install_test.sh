#!/usr/bin/env bash
# Installs redux in a new environment, with NVRTC from NVIDIA's wheel: the last commit from a git URL,
# or else the manylinux wheel of scripts/wheel.
# Then it tunes and reduces there, over the scripted driver. Status 77 means that it cannot run here.
#   install_test.sh PYTHON git|wheel
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
git -C "$root" rev-parse HEAD &>/dev/null || { echo "this test needs a git checkout" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$1" -m venv env
# Unoptimised by default, since that builds sooner. The rest lets a compiler cache know the files.
export SKBUILD_CMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE:-None} SKBUILD_BUILD_DIR=build
export SKBUILD_CMAKE_DEFINE=REDUX_WERROR=${REDUX_WERROR:-OFF} TMPDIR=$work CCACHE_BASEDIR=$work
if [[ $2 == git ]]; then
  env/bin/pip install --quiet "git+file://$root"
else
  git clone --quiet "$root" checkout
  PYTHON=$1 checkout/scripts/wheel wheels
  rm -rf checkout
  env/bin/pip install --quiet wheels/*-manylinux_*.whl
  # It brings its own SQLite.
  find env -type f \( -name '_native*.so' -o -path '*/redux/bin/*' \) -exec ldd {} + | grep sqlite >libraries
  [[ $(grep -c 'redux_cuda\.libs' libraries) == 2 ]]
fi
env/bin/pip install --quiet "redux-cuda[cu13]"  # adds only the extra

export REDUX_CACHE=$work/cache
env/bin/redux-tune --sizes 1000 --dtypes f32 --effort quick --block-sizes 128 --db tuned.db
env/bin/python - <<'PYTHON'
from array import array
from pathlib import Path

import redux

x = redux.Array._from_bytes(array("f", range(1000)).tobytes(), "float32", (1000,), 0)
redux.load("tuned.db")
assert redux.explain(x).match == "same_shape"
assert array("f", redux.max(x).tobytes())[0] == 999
assert redux.explain(x, "norm", ord=3).problem.startswith("norm of order 3")
maps = Path("/proc/self/maps").read_text()
assert {"site-packages/nvidia" in line for line in maps.splitlines() if "libnvrtc" in line} == {True}
assert {"py.typed", "_native.pyi"} < {file.name for file in Path(redux.__file__).parent.iterdir()}
PYTHON
