"""The network. No weight belongs to a truck, a hub, a way or a speed."""

import torch
from torch import Tensor, nn

from platoonbench.algorithms.board_attention.meetings import MEETING_FEATURES
from platoonbench.algorithms.board_attention.views import OPTION_FEATURES, View

HEADS = 4
MOST_SCORE = 20.0  # of attention, so that its exponential cannot overflow
TINY = 1e-30


class BoardAttention(nn.Module):
    """Each option attends over its meetings. Then, `talks` times, it hears how its party's trucks lean."""

    def __init__(self, hidden: int, talks: int) -> None:
        super().__init__()
        self.talks = talks
        self.option, self.meeting = nn.Linear(OPTION_FEATURES, hidden), nn.Linear(MEETING_FEATURES, hidden)
        self.values, self.scores = nn.Linear(hidden, hidden), nn.Linear(hidden, HEADS)
        self.read = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(inplace=True))
        self.say, self.hear = nn.Linear(hidden, hidden // HEADS), nn.Linear(hidden + hidden // HEADS + 3, hidden)
        self.score = nn.Linear(hidden, 1)

    def forward(self, view: View, actions: int) -> Tensor:
        """The log-probability of each action for each observing truck: minus infinity where it is not legal."""
        truck, action, party = torch.from_numpy(view.links.T.copy())
        option = self.option(torch.from_numpy(view.options))
        thought = self.read(torch.cat((option.relu(), self._attended(view, option)), 1))
        for _ in range(self.talks):
            leaning = _log_softmax(self.score(thought), truck, view.trucks)
            said = torch.cat((self.say(thought), leaning.exp(), leaning.clamp(min=-8) / 4, torch.ones_like(leaning)), 1)
            others = _sums(said, party, view.parties)[party] - said
            heard = others / (1 + others[:, -1:]).sqrt()  # so that a crowd is no more than a little louder
            thought = thought + self.hear(torch.cat((thought, heard), 1)).relu()

        chances = _log_softmax(self.score(thought), truck, view.trucks).exp() + TINY
        by_action = _sums(chances, truck * actions + action, view.trucks * actions).view(-1, actions)
        by_action = by_action[torch.from_numpy(view.observers)]
        return by_action.clamp(min=TINY).log().masked_fill(by_action == 0, -torch.inf)

    def _attended(self, view: View, option: Tensor) -> Tensor:
        """Softmax attention with one more, empty, entry: so that it can tell few meetings from many."""
        option_of = torch.from_numpy(view.option_of)
        keys = (self.meeting(torch.from_numpy(view.meetings)) + option.index_select(0, option_of)).relu()
        weights = self.scores(keys).clamp(max=MOST_SCORE).exp()
        shares = weights / (1 + _sums(weights, option_of, len(option)).index_select(0, option_of))
        values = self.values(keys).relu().unflatten(1, (HEADS, -1)) * shares[:, :, None]
        return _sums(values.flatten(1), option_of, len(option))


def _sums(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, rows.shape[1]).index_add_(0, groups, rows)


def _log_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """Of a column, within each group."""
    tops = scores.new_full((count, 1), -torch.inf).scatter_reduce_(0, groups[:, None], scores.detach(), "amax")
    shifted = scores - tops[groups]
    return shifted - _sums(shifted.exp(), groups, count).log().index_select(0, groups)
