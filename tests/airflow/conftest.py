import os
import shutil
import tempfile
from pathlib import Path

# Airflow reads these when it is imported.
HOME = os.environ["AIRFLOW_HOME"] = tempfile.mkdtemp(prefix="kalends-airflow-")
os.environ["AIRFLOW__CORE__LOAD_EXAMPLES"] = "false"
os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = f"{HOME}/dags"
Path(HOME, "dags").mkdir()
shutil.copy(Path(__file__).parents[2] / "examples/python/month_end_dag.py", f"{HOME}/dags")


def pytest_unconfigure():
    shutil.rmtree(HOME)
