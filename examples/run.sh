#!/bin/sh
# Runs each example briefly. The libraries go into an environment of their own, since they pin
# versions that the toolkit does not need. EXAMPLES_VENV names another place for it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
venv=${EXAMPLES_VENV:-$root/.venv-examples}

if [ ! -e "$venv/installed" ]; then
    "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -c "$root/constraints.txt" \
        -e "$root" -r "$root/examples/requirements.txt"
    touch "$venv/installed"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH="$venv/bin:$PATH" PYTHONPATH="$root/examples${PYTHONPATH:+:$PYTHONPATH}"

set -x
python -m own_net --steps 200
okey eval py:own_net:make easy --rules classic --hands 200 --workers 1
okey train "$root/examples/own_learner.toml" --out own --minutes 0.1
okey eval py:okey_train:load_run:own easy --rules classic --hands 200 --workers 1
python -m self_play_ppo --minutes 0.1 --hands 8
python -m openspiel_ismcts --simulations 10 --hands 4
python -m sb3_maskable_ppo --minutes 0.1 --hands 8
python -m torchrl_ppo --rounds 2
python -m tianshou_dqn --rounds 1
python -m rllib_self_play --rounds 2
