version: 1.0.0
domain: operations
priority: 5
triggers:
  keywords:
    - oom killer
    - OOMKilled
    - CrashLoopBackOff
    - no space left on device
    - 服务器排查
    - 服务器故障
    - 服务器宕机
    - 磁盘满
    - 内存泄漏
    - 慢查询
  examples:
    - why did the server go down last night?
    - the service keeps restarting, find the root cause
    - memory keeps growing until the process is killed
    - the database is slow and the CPU is at 100%
    - the disk is full, what happened?
    - 服务器突然变慢，帮我看看是什么原因
    - 进程被系统杀掉了
    - 服务一直崩溃重启
  not:
    - my Spark executor ran out of memory
    - count the errors in this log by type
    - install and configure nginx on a new server
    - 统计日志里各类错误的数量
  content:
    - 'invoked oom-killer|Out of memory: Kill|segfault at |OOMKilled|CrashLoopBackOff|# Query_time: '
    - ' (?:systemd\[1\]|kernel): '
    - 'Filesystem +(?:Size|1K-blocks|Inodes) '
actions:
  triage:
    description: Find the root cause of a server's trouble in logs and command output.
    input:
      type: object
      required: [log]
      additionalProperties: false
      properties:
        log:
          description: Log files, folders or archives, saved output of commands such as df and top, or their text.
          type: array
          minItems: 1
          items: {type: string, format: path, x-or-text: true}
          x-from: files
        time_range:
          description: Such as `2026-03-01 10:00 ~ 2026-03-01 11:30`. Either side may be empty.
          type: string
          x-from: request
          x-match:
            - '((?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{1,2}:[0-9:]{2,5})?|[0-9]{1,2}:[0-9:]{2,5})(?: ?(?:~|～|至|到) ?| to | and )(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{1,2}:[0-9:]{2,5})?|[0-9]{1,2}:[0-9:]{2,5}))'
        language: {type: string, enum: [en, zh], default: en, x-from: language}
    output: schemas/diagnosis.json
    run: [metier, tool, diagnose, --rules, rules]
    report: assets/report.md.j2
    timeout: 10m
  check-rules:
    description: Check that each rule's sample is diagnosed as that rule, a team's own rules included.
    run: [metier, tool, check-rules, --rules, rules]
