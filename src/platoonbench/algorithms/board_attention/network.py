"""The network. No weight belongs to a truck, a hub, a way or a speed."""

import torch
from torch import Tensor, nn

from platoonbench.algorithms.board_attention.meetings import MEETING_FEATURES
from platoonbench.algorithms.board_attention.settings import HEADS
from platoonbench.algorithms.board_attention.views import OPTION_FEATURES, View

MOST_SCORE = 20.0  # of attention, so that its exponential cannot overflow
TINY = 1e-30
# For one truck, nearly all the time goes on calling torch, and a plain number costs it more than a tensor.
ONE, FOUR, FLOOR = torch.tensor(1.0), torch.tensor(4.0), torch.tensor(TINY)


class BoardAttention(nn.Module):
    """In each layer an option attends over its meetings, and then hears how the others in its party lean."""

    def __init__(self, hidden: int, layers: int) -> None:
        super().__init__()
        self.option, self.meeting = nn.Linear(OPTION_FEATURES, hidden), nn.Linear(MEETING_FEATURES, hidden)
        self.looks = nn.ModuleList(Look(hidden) for _ in range(layers))
        self.talks = nn.ModuleList(Talk(hidden) for _ in range(layers))
        self.score = nn.Linear(hidden, 1)

    def forward(self, view: View, actions: int) -> Tensor:
        """The log-probability of each action for each observing truck: minus infinity where it is not legal."""
        truck, action, party = map(torch.from_numpy, view.links.T.copy())
        option_of, observers = torch.from_numpy(view.option_of), torch.from_numpy(view.observers)
        thought, meetings = self.option(torch.from_numpy(view.options)), self.meeting(torch.from_numpy(view.meetings))
        for look, talk in zip(self.looks, self.talks, strict=True):
            thought = thought + look(thought, meetings, option_of)
            leaning = _log_softmax(self.score(thought), truck, view.trucks)
            thought = thought + talk(thought, leaning, party, view.parties)

        # Waiting is one action, whichever way the truck waits for.
        chances = _log_softmax(self.score(thought), truck, view.trucks).exp() + FLOOR
        by_action = _sums(chances, action.add(truck, alpha=actions), view.trucks * actions)
        by_action = by_action.view(-1, actions).index_select(0, observers)
        return by_action.clamp(min=TINY).log().masked_fill(by_action.logical_not(), -torch.inf)


class Look(nn.Module):
    """Softmax attention with one more, empty, entry: so that it can tell few meetings from many."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.values, self.scores = nn.Linear(hidden, hidden), nn.Linear(hidden, HEADS)
        self.read = nn.Linear(2 * hidden, hidden)

    def forward(self, thought: Tensor, meetings: Tensor, option_of: Tensor) -> Tensor:
        keys = (meetings + thought.index_select(0, option_of)).relu()
        weights = self.scores(keys).clamp(max=MOST_SCORE).exp()
        shares = weights / (ONE + _sums(weights, option_of, thought.shape[0]).index_select(0, option_of))
        values = self.values(keys).relu().unflatten(1, (HEADS, -1)) * shares.unsqueeze(2)
        attended = _sums(values.flatten(1), option_of, thought.shape[0])
        return torch.relu(self.read(torch.cat((thought.relu(), attended), 1)))


class Talk(nn.Module):
    """No message passes: a truck hears the same boards as its company, so it can work out how they lean."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.say, self.hear = nn.Linear(hidden, hidden // HEADS), nn.Linear(hidden + hidden // HEADS + 3, hidden)

    def forward(self, thought: Tensor, leaning: Tensor, party: Tensor, parties: int) -> Tensor:
        said = torch.cat((self.say(thought), leaning.exp(), leaning.clamp(min=-8) / FOUR, torch.ones_like(leaning)), 1)
        others = _sums(said, party, parties).index_select(0, party) - said
        heard = others / (ONE + others.narrow(1, -1, 1)).sqrt()  # so that a crowd is only a little louder
        return torch.relu(self.hear(torch.cat((thought, heard), 1)))


def _sums(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, rows.shape[1]).index_add_(0, groups, rows)


def _log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """Of a column, within each group."""
    tops = scores.new_full((count, 1), -torch.inf).scatter_reduce_(0, groups.unsqueeze(1), scores.detach(), "amax")
    shifted = scores - tops.index_select(0, groups)
    return shifted - _sums(shifted.exp(), groups, count).log().index_select(0, groups)
