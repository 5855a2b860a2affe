import pytest

from platoonbench import Environment, EnvSettings, read_trips

FILES = {"hubs": "hubs.csv", "nodes": "nodes.txt", "demand": "od.csv", "delays": "delays.csv"}


@pytest.fixture
def load(tmp_path):
    """An environment from the texts of its files. `beside` holds files that no key names."""

    def environment(name="roads.csv", beside=None, **given):
        for file, text in (beside or {}).items():
            (tmp_path / file).write_text(text, encoding="utf-8")
        for key, file in (FILES | {"roads": name}).items():
            if isinstance(content := given.get(key), str | bytes):
                (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
                given[key] = str(tmp_path / file)
        return Environment(EnvSettings(network="custom" if "roads" in given else "yrd", **given))

    return environment


@pytest.fixture(scope="session")
def yrd():
    return Environment().network


@pytest.fixture
def read(tmp_path, yrd):
    def days(text, network=yrd, delays=None):
        (tmp_path / "trips.csv").write_text(text, encoding="utf-8")
        if delays:
            (tmp_path / "delays.csv").write_text(delays, encoding="utf-8")
        return read_trips(tmp_path / "trips.csv", network, delays and tmp_path / "delays.csv")

    return days
