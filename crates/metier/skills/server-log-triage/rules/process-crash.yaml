family: process-crash
explains: [restart-loop, crash-loop, service-exit, database-recovery, killed-outright]
rules:
  - id: segfault
    title: '{{ process }} crashed on a bad memory access{% if library %} in {{ library }}{% endif %}{% if count > 1 %}, {{ count }} times{% endif %}'
    title_zh: '{{ process }} 因非法内存访问而崩溃{% if library %}，位于 {{ library }}{% endif %}{% if count > 1 %}，共 {{ count }} 次{% endif %}'
    match:
      - '{process}[{pid}]: segfault at * in {library}['
      - '{process}[{pid}]: segfault at '
      - '{process}[{pid}] general protection* in {library}['
      - '{process}[{pid}] general protection'
    by: [process]
    explains: [fatal-signal]
    fixes: &read-core
      - operations: Get the stack from the core dump with `coredumpctl gdb`. Roll back or disable {{ library or "the native library or module" }} if it changed lately.
        zh: 用 `coredumpctl gdb` 从 core 文件中获取调用栈。若{{ " " ~ library ~ " " if library else "本地库或模块" }}近期有变更，先回滚或禁用。
      - operations: If different programs crash at different addresses, test the RAM.
        zh: 若不同程序在不同地址随机崩溃，请检测内存硬件。
    sample: |
      Mar  1 10:00:00 edge1 kernel: nginx[182]: segfault at 18 ip 00007f3b1c8e42a7 sp 00007ffd52a1c930 error 4 in geo.so[7f3b1c8e3000+3000]
      Mar  1 10:00:00 edge1 nginx[90]: 2026/03/01 10:00:00 [alert] 90#90: worker process 182 exited on signal 11 (core dumped)

  - id: illegal-instruction
    title: '{{ process or "The program" }} was built for instructions that this CPU lacks'
    title_zh: '{{ process or "程序" }} 使用了当前 CPU 不支持的指令'
    match: ['{process}[{pid}] trap invalid opcode', 'Illegal instruction', 'status=4/ILL', 'exec format error']
    explains: [fatal-signal]
    fixes:
      - operations: Compare its needs (often AVX) with `lscpu`. Use a build for this CPU, or pass the host's CPU type to the virtual machine.
        zh: 对照 `lscpu` 检查它所需的指令集（常见为 AVX）。改用适配该 CPU 的构建，或让虚拟机透传宿主机的 CPU 类型。
    sample: 'Mar  1 10:00:00 db1 kernel: traps: mongod[812] trap invalid opcode ip:55d1 sp:7ffc error:0 in mongod[55d0+5000]'

  - id: failed-assertion
    title: The program stopped itself on a failed check or on corrupt memory
    title_zh: 程序因断言失败或内存损坏而自行终止
    match:
      - {re: "Assertion [`'].*' failed"}
      - 'Assertion failure'
      - 'Fatal assertion'
      - 'Invariant failure'
      - 'TRAP: failed'
      - 'terminate called after throwing'
      - 'double free or corruption'
      - 'double free detected'
      - 'free(): invalid'
      - 'malloc(): corrupted'
      - 'corrupted double-linked list'
      - 'stack smashing detected'
      - 'buffer overflow detected'
      - 'ERROR: AddressSanitizer'
    explains: [fatal-signal]
    fixes:
      - operations: Search the project's issues for this message and version, and upgrade. For a database, copy its files before any repair.
        zh: 按该报错和版本号查找项目的已知问题并升级。若是数据库，修复前先备份数据文件。
    sample: |
      2026-03-01T10:00:00.1Z 0 [ERROR] [MY-013183] [InnoDB] Assertion failure: btr0cur.cc:336
      10:00:00 UTC - mysqld got signal 6 ;

  - id: panic
    title: 'The program panicked{{ "" if reason[:3] == "at " else ":" }} {{ reason }}'
    title_zh: 程序发生 panic：{{ reason }}
    match:
      - {re: '(?:^|[:|FP] )(?:panic|fatal error): (?<reason>.*)'}
      - {re: "thread '.*panicked (?<reason>at .*[^:\\n])"}
      - {re: ' PANIC:  (?<reason>.*)'}
      - 'Kernel panic - not syncing: {reason...}'
    unless: ['panic serving', 'recovered from', 'panic recovered', '[Recovery]', 'No such file or directory*compilation', 'out of memory']
    explains: [fatal-signal]
    fixes: &fix-code
      - code: Handle the case at the top frame of the trace.
        zh: 根据调用栈最上层的位置修复该问题。
      - operations: If it began with a release, roll back. If it recurs at every start, move aside the state or input that it reads first.
        zh: 若始于某次发布，先回滚。若每次启动都复现，先移走它启动时读取的状态文件或输入。
    sample:
      - |
        panic: runtime error: invalid memory address or nil pointer dereference
        [signal SIGSEGV: segmentation violation code=0x1 addr=0x18 pc=0x8f2a1c]
      - |
        Mar  1 10:00:00 nas1 share[71]: thread 'main' panicked at src/state.rs:58:47:
        Mar  1 10:00:05 nas1 systemd[1]: share.service: Scheduled restart job, restart counter is at 221.

  - id: fatal-signal
    title: '{{ process or "A process" }} died of a fatal signal{% if signal %} ({{ signal }}){% endif %}'
    title_zh: '{{ process or "进程" }} 因致命信号{% if signal %}（{{ signal }}）{% endif %}而终止'
    match:
      - '{process}: Main process exited, code=dumped, status={signal}'
      - '(code=dumped, signal={signal})'
      - {re: '(?<process>\S+): [Mm]ain process exited, code=killed, status=(?<signal>(?:6|7|8|11|31)/\w+)'}
      - 'Process {pid} ({process...}) of user * dumped core'
      - {re: '(?:exited on signal|terminated by signal|mysqld got signal|mariadbd got signal|crashed by signal:|Got signal:|killed by signal|Fatal signal) (?<signal>6|7|8|11)\b'}
      - {re: '(?:terminated by|terminated with|killed by|received signal|with signal|via signal|was sent|Caught signal)\W{1,3}(?<signal>SIG(?:SEGV|ABRT|BUS|FPE))'}
      - {re: '(?i)(?:exit code|exitcode|exit status|exited with code|exited with status|exited \()\W{0,12}(?<signal>13[2459])\b'}
      - 'Segmentation fault'
      - '(core dumped)'
      - 'A fatal error has been detected by the Java Runtime'
      - 'Fatal Python error'
      - 'unable to handle kernel'
      - 'kernel NULL pointer dereference'
      - '段错误'
    fixes: *read-core
    sample:
      - '2026-03-01 10:00:00 UTC [1] LOG:  server process (PID 912) was terminated by signal 11: Segmentation fault'
      - '# A fatal error has been detected by the Java Runtime Environment:'

  - id: start-failure
    title: 'The service cannot start: {{ reason }}'
    title_zh: 服务无法启动：{{ reason }}
    match:
      - {re: '(?i)(?<reason>address already in use|port \d+ was already in use)'}
      - {re: '(?<reason>Failed at step \w+ spawning .*)'}
      - {re: '(?<reason>error while loading shared libraries: .*|symbol lookup error: .*)'}
      - {re: '(?<reason>APPLICATION FAILED TO START|Worker failed to boot)'}
      - {re: 'nginx: \[emerg\] (?<reason>.*)'}
    when: service_exit or restart_loop or crash_loop
    fixes:
      - operations: Start it by hand as its own user to see the whole error. For a port in use, `ss -ltnp` names the holder.
        zh: 以服务自身的账号手工启动，查看完整报错。端口被占用时，用 `ss -ltnp` 查看占用者。
    sample: |
      Mar  1 10:00:00 web1 nginx[81]: nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)
      Mar  1 10:00:00 web1 systemd[1]: nginx.service: Control process exited, code=exited, status=1/FAILURE

  - id: uncaught-exception
    title: 'The program died of an exception that nothing caught{% if error %}: {{ error }}{% endif %}'
    title_zh: 程序因未捕获的异常而退出{% if error %}：{{ error }}{% endif %}
    match:
      - 'Exception in thread "main" {error...}'
      - 'Unhandled exception. {error...}'
      - "throw er; // Unhandled 'error' event"
      - 'triggerUncaughtException('
      - {re: '^ +throw (?:new \w*Error|err?;|error;)'}
      - 'ERR_UNHANDLED_REJECTION'
      - {re: '(?:^|: |\| )Node\.js v\d[\d.]+$'}
      - 'app crashed - waiting for file changes'
      - 'Crash dump is being written'
    with: [&error {re: '(?:^|: )(?<error>[\w.]*(?:Error|Exception)\b(?:[: ].*)?)$'}, {re: '^'}]
    fixes: *fix-code
    sample: |
      TypeError: Cannot read properties of undefined (reading 'id')
          at handle (/app/server.js:41:22)

      Node.js v22.4.0

  - id: exception-before-exit
    role: broad
    title: 'The program exited after an exception: {{ error }}'
    title_zh: 程序在抛出异常后退出：{{ error }}
    match: ['Traceback (most recent call last)', 'uncaughtException', 'uncaught exception', 'Application run failed']
    with: [*error]
    when: service_exit or restart_loop or crash_loop
    lasting: true
    explains: [restart-loop, crash-loop, service-exit, traceback]
    fixes: *fix-code
    sample: |
      Mar  1 10:00:00 web1 shop[81]: Traceback (most recent call last):
      Mar  1 10:00:00 web1 shop[81]:   File "/srv/shop/main.py", line 9, in <module>
      Mar  1 10:00:00 web1 shop[81]: KeyError: 'DATABASE_URL'
      Mar  1 10:00:00 web1 systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE

  - id: traceback
    role: symptom
    title: 'Python stopped on an exception that nothing logged: {{ error }}'
    title_zh: Python 因未处理的异常而中止：{{ error }}
    match: ['Traceback (most recent call last)']
    with: [*error]
    unless: [{re: '\A.*(?:ERROR|WARN|INFO|DEBUG|Exception (?:ignored|occurred|in thread))|BrokenPipeError|ConnectionResetError'}]
    fixes: *fix-code
    sample: |
      Traceback (most recent call last):
        File "worker.py", line 3, in <module>
      ModuleNotFoundError: No module named 'redis'

  - id: worker-hung
    role: broad
    title: '{{ process or "A worker" }} stopped responding, and its supervisor killed it'
    title_zh: '{{ process or "工作进程" }} 失去响应，被其管理进程终止'
    match: ['{process}: Watchdog timeout', 'WORKER TIMEOUT', 'HARAKIRI ON WORKER', 'execution timed out*terminating']
    lasting: true
    explains: [restart-loop, service-exit, fatal-signal]
    fixes:
      - code: Dump its stacks while it hangs (`py-spy dump`, `jstack`, `gdb -p`), and put a timeout on the call that blocks.
        zh: 在卡住时抓取调用栈（`py-spy dump`、`jstack`、`gdb -p`），并为阻塞的调用加上超时。
    sample: '[2026-03-01 10:00:00 +0000] [7] [CRITICAL] WORKER TIMEOUT (pid:81)'

  - id: probe-failed
    role: broad
    title: Kubernetes restarts the container, because its {{ probe }} probe fails
    title_zh: 容器的 {{ probe }} 探针失败，被 Kubernetes 重启
    match: ['failed {probe} probe, will be restarted']
    lasting: true
    explains: [crash-loop, service-exit]
    fixes:
      - config: If it only starts slowly, add a `startupProbe`. Otherwise check the probe's path, port and `timeoutSeconds`, and the CPU limit.
        zh: 若只是启动慢，增加 `startupProbe`；否则检查探针的路径、端口、`timeoutSeconds` 以及 CPU 上限。
    sample: 'Normal  Killing  2m (x4 over 9m)  kubelet  Container api failed liveness probe, will be restarted'

  - id: restart-loop
    role: broad
    title: '{{ process }} keeps exiting and being restarted'
    title_zh: '{{ process }} 反复退出并被重启'
    match:
      - '{process}: Scheduled restart job, restart counter is at {restarts}'
      - {re: '(?<process>[^\s:]+):? (?:Service )?(?:hold-?off time over|has no hold-?off time[^,]*|RestartSec=\S+ expired), scheduling restart'}
      - 'exited: {process} (*not expected)'
      - 'App [{process}] exited with code'
      - '{process} main process ended, respawning'
    unless: ['getty@', 'exited with code [0]']
    by: [process]
    value: restarts or 1
    within: 10m
    when: burst >= 3 or max >= 5 and service_exit
    lasting: true
    explains: [service-exit]
    fixes: &see-why
      - operations: Read what it printed just before it exited, with `journalctl -u UNIT -e`, `docker logs` or `kubectl logs --previous`.
        zh: 用 `journalctl -u UNIT -e`、`docker logs` 或 `kubectl logs --previous` 查看它退出前的输出。
      - operations: Check what changed when it began, and roll that back.
        zh: 确认问题开始时有何变更，并将其回滚。
    sample: |
      Mar  1 10:00:00 web1 systemd[1]: shop.service: Scheduled restart job, restart counter is at 1.
      Mar  1 10:00:06 web1 systemd[1]: shop.service: Scheduled restart job, restart counter is at 2.
      Mar  1 10:00:12 web1 systemd[1]: shop.service: Scheduled restart job, restart counter is at 3.

  - id: crash-loop
    role: broad
    title: '{{ process or "A container or service" }} fails at every start'
    title_zh: '{{ process or "容器或服务" }} 每次启动都失败'
    match:
      - '{process}: Start request repeated too quickly'
      - 'start request repeated too quickly for {process}'
      - 'gave up: {process} entered FATAL state'
      - 'CrashLoopBackOff'
      - 'Back-off restarting failed container'
      - 'too many unstable restarts'
      - {re: 'Restarting \([1-9]\d*\) \w+'}
    lasting: true
    explains: [service-exit, restart-loop]
    fixes: *see-why
    sample: 'api-7d9f   0/1   CrashLoopBackOff   14 (2m ago)   51m'

  - id: service-exit
    role: symptom
    title: '{{ process or "A process" }} exited with status {{ status }}'
    title_zh: '{{ process or "进程" }} 异常退出，状态码 {{ status }}'
    match:
      - {re: '(?<process>\S+): (?:[Mm]ain|[Cc]ontrol) process exited, code=exited,? status=(?<status>\d+)'}
      - {re: '(?<process>\S+) exited with (?:code|status) \[?(?<status>\d+)'}
      - {re: 'exited: (?<process>\S+) \(exit status (?<status>\d+); not expected'}
      - {re: '(?:Main PID|Process): \d+ .*\(code=exited, status=(?<status>\d+)'}
      - {re: '^ +Exit Code: +(?<status>\d+)'}
    # Housekeeping fails now and then on any machine.
    unless: [{re: 'motd-news|fwupd|wait-online|apt-daily|man-db|makecache|snapd|fstrim|certbot|ua-timer|esm-cache|user@|e2scrub|packagekit'}]
    where: status not in [0, 130, 143]
    fixes: *see-why
    sample: 'Mar  1 10:00:00 web1 systemd[1]: shop.service: Main process exited, code=exited, status=2/INVALIDARGUMENT'

  - id: database-recovery
    role: symptom
    title: The database went down without shutting down, and had to recover
    title_zh: 数据库未正常关闭，已进入崩溃恢复
    match: ['because of crash of another server process', 'was not properly shut down', 'Database was not shutdown normally', 'Detected unclean shutdown']
    fixes:
      - operations: Read its log and `journalctl -k` for the minute before, to see what stopped it.
        zh: 查看此前一分钟的数据库日志和 `journalctl -k`，确认它为何停止。
    sample: '2026-03-01 10:00:00 UTC [92] WARNING:  terminating connection because of crash of another server process'
