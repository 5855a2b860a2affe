"""Names that tell every hub and every trip apart."""

from collections import Counter

from platoonbench.readers.trips import Timetable
from platoonbench.world.network import Network


def hub_names(network: Network) -> list[str]:
    """Hubs that share a name are told apart by their ids: `suzhou-anhui` becomes Suzhou (Anhui)."""
    uses, names = Counter(network.names), []
    for hub, name in zip(network.hubs, network.names, strict=True):
        rest = hub.removeprefix(f"{name.lower()}-")
        names.append(name if uses[name] == 1 else f"{name} ({hub if rest == hub else rest.title()})")
    return names


def trip_names(timetable: Timetable) -> list[str]:
    uses = Counter(timetable.trucks)
    trips = zip(timetable.trucks, timetable.trips, strict=True)
    return [truck if uses[truck] == 1 else f"{truck} (trip {trip})" for truck, trip in trips]
