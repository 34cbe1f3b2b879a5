"""What the workers of a crash test have logged, and what that proves."""

import json
import math
from collections import Counter, defaultdict
from types import SimpleNamespace

# From a handler's last line until its scheduler knows that it has returned.
_RETURNING = 0.1


class Log:
    def __init__(self, path):
        self.path = path
        self.path.touch()
        self.deaths = {}
        """When each process was killed."""
        self._lines = defaultdict(list)
        self._offset = 0

    def lines(self, what, pid=None):
        with self.path.open("rb") as file:
            file.seek(self._offset)
            whole, newline, _ = file.read().rpartition(b"\n")
        self._offset += len(whole + newline)
        for text in whole.splitlines():
            line = SimpleNamespace(**json.loads(text))
            self._lines[line.what, None].append(line)
            self._lines[line.what, line.pid].append(line)
        return self._lines[what, pid]

    def unfinished(self, pid=None):
        starts, ended = self.lines("start", pid).copy(), self._ends(pid)
        return [start for start in starts if (start.run, start.attempt) not in ended]

    def was_overlapped(self, job, due):
        """Whether `skip` had the right to drop this occurrence. It has none while every worker is dead."""
        ends = self._ends()
        for start in self.lines("start"):
            if start.job == job and start.time <= due <= self.deaths.get(start.pid, math.inf):
                # A kill can come between a skip's commit and its notice.
                if due <= ends.get((start.run, start.attempt), math.inf) + _RETURNING:
                    return True
                skips = self.lines("skip", start.pid)
                if any(skip.job == job and skip.first <= due <= skip.last for skip in skips):
                    return True
        return False

    def deliveries(self):
        starts, by_run = self.lines("start"), defaultdict(list)
        for start in starts:
            by_run[start.run].append(start)
        counts = Counter((start.run, start.attempt) for start in starts)
        return {
            "interrupted": sum(start.pid in self.deaths for start in self.unfinished()),
            "delivered again": sum(attempt > 1 for _, attempt in counts),
            "taken over by the other language": sum(
                len({start.language for start in attempts}) > 1 for attempts in by_run.values()
            ),
            "attempts started twice": sum(count > 1 for count in counts.values()),
            "taken from a live worker": sum(
                earlier.attempt < start.attempt and start.time < self.deaths.get(earlier.pid, math.inf)
                for start in starts
                for earlier in by_run[start.run]
            ),
        }

    def _ends(self, pid=None):
        return {(end.run, end.attempt): end.time for end in self.lines("end", pid)}
