"""Builds each visitor's session history in one row, which is too much for a small executor.

driver.log is the output of this command on Spark 4.3, with its paths and host name replaced:

    spark-submit --master 'local-cluster[1,1,1024]' --conf spark.task.maxFailures=2 job.py
"""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("session_history").getOrCreate()

clicks = spark.range(0, 400_000, numPartitions=2).select(
    (F.col("id") % 2).alias("visitor"),
    F.repeat(F.sha2(F.col("id").cast("string"), 256), 40).alias("payload"),
)
print("clicks:", clicks.count())

history = clicks.groupBy("visitor").agg(F.collect_list("payload").alias("pages"))
history.select("visitor", F.size("pages")).show()
