"""Diagnoses the logs of jobs that really run, on whichever Spark pyspark ships."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

JOB = """
from pyspark.sql import SparkSession, functions as F

def session(codec, rolling):
    builder = SparkSession.builder.master("local[2]").config(map={
        "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1",
        "spark.eventLog.enabled": "true", "spark.eventLog.dir": codec, "spark.eventLog.compress": "true",
        "spark.eventLog.compression.codec": codec, "spark.eventLog.rolling.enabled": rolling,
        "spark.sql.adaptive.enabled": "false", "spark.sql.shuffle.partitions": "12",
    })
    return builder.getOrCreate()

def slow(rows):
    import time
    time.sleep(sum(1 for _ in rows) / 3000)
    yield 1

spark = session("lz4", "false")
keyed = spark.range(60000).select(F.when(F.col("id") % 10 > 0, 0).otherwise(F.col("id")).alias("key"))
keyed.repartition("key").rdd.mapPartitions(slow).count()
spark.stop()

spark = session("snappy", "false")
spark.range(10).count()
spark.stop()

spark = session("zstd", "true")
spark.range(4).select(1 / F.col("id")).collect()
"""


def test_event_logs_and_driver_log_of_real_jobs(home):
    for codec in ("lz4", "snappy", "zstd"):
        (home.work / codec).mkdir()
    submit = os.path.join(os.path.dirname(sys.executable), "spark-submit")
    env = {**home.env, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    with open(home.work / "driver.log", "w") as log:
        job = [submit, home.write("job.py", JOB)]
        assert subprocess.run(job, cwd=home.work, env=env, stdout=log, stderr=log, timeout=600).returncode == 1

    def diagnose(log, status=0):
        return home.json("run", "spark-error-troubleshooting", f"log={log}", status=status)["data"]

    assert diagnose("lz4")["rule"] == "skewed-data"
    assert diagnose("snappy", status=1)["family"] == "none"
    assert diagnose("zstd")["rule"] == "ansi-divide-by-zero"
    for log in ("driver.log", "."):
        three_runs = diagnose(log)
        assert three_runs["rule"] == "ansi-divide-by-zero"
        assert [run["family"] for run in three_runs["other_runs"]] == ["none", "skew"]
