#!/usr/bin/env bash
# Installs the last commit from a git URL in a new environment, with NVRTC from NVIDIA's wheel.
# Then it tunes and reduces there, over the scripted driver. Status 77 means that it cannot run here.
#   install_test.sh PYTHON
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
git -C "$root" rev-parse HEAD &>/dev/null || { echo "this test needs a git checkout" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$1" -m venv env
# Unoptimised by default, since that builds sooner. The rest lets a compiler cache know the files.
TMPDIR=$work CCACHE_BASEDIR=$work env/bin/pip install --quiet "git+file://$root" \
  --config-settings cmake.build-type="${CMAKE_BUILD_TYPE:-None}" --config-settings build-dir=build \
  --config-settings cmake.define.REDUX_WERROR="${REDUX_WERROR:-OFF}"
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
maps = Path("/proc/self/maps").read_text()
assert {"site-packages/nvidia" in line for line in maps.splitlines() if "libnvrtc" in line} == {True}
assert {"py.typed", "_native.pyi"} < {file.name for file in Path(redux.__file__).parent.iterdir()}
PYTHON
