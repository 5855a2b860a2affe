"""torch modules and optimisers as named arrays, for a learner's weights and checkpoints."""

import torch

from platoonbench.learning.learner import State, part_of, prefixed

Part = torch.nn.Module | torch.optim.Optimizer


def arrays_of(**parts: Part) -> State:
    """A copy of each part's tensors, as `arrays_of(actor=actor, adam=adam)`. Learning rates are not among them."""
    state: State = {}
    for name, part in parts.items():
        if isinstance(part, torch.optim.Optimizer):
            for number, moments in part.state_dict()["state"].items():
                state |= prefixed(f"{name}.{number}", _arrays(moments))
        else:
            state |= prefixed(name, _arrays(part.state_dict()))
    return state


def load_arrays(state: State, **parts: Part) -> None:
    """Put back what `arrays_of` gave for parts of the same names."""
    for name, part in parts.items():
        arrays = part_of(name, state)
        if isinstance(part, torch.optim.Optimizer):
            numbers = sorted({int(key.partition(".")[0]) for key in arrays})
            moments = {number: _tensors(part_of(str(number), arrays)) for number in numbers}
            part.load_state_dict(part.state_dict() | {"state": moments})
        else:
            part.load_state_dict(_tensors(arrays))


def _arrays(tensors: dict[str, torch.Tensor]) -> State:
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


def _tensors(arrays: State) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
