"""The jobs of the benchmark's suite `spark`: spark_jobs.py ORDERS ROUNDS JOB...

Each job writes the orders' four tables as Parquet, and prints a line of JSON.
"""

import gc
import json
import os
import resource
import sys
import time
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

MIB = 2**20


def living_memory(spark: SparkSession, path: str) -> list[DataFrame]:
    import living_memory.spark

    tables = living_memory.spark.tables(spark.read.text(path), name="orders")
    return [frame for name, frame in tables.items() if name != "_columns"]


def read_json(spark: SparkSession, path: str) -> list[DataFrame]:
    """Spark infers the types, and is told the layout. Its child rows get no key of their own."""
    orders = spark.read.json(path).withColumn("_row", sql.monotonically_increasing_id())
    flat = orders.selectExpr(
        *["_row", "id", "CAST(placed_at AS timestamp)", "status", "express", "total", "note"],
        *(f"customer.{it} AS customer_{it}" for it in ("id", "name", "email")),
        *["customer.address.*", "payment.*", "metadata.channel", "metadata.campaign.*"],
    )
    items = orders.select("_row", sql.posexplode("items")).select("_row", "pos", "col.*")
    lists = [orders.select("_row", sql.posexplode(it)) for it in ("tags", "metadata.experiments")]
    return [flat, items, *lists]


def memory_of_driver(spark: SparkSession) -> dict[str, float]:
    jvm = spark.sparkContext._jvm
    jvm.System.gc()
    runtime = jvm.Runtime.getRuntime()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "python": peak / (MIB if sys.platform == "darwin" else 1024),
        "jvm": (runtime.totalMemory() - runtime.freeMemory()) / MIB,
    }


def main(path: str, rounds: str, *names: str) -> None:
    import pyspark

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    builder = SparkSession.builder.master("local-cluster[2,1,4096]")
    builder = builder.config("spark.executor.memory", "4g").config("spark.ui.enabled", "false")
    spark = builder.config("spark.scheduler.minRegisteredResourcesRatio", "1").getOrCreate()
    jobs = {job.__name__: job for job in (living_memory, read_json)}
    for name in names * int(rounds):
        began = time.perf_counter()
        frames = jobs[name](spark, path)
        folders = [os.path.abspath(f"table-{index}") for index in range(len(frames))]
        for frame, folder in zip(frames, folders):
            frame.write.parquet(folder, mode="overwrite")
        seconds = time.perf_counter() - began
        rows = sorted(spark.read.parquet(folder).count() for folder in folders)
        print(json.dumps({"job": name, "seconds": seconds, "rows": rows} | memory_of_driver(spark)))
        del frames, frame
        gc.collect()
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
