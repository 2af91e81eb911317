#!/bin/sh
# Installs the project as users do, from a wheel, from Git and without torch, and uses each
# outside the checkout. The Git install takes the last commit, and the others the files as
# they are.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

# The editable install of `make` must show the five packages, and nothing else of the clone.
"$root/.venv/bin/python" -c '
from importlib.util import find_spec
assert find_spec("okey_train") and not any(map(find_spec, ("configs", "train", "eval", "app")))
tests = find_spec("tests")  # Pgx installs a package of this name
assert not tests or "site-packages" in (tests.origin or "")'

use() {
    "${PYTHON:-python3}" -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        -c "$root/constraints.txt" "$2"
    "$1/bin/python" "$root/tests/installed/use.py" "$1/work"
    rm -rf "$1"
}

"$root/.venv/bin/python" "$root/scripts/build_wheel.py" .
(export OKEY_CACHE_DIR="$scratch/cache" && use from-wheel okey-*.whl)
if [ -e cache ]; then
    echo "The wheel lacks the code of:" cache/*/*.o
    exit 1
fi
use from-git "git+file://$root"

"${PYTHON:-python3}" -m venv without-torch
without-torch/bin/pip install --quiet --disable-pip-version-check --no-compile \
    -r "$root/requirements-serve.txt"
without-torch/bin/pip install --quiet --disable-pip-version-check --no-deps okey-*.whl
without-torch/bin/python "$root/tests/installed/use.py" without-torch/work --without-torch
