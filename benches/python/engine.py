"""The engine as the number of jobs grows, and beside APScheduler 3 with its memory store.

Every job is daily, at one second of the day in Berlin. The seconds are scattered so that no two jobs share
a compiled schedule, which is the engine's worst case. Each size is measured in a fresh process.
"""

import gc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta, timezone
from time import process_time
from typing import NamedTuple
from unittest.mock import patch
from zoneinfo import ZoneInfo

import psutil
from apscheduler.executors.base import BaseExecutor
from apscheduler.schedulers.base import BaseScheduler
from apscheduler.triggers.cron import CronTrigger

from kalends import Engine
from timing import seconds_per_call

SIZES = (10_000, 100_000, 1_000_000)
# APScheduler keeps its jobs in a sorted list, so a million would take it most of an hour.
LARGEST_FOR_PEER = 100_000
ROUNDS = 3
START = datetime(2027, 1, 3, 23, 59, 59, 500_000, tzinfo=timezone.utc)
# A day of ticks, in which every job falls due once.
TICKS = [START + timedelta(minutes=minute) for minute in range(1, 1441)]
ZONE = "Europe/Berlin"


class Costs(NamedTuple):
    add: float
    run: float
    idle: float = 0
    memory: float = 0


def times_of_day(size: int) -> list[tuple[str, int, int, int]]:
    seconds = (number * 7919 % 86_400 for number in range(size))
    return [(f"job-{number}", at % 60, at // 60 % 60, at // 3600) for number, at in enumerate(seconds)]


def kalends_costs(size: int) -> Costs:
    # One job first, so that loading the library's code and zones is not counted as the jobs' memory.
    warm, jobs, engine = Engine(), times_of_day(size), Engine()
    warm.add({"id": "warm", "schedule": {"cron": "0 0 * * *", "timezone": ZONE}}, START)
    warm.finish(*warm.tick(TICKS[-1]), TICKS[-1])
    gc.freeze()
    memory, started = psutil.Process().memory_info().rss, process_time()
    for name, second, minute, hour in jobs:
        schedule = {"cron": f"{second} {minute} {hour} * * *", "timezone": ZONE}
        engine.add({"id": name, "schedule": schedule}, START)
    add = (process_time() - started) / size
    idle = min(seconds_per_call(engine.tick, [START] * 100) for _ in range(5))

    runs, started = 0, process_time()
    for now in TICKS:
        for run in engine.tick(now):
            runs += engine.finish(run, now)
    elapsed = process_time() - started
    assert runs == size
    return Costs(add, elapsed / size, idle, (psutil.Process().memory_info().rss - memory) / size)


class CountingExecutor(BaseExecutor):
    runs = 0

    def submit_job(self, job: object, run_times: list[datetime]) -> None:
        self.runs += len(run_times)

    def _do_submit_job(self, job: object, run_times: list[datetime]) -> None:
        raise NotImplementedError


class DrivenScheduler(BaseScheduler):
    def shutdown(self, wait: bool = True) -> None:
        super().shutdown(wait)

    def wakeup(self) -> None:
        """The benchmark decides when to look for due jobs."""


class Clock(datetime):
    present = START

    @classmethod
    def now(cls, tz: object = None) -> datetime:
        return cls.present


def handler() -> None:
    """Neither library calls it here."""


def apscheduler_costs(size: int) -> Costs:
    jobs, executor = times_of_day(size), CountingExecutor()
    scheduler = DrivenScheduler(executors={"default": executor}, timezone=timezone.utc)
    zone = ZoneInfo(ZONE)
    gc.freeze()
    with patch("apscheduler.schedulers.base.datetime", Clock):
        scheduler.start()
        started = process_time()
        for name, second, minute, hour in jobs:
            trigger = CronTrigger(second=second, minute=minute, hour=hour, timezone=zone)
            scheduler.add_job(handler, trigger, id=name)
        add, started = (process_time() - started) / size, process_time()
        for Clock.present in TICKS:
            scheduler._process_jobs()
        elapsed = process_time() - started
    assert executor.runs == size
    return Costs(add, elapsed / size)


def best(measure: Callable[[int], Costs], size: int) -> Costs:
    rounds = []
    for _ in range(ROUNDS):
        with ProcessPoolExecutor(1) as process:
            rounds.append(process.submit(measure, size).result())
    return Costs(*map(min, zip(*rounds, strict=True)))


def main() -> None:
    smaller = None
    for size in SIZES:
        ours = best(kalends_costs, size)
        growth = f", {ours.run / smaller.run:.2f}x that at a tenth of the jobs" if smaller else ""
        print(f"engine with {size:,} jobs: {ours.memory:.0f} bytes a job")
        print(f"  idle tick        {ours.idle * 1e6:6.2f} µs")
        print(f"  add              {ours.add * 1e6:6.2f} µs")
        print(f"  tick and finish  {ours.run * 1e6:6.2f} µs a run{growth}", flush=True)
        if size <= LARGEST_FOR_PEER:
            peer = best(apscheduler_costs, size)
            print(f"  APScheduler 3    {peer.add / ours.add:.1f}x to add, {peer.run / ours.run:.1f}x a run")
        smaller = ours


if __name__ == "__main__":
    main()
