"""A FastAPI service whose users set their own reminders, which survive a restart.

    pip install fastapi uvicorn
    uvicorn reminders:app
    curl -X PUT localhost:8000/reminders/standup --json '{"schedule": "30 9 * * 1-5", "text": "Stand up"}'
    curl -X POST localhost:8000/reminders/standup/send

Then open http://localhost:8000/history, or run `kalends runs --store reminders.db`.
For several uvicorn workers, set STORE to a postgresql:// URL. A real service would authenticate its users.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from html import escape

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel

from kalends import KalendsError, Run, RunRecord, Schedule, Scheduler, Status

# The service's own jobs. No reminder can take such an id, as a path's parameter has no slash.
JOBS = [{"id": "service/digest", "handler": "digest", "schedule": "@daily", "catchup": "latest"}]
PAGE = 50


async def remind(run: Run) -> None:
    print(f"{run.local} {run.payload!r}", flush=True)


async def digest(run: Run) -> None:
    for record in await scheduler.aio.runs(outcome="failed", since=run.previous):
        print(f"failed: {record.id!r}", flush=True)


scheduler = Scheduler(
    os.environ.get("STORE", "reminders.db"),
    handlers={"remind": remind, "digest": digest},
    limits={"interval": "1m"},
)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    # A job that has left JOBS is removed. Reminders are in no group, so they stay.
    await scheduler.aio.sync(JOBS)
    await scheduler.aio.start()
    yield
    await scheduler.aio.stop(grace="5s")


app = FastAPI(lifespan=lifespan)


class Reminder(BaseModel):
    schedule: str
    timezone: str | None = None
    text: str


@app.exception_handler(KalendsError)
async def refuse(request: Request, error: KalendsError) -> JSONResponse:
    if error.code == "store_failed":
        return JSONResponse({"code": error.code}, 503)
    body = {"code": error.code, "message": error.message, "hint": error.hint}
    return JSONResponse(body, 404 if error.code == "unknown_job" else 422)


def show(status: Status) -> dict[str, object]:
    return {"id": status.id, "next": status.next, "last": status.last and status.last.outcome}


@app.put("/reminders/{id}")
async def put(id: str, reminder: Reminder) -> dict[str, object]:
    schedule = Schedule(reminder.schedule, timezone=reminder.timezone)
    job = {"id": id, "handler": "remind", "schedule": schedule, "catchup": "latest", "payload": reminder.text}
    return show(await scheduler.aio.add(job))


@app.get("/reminders")
async def index() -> list[dict[str, object]]:
    return [show(status) for status in await scheduler.aio.jobs() if status.handler == "remind"]


@app.post("/reminders/{id}/send", status_code=202)
async def send(id: str) -> dict[str, str]:
    return {"run": await scheduler.aio.trigger(id)}


@app.delete("/reminders/{id}", status_code=204)
async def delete(id: str) -> None:
    if not await scheduler.aio.remove(id):
        raise HTTPException(404)


def row(record: RunRecord) -> str:
    # Users choose the ids, and an error may quote their text.
    cells = record.id, f"{record.time:%Y-%m-%d %H:%M %Z}", record.outcome, (record.error or "").split("\n")[0]
    return "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"


@app.get("/history", response_class=HTMLResponse)
async def history(before: int | None = None) -> str:
    records = await scheduler.aio.runs(limit=PAGE, before=before)
    older = f'<a href="?before={records[-1].number}">Older</a>' if len(records) == PAGE else ""
    return f"""<!doctype html>
<html lang="en">
<title>History</title>
<h1>History</h1>
<table cellpadding="6">
<tr align="left"><th>Run</th><th>Time</th><th>Outcome</th><th>Error</th></tr>
{"".join(map(row, records))}
</table>
{older}"""
