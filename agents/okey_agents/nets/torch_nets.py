"""Saving, loading and copying a torch module, whatever of ordinary torch it uses."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn

from okey_agents.nets.checkpoint import Checkpoint, Tensors
from okey_env.encoding import Encoding
from okey_env.game.game import Game
from okey_env.jit.structs import Array

# What `torch.compile` puts into the names of the weights.
_COMPILED = "_orig_mod"


def uncompiled(net: nn.Module) -> nn.Module:
    return getattr(net, _COMPILED, net)


def device_of(net: nn.Module) -> torch.device:
    return next((each.device for each in net.parameters()), torch.device("cpu"))


def as_numpy(tensor: Tensor) -> Array:
    """A copy. Numpy has no bfloat16, and a float32 holds one exactly."""
    dtype = torch.float32 if tensor.dtype == torch.bfloat16 else tensor.dtype
    return tensor.detach().to("cpu", dtype, copy=True).numpy()


def _plain(weights: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace(f"{_COMPILED}.", ""): each for name, each in weights.items()}


def weights_of(net: nn.Module) -> Tensors:
    return {name: as_numpy(tensor) for name, tensor in _plain(net.state_dict()).items()}


def require_weights(net: nn.Module, checkpoint: Checkpoint) -> None:
    shapes = {name: tensor.shape for name, tensor in _plain(net.state_dict()).items()}
    replace(checkpoint, weights=_plain(checkpoint.weights)).require_shapes(shapes)


def load_weights(net: nn.Module, checkpoint: Checkpoint) -> None:
    require_weights(net, checkpoint)
    weights, names = _plain(checkpoint.weights), net.state_dict()
    pairs = zip(names, _plain(names), strict=True)
    net.load_state_dict({name: torch.tensor(weights[plain]) for name, plain in pairs})


class _Detaching(torch.overrides.TorchFunctionMode):
    """Torch refuses to copy a tensor that was computed, such as one that weight norm keeps."""

    def __torch_function__(
        self, function: Callable[..., Any], _types: Any, args: Any = (), keywords: Any = None
    ) -> Any:
        if function is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return function(*args, **keywords or {})


def twin_of(net: nn.Module) -> nn.Module:
    """A copy for playing. It is not compiled, since its batches have every size."""
    copies: dict[int, Any] = {}
    with _Detaching():
        twin = copy.deepcopy(uncompiled(net), copies)
    # A method that was compiled by itself is a plain function, and would still run the original.
    for module in twin.modules():
        for name, value in vars(module).items():
            if inspect.isfunction(value) and inspect.ismethod(method := inspect.unwrap(value)):
                owner = copies.get(id(method.__self__), method.__self__)
                vars(module)[name] = MethodType(method.__func__, owner)
    return twin.eval()


def is_lazy(net: nn.Module) -> bool:
    return any(map(nn.parameter.is_lazy, (*net.parameters(), *net.buffers())))


@torch.no_grad()
def try_out(net: nn.Module, encoding: Encoding) -> None:
    """Score a first position. This also gives lazy layers their weights."""
    game, device = Game.deal(encoding.rules, seed=0), device_of(net)
    seen = encoding.observe(game.view(game.seat))
    observation, mask = (
        torch.from_numpy(row).repeat(2, 1).to(device)
        for row in (seen["observation"], seen["action_mask"] > 0)
    )
    scores = scores_in_play(net, observation, mask)
    if scores.shape != mask.shape:
        raise ValueError(f"it gave scores of shape {tuple(scores.shape)}, not {tuple(mask.shape)}")
    if scores[mask].isnan().any():
        raise ValueError("its scores are not numbers, so its training may have diverged")


def scores_in_play(net: nn.Module, observation: Tensor, mask: Tensor) -> Tensor:
    """Without dropout and the like. The net is left in the mode that it was in."""
    learning = [module for module in net.modules() if module.training]
    try:
        scores: Tensor = (net.eval() if learning else net)(observation, mask)
    finally:
        for module in learning:
            module.training = True
    return scores.float()
