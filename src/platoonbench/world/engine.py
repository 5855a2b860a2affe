"""The simulator's compiled core: it moves trucks through a calendar of events, so idle minutes cost nothing."""

from platoonbench.arrays import Ints, compiled_kernel
from platoonbench.world.choices import DEPART, NOT_OFFERED, TRAVEL, WAIT, budget_needed, move_of
from platoonbench.world.days import KEEPS_ROUTE, NOBODY, Days, add_leg, book, known_due
from platoonbench.world.network import NO_EDGE

ALL_LEGAL = -1
ROW_FIELDS = TRUCK, MINUTE, LEG, STAGE, QUEUE, WAITED = range(6)


@compiled_kernel
def way_of(state: Days, index: int, way: int) -> tuple[int, int]:
    """The edge by which this way leaves the truck's hub, or NO_EDGE, and its detour."""
    truck, choices = state.trucks[index], state.choices
    usual = state.legs[truck["leg"]]["usual"]
    if way == 0:
        return usual, 0
    if truck["goal"] == KEEPS_ROUTE:
        return NO_EDGE, 0
    hub = choices.tails[usual]
    return choices.ways[truck["goal"], hub, way], choices.detours[truck["goal"], hub, way]


@compiled_kernel
def action_count(state: Days) -> int:
    count: int = TRAVEL + state.choices.ways.shape[2] * state.choices.minutes.shape[1]
    return count


@compiled_kernel
def is_legal(state: Days, index: int, action: int) -> bool:
    truck = state.trucks[index]
    on_road = state.days[truck["day"]]["now"] < truck["due"]
    if on_road or action == TRAVEL:
        return bool(on_road and action == TRAVEL)
    if action == WAIT:
        return bool(truck["budget"] > 0 or not state.hard_budget)
    if action == DEPART:
        return True
    if not TRAVEL < action < action_count(state):
        return False
    way, speed = move_of(action, state.choices.minutes.shape[1])
    edge, detour = way_of(state, index, way)
    if edge == NO_EDGE or state.choices.minutes[edge, speed] == NOT_OFFERED:
        return False
    return bool(budget_needed(state.choices.minutes, edge, detour, speed) <= truck["budget"])


@compiled_kernel
def _has_choice(state: Days, index: int) -> bool:
    for action in range(action_count(state)):  # noqa: SIM110, as numba compiles no generators
        if action != DEPART and is_legal(state, index, action):
            return True
    return False


@compiled_kernel
def _choose(state: Days, acting: Ints, actions: Ints, wishes: bool) -> int:
    """With `wishes`, the actions only say whether to depart, and a truck that may not wait does so anyway."""
    for row, index in enumerate(acting):
        legal = is_legal(state, index, actions[row])
        if not (legal or wishes):
            return row
        state.trucks[index]["action"] = actions[row] if legal else DEPART
    return ALL_LEGAL


@compiled_kernel
def advance(
    state: Days, actions: Ints, wishes: bool, every_minute: bool, rows: Ints, entered: Ints
) -> tuple[int, int, int]:
    """Carry out the actions of the trucks in `rows`, and move each day on to its next minute with a truck to act.

    With no actions, only days that have not begun move on. A truck acts if it has a choice or, with `every_minute`,
    if it is under way. Fills `rows` with those trucks' ROW_FIELDS, and `entered` with each departure's truck and leg.
    Returns how many there are of each, and the first row with an illegal action, in which case nothing has moved.
    """
    illegal, only_new = _choose(state, rows[TRUCK, : len(actions)], actions, wishes), len(actions) == 0
    if illegal != ALL_LEGAL:
        return 0, 0, illegal
    horizon, count, departures = state.calendar.shape[1], 0, 0
    for number in range(len(state.days)):
        day, before = state.days[number], count
        stays = only_new and day["now"] >= 0
        while count == before and day["now"] < horizon:
            if not stays:
                if day["at_hubs"]:
                    departures = _close_minute(state, number, entered, departures)
                is_over = day["driving"] == 0 and not (every_minute and day["now"] + 1 < day["last"])
                day["now"] = horizon if is_over else day["now"] + 1
                if day["now"] == horizon:
                    break
                _open_minute(state, number)
            if day["at_hubs"] or every_minute:
                count = _list_acting(state, number, every_minute, rows, count)
    return count, departures, ALL_LEGAL


@compiled_kernel
def _open_minute(state: Days, number: int) -> None:
    """Bring trucks into sight of their hub, and into it."""
    day, trucks = state.days[number], state.trucks
    index = state.calendar[number, day["now"]]
    while index != NOBODY:
        truck = trucks[index]
        following, leg = truck["link"], state.legs[truck["leg"]]
        if not truck["queued"]:
            _join_queue(state, index)
        if truck["due"] == day["now"]:
            leg["arrive"] = day["now"]
            state.at_hubs[day["first"] + day["at_hubs"]] = index
            day["at_hubs"] += 1
        else:
            book(state, index, truck["due"])
        index = following


