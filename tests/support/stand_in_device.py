"""A device for machines without a GPU. Like one, it refuses `numpy()` and mixed devices."""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

# Its tensors bear this label, and hold real numbers all the same.
DEVICE = "meta"
_aten = torch.ops.aten
_MAY_MIX = (_aten.copy_.default, _aten._to_copy.default)


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        made = cls._make_wrapper_subclass(
            cls,
            inner.shape,
            inner.stride(),
            inner.storage_offset(),
            None,
            inner.dtype,
            device=DEVICE,
        )
        made.inner = inner
        return made

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), keywords=None):
        return _run(function, args, keywords or {})

    def numpy(self, **_):
        raise TypeError("a tensor on the device cannot become an array; use .cpu() first")

    def tolist(self):
        return self.inner.tolist()

    def __deepcopy__(self, memo):
        twin = Remote(self.inner.clone())
        return torch.nn.Parameter(twin, self.requires_grad) if hasattr(self, "_is_param") else twin


def _run(function, args, keywords):
    tensors = [each for each in tree_leaves((args, keywords)) if isinstance(each, torch.Tensor)]
    remote = [each for each in tensors if isinstance(each, Remote)]
    # A GPU takes single numbers from the host too.
    if remote and function not in _MAY_MIX:
        assert all(isinstance(each, Remote) or not each.ndim for each in tensors), function
    wanted = keywords.get("device")
    stays = wanted.type == DEVICE if wanted else bool(remote)
    keywords = keywords | {"device": torch.device("cpu")} if wanted else keywords
    given = {id(each.inner if isinstance(each, Remote) else each): each for each in tensors}
    inner = tree_map(lambda x: x.inner if isinstance(x, Remote) else x, (args, keywords))

    def wrapped(result):
        if not isinstance(result, torch.Tensor):
            return result
        if function._schema.is_mutable and id(result) in given:
            return given[id(result)]
        return Remote(result) if stays else result

    return tree_map(wrapped, function(*inner[0], **inner[1]))


class _Operators(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), keywords=None):
        return _run(function, args, keywords or {})


class _FromPython(TorchFunctionMode):
    """These make their tensors out of the operators' sight."""

    def __torch_function__(self, function, types, args=(), keywords=None):
        keywords = dict(keywords or {})
        if function in (torch.tensor, torch.as_tensor) and (device := keywords.pop("device", None)):
            return function(*args, **keywords).to(device)
        return function(*args, **keywords)


@contextmanager
def stand_in_device():
    with _FromPython(), _Operators():
        yield DEVICE
