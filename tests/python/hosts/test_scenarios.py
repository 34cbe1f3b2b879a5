"""Plays the tables of tests/cases/hosts, as tests/js/host/scenarios.test.js does."""

import asyncio
import itertools
import json

import pytest

from kalends import KalendsError, MemoryStore, PostgresStore, Scheduler
from scenario_answers import label, worded
from scenario_world import World
from support import ROOT, code_of, event

TABLE, OPERATING = (
    json.loads((ROOT / f"tests/cases/hosts/{name}.json").read_text(encoding="utf-8"))
    for name in ("scenarios", "operating")
)


def on_every_store(rows):
    def skips(kind, row):
        lacks = TABLE["lacks"].get(kind, {})
        return [pytest.mark.skip(reason=lacks[need]) for need in row.get("needs", []) if need in lacks]

    cases = [
        pytest.param(kind, row, id=f"{kind}: {row['id']}", marks=skips(kind, row))
        for kind in ("memory", "custom", "sqlite", "postgres")
        for row in rows
        if kind in row.get("only", [kind])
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
    return lambda: World(stores[kind](), TABLE["start"], row)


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
        case {"do": "start", "options": options}:
            world.options |= options
            world.process.is_dead = True
            await world.start()
        case {"do": action}:
            await getattr(world, action)()
        case {"advance": duration}:
            await world.advance(duration)
        case {"call": name}:
            await check_call(
                world.ask(name, step.get("with", []), step.get("options", {}), step.get("by")), step
            )
        case {"history": expected}:
            assert worded(await world.history(step.get("where", {}), step.get("by")), expected) == expected
        case {"handed": expected}:
            assert worded(world.handed, expected) == expected
        case {"refuses": options}:
            assert code_of(lambda: Scheduler(world.store, **options)) == step["fails"]
        case _:
            assert await world.outcomes() == step["last"]


async def check_call(asking, step):
    if "fails" in step:
        with pytest.raises(KalendsError) as raised:
            await asking
        assert raised.value.code == step["fails"], step
        assert "path" not in step or raised.value.path == step["path"]
    else:
        answer = await asking
        assert "gives" not in step or worded(answer, step["gives"]) == step["gives"], step


def tidy(seen):
    ordered = {key: list(seen.get(key, [])) for key in ("runs", "answers", "heard")}
    return ordered | {key: sorted(seen.get(key, [])) for key in ("notices", "cancels")}


@on_every_store(TABLE["rows"] + OPERATING["rows"])
def test_row(new_world, row):
    async def main():
        async with new_world() as world:
            await world.start()
            for job in row.get("jobs", []):
                await world.ask("add", [{"handler": "work", **job}], {})
            for index, step in enumerate(row["steps"]):
                await play(world, step)
                if "advance" in step:
                    assert tidy(world.seen) == tidy(step), f"step {index}"
                    world.seen = {key: [] for key in world.seen}
            assert world.faults == []

    asyncio.run(main())


async def check_history(world, runs):
    """Each attempt has one record, which has ended. So may one that a crash kept from its handler."""
    if isinstance(world.store, MemoryStore):
        return
    records = await world.history({}, None)
    labels = [label(record) for record in records]
    assert len(set(labels)) == len(labels)
    assert set(runs) == {
        label(record) for record in records if label(record) in runs or record.outcome != "interrupted"
    }
    assert sorted(
        label(record).split("/")[0] for record in records if record.outcome == "succeeded"
    ) == sorted({run.split("/")[0] for run in runs})
    assert "running" not in {record.outcome for record in records}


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
            await check_history(world, runs)
            return not world.faults

    commits = next(number for number in itertools.count() if not asyncio.run(has_commit(number)))
    assert commits > 2 * len(row["runs"])