@compiled_kernel
def _list_acting(state: Days, number: int, every_minute: bool, rows: Ints, count: int) -> int:
    day = state.days[number]
    now = day["now"]
    for place in range(day["first"], day["end"] if every_minute else day["first"] + day["at_hubs"]):
        index = place if every_minute else state.at_hubs[place]
        truck = state.trucks[index]
        truck["action"] = DEPART  # unless it is asked
        if every_minute:
            acts = truck["start"] <= now and (truck["leg"] < truck["end"] or now < truck["due"])
        else:
            acts = _has_choice(state, index)
        if acts:
            leg = truck["leg"] - (now < truck["due"])
            rows[TRUCK, count], rows[MINUTE, count], rows[LEG, count] = index, now, leg
            rows[STAGE, count], rows[WAITED, count] = leg - truck["first"], now - known_due(state, index, now)
            rows[QUEUE, count] = number * state.queues.shape[1] + state.legs[leg]["usual"]
            count += 1
    return count


@compiled_kernel
def _close_minute(state: Days, number: int, entered: Ints, departures: int) -> int:
    """Carry out the choices of all trucks at hubs. Those that enter one edge at one speed are a platoon."""
    day, first = state.days[number], departures
    present = state.at_hubs[day["first"] : day["first"] + day["at_hubs"]]
    day["at_hubs"] = 0
    for index in present:
        truck = state.trucks[index]
        if truck["action"] == WAIT:
            truck["budget"] -= 1
            present[day["at_hubs"]] = index
            day["at_hubs"] += 1
        else:
            entered[0, departures], entered[1, departures] = index, truck["leg"]
            departures += 1
            _depart(state, index, day["now"])
    speeds = state.leaving.shape[1]
    for entry in range(first, departures):
        leg = state.legs[entered[1, entry]]
        leg["platoon"] = state.leaving[leg["edge"], move_of(leg["action"], speeds)[1]]
    for entry in range(first, departures):
        leg = state.legs[entered[1, entry]]
        state.leaving[leg["edge"], move_of(leg["action"], speeds)[1]] = 0
    return departures


@compiled_kernel
def _depart(state: Days, index: int, now: int) -> None:
    truck = state.trucks[index]
    day, leg = state.days[truck["day"]], state.legs[truck["leg"]]
    way, speed = move_of(truck["action"], state.leaving.shape[1])
    _leave_queue(state, index)
    if truck["action"] != DEPART:
        edge, detour = way_of(state, index, way)
        truck["budget"] -= budget_needed(state.choices.minutes, edge, detour, speed)
        leg["action"], leg["edge"], leg["detour"] = truck["action"], edge, detour
        leg["usual_minutes"], leg["minutes"] = state.choices.minutes[edge, 0], state.choices.minutes[edge, speed]
        if way:
            _reroute(state, index)
    state.leaving[leg["edge"], speed] += 1

    hour = now // 60
    delay = state.delays[truck["day"], hour, leg["edge"]] if hour < state.delays.shape[1] else 0
    truck["planned"] = now + leg["minutes"]
    truck["due"] = truck["planned"] + delay
    leg["depart"], leg["reach"] = now, truck["due"]
    day["last"] = max(day["last"], truck["due"])
    truck["leg"] += 1
    if truck["leg"] == truck["end"]:
        day["driving"] -= 1
    else:
        book(state, index, truck["due"] if truck["silent"] else max(now + 1, truck["planned"] - state.sight))


@compiled_kernel
def _reroute(state: Days, index: int) -> None:
    """After the leg that the truck is entering comes the usual route from that leg's end."""
    truck, choices = state.trucks[index], state.choices
    hub, truck["end"] = choices.heads[state.legs[truck["leg"]]["edge"]], truck["leg"] + 1
    while hub != truck["goal"]:
        edge = choices.ways[truck["goal"], hub, 0]
        add_leg(state, index, edge, choices.minutes[edge, 0])
        hub = choices.heads[edge]


@compiled_kernel
def _join_queue(state: Days, index: int) -> None:
    """At its end, so that a queue is nearly in order of arrival."""
    truck = state.trucks[index]
    queue = state.queues[truck["day"], state.legs[truck["leg"]]["usual"]]
    truck["queued"], truck["before"], truck["after"] = True, queue["last"], NOBODY
    if queue["last"] == NOBODY:
        queue["first"] = index
    else:
        state.trucks[queue["last"]]["after"] = index
    queue["last"] = index


@compiled_kernel
def _leave_queue(state: Days, index: int) -> None:
    truck = state.trucks[index]
    queue = state.queues[truck["day"], state.legs[truck["leg"]]["usual"]]
    truck["queued"] = False
    if truck["before"] == NOBODY:
        queue["first"] = truck["after"]
    else:
        state.trucks[truck["before"]]["after"] = truck["after"]
    if truck["after"] == NOBODY:
        queue["last"] = truck["before"]
    else:
        state.trucks[truck["after"]]["before"] = truck["before"]
