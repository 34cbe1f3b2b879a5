"""Plays tests/cases/hosts/scenarios.json, as tests/js/host/scenarios.test.js does."""

import asyncio
import itertools
import json

import pytest

from kalends import MemoryStore, PostgresStore
from scenario_world import World
from support import ROOT, event

TABLE = json.loads((ROOT / "tests/cases/hosts/scenarios.json").read_text(encoding="utf-8"))


def on_every_store(rows):
    def skips(kind, row):
        lacks = TABLE["lacks"].get(kind, {})
        return [pytest.mark.skip(reason=lacks[need]) for need in row.get("needs", []) if need in lacks]

    cases = [
        pytest.param(kind, row, id=f"{kind}: {row['id']}", marks=skips(kind, row))
        for kind in ("memory", "custom", "sqlite", "postgres")
        for row in rows
    ]
    return pytest.mark.parametrize(("kind", "row"), cases)


@pytest.fixture
def new_world(kind, row, request, tmp_path):
    numbers = itertools.count()
    stores = {
        "memory": lambda: None,
        "custom": MemoryStore,
        "sqlite": lambda: tmp_path / f"{next(numbers)}.db",
        "postgres": lambda: PostgresStore(request.getfixturevalue("server").new_url(), poll="1h"),
    }
    return lambda: World(stores[kind](), TABLE["start"], row.get("handlers", {}))


async def play(world, step):
    match step:
        case {"add": job}:
            await world.call("add", {"handler": "work", **job})
        case {"emit": id}:
            await world.call("emit", event(id, id.split("-")[0]))
        case {"fault": name}:
            world.faults.append(TABLE["faults"][name])
        case {"jump": duration}:
            world.clock.jump(duration)
        case {"do": action}:
            await getattr(world, action)()
        case {"advance": duration}:
            await world.advance(duration)
        case _:
            assert await world.outcomes() == step["last"]


def tidy(seen):
    ordered = {key: list(seen.get(key, [])) for key in ("runs", "answers")}
    return ordered | {key: sorted(seen.get(key, [])) for key in ("notices", "cancels")}


@on_every_store(TABLE["rows"])
def test_row(new_world, row):
    async def main():
        async with new_world() as world:
            await world.start()
            for index, step in enumerate(row["steps"]):
                await play(world, step)
                if "advance" in step:
                    assert tidy(world.seen) == tidy(step), f"step {index}"
                    world.seen = {key: [] for key in world.seen}
            assert world.faults == []

    asyncio.run(main())


@on_every_store(TABLE["sweeps"])
@pytest.mark.parametrize("fault", ["crash before", "crash after"])
def test_a_crash_at_each_commit(new_world, row, fault):
    retries = sum("throws" in script for script in row["handlers"].values())

    async def has_commit(number):
        async with new_world() as world:
            world.faults = [*[None] * number, TABLE["faults"][fault]]
            await world.start()
            for step in row["steps"]:
                await play(world, step)
                if world.process.is_dead:
                    await world.start()
                    await play(world, {"advance": "10m"} if "advance" in step else step)
            runs = world.seen["runs"]
            ids = sorted((label.split("/")[0] for label in runs), key=lambda id: id[0])
            assert list(dict.fromkeys(ids)) == row["runs"], number
            assert len(set(runs)) == len(runs) <= len(row["runs"]) + retries + 1, number
            assert await world.outcomes() == row["last"], number
            return not world.faults

    commits = next(number for number in itertools.count() if not asyncio.run(has_commit(number)))
    assert commits > 2 * len(row["runs"])
