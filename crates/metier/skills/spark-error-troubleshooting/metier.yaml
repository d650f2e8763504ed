version: 1.0.0
domain: data-platform
priority: 10
excludes: [server-log-triage, log-analyzer]
triggers:
  keywords:
    - executor OOM
    - ExecutorLostFailure
    - FetchFailedException
    - Py4JJavaError
    - Task not serializable
    - killed by YARN
    - memoryOverhead
    - spark-defaults.conf
    - 数据倾斜
    - Spark 任务失败
    - Spark 作业失败
  examples:
    - Why did this Spark job fail?
    - my nightly job died with a lost executor
    - one task in the stage takes forever while the others finish
    - the Glue job crashed with an out of memory error
    - check my spark-submit settings
    - Spark 任务为什么失败了
    - 帮我看看这个 Spark 日志
    - executor 内存溢出，作业挂了
    - 这个 Spark 作业跑得很慢，卡在最后一个 task
  not:
    - Flink checkpoints time out
    - Hive on MapReduce job failed
    - write a PySpark script that reads a file and joins two tables
    - write an example program in Spark or PySpark
    - my car misfires, is it a spark plug
    - Flink 作业反压
    - 帮我写一个 Spark 程序
  content:
    - 'org\.apache\.spark\.'
    - 'Running Spark version'
    - '(?:DAGScheduler|TaskSetManager|TaskSchedulerImpl|YarnAllocator|ExecutorBackend|ShuffleBlockFetcherIterator)\b'
    - 'in stage \d+\.\d+ \(TID \d+\)'
    - 'py4j\.protocol\.|[/.]pyspark[/.]|pyspark\.(?:errors|sql)\.'
    - '"Event":"SparkListener'
    - 'spark-submit +-|spark\.(?:executor|driver)\.memory'
actions:
  diagnose:
    description: Find why a Spark job failed or was slow, from its logs or event log.
    input:
      type: object
      required: [log]
      additionalProperties: false
      properties:
        log:
          description: Driver and executor logs, as files, folders or archives. Event logs and settings may be among them.
          type: array
          items: {type: string, format: path}
          x-from: files
        config:
          description: spark-defaults.conf, or a file with the submit line.
          type: array
          items: {type: string, format: path}
        event_log:
          description: The event log, plain, compressed or rolled.
          type: array
          items: {type: string, format: path}
        application:
          description: The application's id, where the logs hold several. By default the latest that failed.
          type: string
        attempt:
          description: The attempt's number. By default the first that failed.
          type: integer
          minimum: 1
        language: {description: The language of the answer., type: string, enum: [en, zh], default: en, x-from: language}
    output: schemas/diagnosis.json
    run: [metier, tool, diagnose, --rules, rules]
    report: assets/report.md.j2
    timeout: 10m
  check-config:
    description: Find faults in a job's settings.
    input:
      type: object
      additionalProperties: false
      properties:
        config:
          description: spark-defaults.conf, a file with the submit line, or an event log.
          type: array
          items: {type: string, format: path}
          x-from: files
        event_log:
          description: An event log, for the settings that were in effect.
          type: array
          items: {type: string, format: path}
        submit:
          description: The spark-submit line, as text.
          type: string
          x-from: request
        language: {description: The language of the answer., type: string, enum: [en, zh], default: en, x-from: language}
    output: schemas/config-check.json
    run: [metier, tool, check-config, --rules, rules]
    report: assets/config-check.md.j2
    timeout: 10m
  check-rules:
    description: Test the bundled rules and the team's own against their samples.
    input: {type: object, additionalProperties: false}
    run: [metier, tool, check-rules, --rules, rules]
    timeout: 2m
