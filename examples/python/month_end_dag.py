"""An Airflow 3 DAG that closes the books on each month's fourth working day. Put it in your DAGs folder."""

from datetime import datetime, timezone

from airflow.sdk import dag, task

from kalends import Calendar
from kalends.airflow import KalendsTimetable

WORKING_DAYS = Calendar("weekdays") - {"rrule": "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=1"} - {"easter": -2}


@dag(
    schedule=KalendsTimetable(
        times=["18:00"],
        timezone="America/New_York",
        calendar={"source": WORKING_DAYS, "nth": 4, "per": "month"},
        data_intervals=True,
    ),
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    catchup=True,
)
def month_end() -> None:
    @task
    def close_books(
        data_interval_start: datetime | None = None, data_interval_end: datetime | None = None
    ) -> None:
        print(f"closing the books from {data_interval_start} to {data_interval_end}")

    close_books()


month_end()
