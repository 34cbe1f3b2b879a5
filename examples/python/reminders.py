"""A FastAPI service whose users set their own reminders, which survive a restart.

    pip install fastapi uvicorn
    uvicorn reminders:app
    curl -X PUT localhost:8000/reminders/standup --json '{"schedule": "30 9 * * 1-5", "text": "Stand up"}'

For several uvicorn workers, set STORE to a postgresql:// URL. A real service would authenticate its users.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from kalends import KalendsError, Run, Schedule, Scheduler, Status


async def remind(run: Run) -> None:
    print(f"{run.local} {run.payload!r}", flush=True)


scheduler = Scheduler(
    os.environ.get("STORE", "reminders.db"), handlers={"remind": remind}, limits={"interval": "1m"}
)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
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
    return [show(status) for status in await scheduler.aio.jobs()]


@app.post("/reminders/{id}/send", status_code=202)
async def send(id: str) -> dict[str, str]:
    return {"run": await scheduler.aio.trigger(id)}


@app.delete("/reminders/{id}", status_code=204)
async def delete(id: str) -> None:
    if not await scheduler.aio.remove(id):
        raise HTTPException(404)
