"""The scripts are seldom run, so a rename elsewhere could break them unnoticed."""

import importlib
import json
from pathlib import Path

import numpy as np
import pytest
import torch

import fit_luck
from okey_eval.luck import meter
from okey_eval.luck.draws import FEATURES

SCRIPTS = Path(fit_luck.__file__).parent


@pytest.mark.parametrize("script", ["measure", *sorted(f.stem for f in SCRIPTS.glob("fit_*.py"))])
def test_a_script_finds_all_that_it_imports(script):
    importlib.import_module(script)


def test_fit_luck_exports_weights_of_the_shapes_that_are_shipped():
    exported = fit_luck.Net(torch.rand(8, FEATURES)).export(points=2.0)
    shipped = json.loads(Path(meter.__file__).with_name("weights-classic.json").read_bytes())
    assert _shapes(exported) == _shapes(shipped["weights"])


def _shapes(weights):
    return {name: np.shape(values) for name, values in weights.items()}
