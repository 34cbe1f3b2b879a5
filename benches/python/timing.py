"""Times several ways of doing one job in turns, and prints each as a ratio to Kalends."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import repeat
from operator import add
from time import perf_counter
from typing import TypeVar, cast

Input = TypeVar("Input")

# Many short rounds, so that some of them run undisturbed on a busy machine.
ROUNDS = 25
ROUND_SECONDS = 0.002


def seconds_per_call(work: Callable[[Input], object], inputs: Sequence[Input]) -> float:
    calls, started = 0, perf_counter()
    while (elapsed := perf_counter() - started) < ROUND_SECONDS:
        for each in inputs:
            work(each)
        calls += len(inputs)
    return elapsed / calls


def wall_times(answer: object) -> object:
    """The two peers written in Rust give naive datetimes."""
    if isinstance(answer, list):
        return [wall_times(each) for each in answer]
    return answer.replace(tzinfo=None) if isinstance(answer, datetime) else answer


def floor_of(answer: list[datetime]) -> Callable[[object], list[datetime]]:
    """Python's own quickest way to make the same values, with nothing to work out."""
    return lambda _: list(map(add, answer, repeat(timedelta(0))))


def compare(
    title: str,
    inputs: Sequence[Input],
    ours: Callable[[Input], object],
    peers: Mapping[str, Callable[[Input], object]],
    *,
    same_answers: bool = True,
    is_listing: bool = False,
) -> None:
    """Prints the best round of each, after checking that they do the same job."""
    for name, peer in peers.items() if same_answers else ():
        if any(wall_times(peer(each)) != wall_times(ours(each)) for each in inputs):
            raise AssertionError(f"{title}: {name} gives another answer")
    if is_listing:
        peers = {**peers, "the floor": floor_of(cast("list[datetime]", ours(inputs[0])))}
    contenders = [ours, *peers.values()]
    rounds = [[seconds_per_call(work, inputs) for work in contenders] for _ in range(ROUNDS)]
    our_time, *peer_times = map(min, zip(*rounds, strict=True))
    print(f"{title}: {our_time * 1e6:,.2f} µs")
    for name, time in zip(peers, peer_times, strict=True):
        print(f"  {name:<24}{time * 1e6:>12,.2f} µs{time / our_time:>11,.2f}x", flush=True)
