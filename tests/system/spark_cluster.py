"""A Spark cluster of two executor processes on this machine, for tests and benchmarks."""

import os
import sys
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession


def start():
    home = Path(pyspark.__file__).parent
    scala = next(home.glob("jars/scala-library-*.jar")).stem.split("-")[-1].rsplit(".", 1)[0]
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_SCALA_VERSION=scala,
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()
