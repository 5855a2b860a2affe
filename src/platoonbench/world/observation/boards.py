"""Boards: the trucks at or due at a hub, one by one. Each board is read once, however many trucks ask."""

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled, compiled_kernel
from platoonbench.world.days import KEEPS_ROUTE, NOBODY, Days, known_due
from platoonbench.world.network import NO_EDGE
from platoonbench.world.protocols import Boards, Messages

ROUTE_TOLD = 6  # how many of its next edges a truck tells the hub
MOST_DUE = 16  # `messages` from the road on one board, so that a crowded hub costs no more to read
NO_BOARD = -1


def read_messages(state: Days, acting: Ints) -> Messages:
    """A board for the usual edge of each acting truck."""
    return Messages(*_edge_boards(state, acting))


def read_boards(state: Days, acting: Ints, reach: int, notes: Floats) -> Boards:
    """A board for each hub that an acting truck can hear."""
    offsets, hubs, minutes, senders, heard = _hub_boards(state, acting, reach)
    due, budget, routes, entry_of = _entries(state, senders)
    destinations, free = _goals(state, senders)
    return Boards(
        offsets, hubs, minutes, due, budget, routes, destinations, free, notes[senders], entry_of[acting], heard
    )


@compiled
def _edge_boards(state: Days, acting: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    offsets, minutes = np.zeros(len(acting) + 1, np.int64), np.empty_like(acting)
    senders, keys = np.empty((2, len(state.trucks)), np.int64)
    trucks, legs, queues, boards = state.trucks, state.legs, state.queues, 0
    for index in acting:
        queues[trucks[index]["day"], legs[trucks[index]["leg"]]["usual"]]["seen_by"] = NOBODY
    for index in acting:
        day, edge = trucks[index]["day"], legs[trucks[index]["leg"]]["usual"]
        if queues[day, edge]["seen_by"] == NOBODY:
            queues[day, edge]["seen_by"], minutes[boards] = index, state.days[day]["now"]
            first = offsets[boards]
            offsets[boards + 1] = first + _list_soonest(state, day, edge, edge + 1, MOST_DUE, senders[first:], keys)
            boards += 1
    due, budget, routes, entry_of = _entries(state, senders[: offsets[boards]])
    return offsets[: boards + 1], minutes[:boards], due, budget, routes, entry_of[acting]


@compiled
def _hub_boards(state: Days, acting: Ints, reach: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    tails, heads, first_edges = state.choices.tails, state.choices.heads, state.choices.first_edges
    heard = np.full((len(acting), 1 + reach * np.diff(first_edges).max()), NO_BOARD)
    offsets = np.zeros(heard.size + 1, np.int64)
    hubs, minutes = np.empty((2, heard.size), np.int64)
    senders, keys = np.empty((2, len(state.trucks)), np.int64)
    board_of, boards = np.full((len(state.days), len(first_edges)), NO_BOARD), 0
    for row, index in enumerate(acting):
        day, home = state.trucks[index]["day"], tails[state.legs[state.trucks[index]["leg"]]["usual"]]
        for place in range(1 + reach * (first_edges[home + 1] - first_edges[home])):
            hub = heads[first_edges[home] + place - 1] if place else home
            if board_of[day, hub] == NO_BOARD:
                board_of[day, hub], hubs[boards], minutes[boards] = boards, hub, state.days[day]["now"]
                first, edge, end_edge = offsets[boards], first_edges[hub], first_edges[hub + 1]
                offsets[boards + 1] = first + _list_soonest(
                    state, day, edge, end_edge, len(keys), senders[first:], keys
                )
                boards += 1
            heard[row, place] = board_of[day, hub]
    return offsets[: boards + 1], hubs[:boards], minutes[:boards], senders[: offsets[boards]], heard


@compiled_kernel
def _list_soonest(state: Days, day: int, edge: int, end_edge: int, most_due: int, senders: Ints, keys: Ints) -> int:
    """List the trucks in these edges' queues by arrival and budget: all at the hub, and `most_due` others in sight."""
    now, count, present = state.days[day]["now"], 0, 0
    for queue in state.queues[day, edge:end_edge]:
        following = queue["first"]
        while following != NOBODY:
            sender, following = following, state.trucks[following]["after"]
            due = max(0, known_due(state, sender, now) - now)
            present += due == 0
            key = (due << 42) + (np.int64(state.trucks[sender]["budget"]) << 28) + sender
            if due > state.sight or (count == present + most_due and key > keys[count - 1]):
                continue
            count = min(count + 1, present + most_due)
            place = count - 1
            while place and keys[place - 1] > key:  # an insertion sort, which drops the last if the board is full
                senders[place], keys[place] = senders[place - 1], keys[place - 1]
                place -= 1
            senders[place], keys[place] = sender, key
    return count


@compiled
def _entries(state: Days, senders: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """What each sender tells its hub, and by truck where its entry is."""
    due, budget = np.empty_like(senders), np.empty_like(senders)
    routes, entry_of = np.full((len(senders), ROUTE_TOLD), NO_EDGE), np.empty(len(state.trucks), np.int64)
    for entry, sender in enumerate(senders):
        truck = state.trucks[sender]
        now = state.days[truck["day"]]["now"]
        entry_of[sender] = entry
        due[entry], budget[entry] = max(0, known_due(state, sender, now) - now), max(0, truck["budget"])
        for step in range(min(ROUTE_TOLD, truck["end"] - truck["leg"])):
            routes[entry, step] = state.legs[truck["leg"] + step]["usual"]
    return due, budget, routes, entry_of


@compiled
def _goals(state: Days, senders: Ints) -> tuple[Ints, Bools]:
    """Each sender's destination, and whether it may leave its route."""
    destinations, free = np.empty_like(senders), np.empty(len(senders), np.bool_)
    for entry, sender in enumerate(senders):
        truck = state.trucks[sender]
        destinations[entry] = state.choices.heads[state.legs[truck["end"] - 1]["usual"]]
        free[entry] = truck["goal"] != KEEPS_ROUTE
    return destinations, free
