family: disk-full
explains: [slow-query, process-crash]
rules:
  - id: inodes-exhausted
    title: '{{ mount or "A file system" }} has run out of inodes{% if percent %} ({{ percent }} used){% endif %}, whatever space is free'
    title_zh: '{{ mount or "文件系统" }} 的 inode 已耗尽{% if percent %}（已用 {{ percent }}）{% endif %}，与剩余空间无关'
    match:
      - {columns: {percent: IUse%, mount: Mounted}}
      - {columns: {percent: '%iused', mount: Mounted}}
      - {re: '(?i)inodes?(?: usage| used| utili[sz]ation|_usage|_used_percent)\b[^%\n]{0,40}?\b(?<percent>[\d.]+%)'}
      - 'no free inodes'
      - 'out of inodes'
      - 'inodes exhausted'
      - 'low on resource: inodes'
      - 'attempting to reclaim*inodes'
      - 'Directory (ino: {inode}) index full'
    where: (percent is undefined or percent > 90) and 'snap' not in (mount or '') and mount != '/dev'
    lasting: true
    explains: [disk-full]
    fixes:
      - operations: Find the folder with the most files with `du --inodes -x {{ mount or "/" }} | sort -n | tail`. Sessions, mail queues, caches and old container layers are the usual ones.
        zh: 用 `du --inodes -x {{ mount or "/" }} | sort -n | tail` 找出文件最多的目录，常见的是会话文件、邮件队列、缓存和旧的容器层。
      - config: Expire those files on a schedule, with `systemd-tmpfiles` or cron. More space alone does not help.
        zh: 用 `systemd-tmpfiles` 或 cron 定期清理这些文件；只扩容空间没有用。
    sample:
      - |
        php-fpm[811]: session_start(): open(/var/lib/php/sess_1, O_RDWR) failed: No space left on device (28)
        Filesystem      Inodes   IUsed IFree IUse% Mounted on
        /dev/vda1      1310720 1310720     0  100% /
      - "monit[7]: 'rootfs' inode usage 96.2% matches resource limit [inode usage > 90.0%]"

  - id: database-disk-full
    title: The database cannot write, because its disk is full
    title_zh: 磁盘已满，数据库无法写入
    match:
      - 'Disk is full writing'
      - 'Disk full (*waiting for someone to free'
      - 'Got error 28 from storage engine'
      - "The table '*' is full"
      - 'Operating system error number 28'
      - 'database or disk is full'
      - 'could not extend file*space'
      - 'could not write to *file*No space left on device'
      - 'WiredTiger error*No space left on device'
      - 'Write error saving DB on disk: No space'
      - 'Error writing to the AOF file: No space'
      - 'Cannot reserve*not enough space'
      - 'ORA-00257: archiver error'
      - 'ORA-01653: unable to extend'
      - 'transaction log for database*is full'
    explains: [no-space, disk-at-limit]
    fixes:
      - operations: Grow the volume, or free space outside the data folder. Never delete WAL, redo or binary logs by hand.
        zh: 扩容数据卷，或清理数据目录之外的文件。切勿手工删除 WAL、redo 或 binlog 文件。
      - config: 'Find what keeps old logs: in MySQL `PURGE BINARY LOGS` and `binlog_expire_logs_seconds`; in PostgreSQL an idle slot in `pg_replication_slots` or a failing `archive_command`.'
        zh: 查明旧日志为何未清理：MySQL 用 `PURGE BINARY LOGS` 并调小 `binlog_expire_logs_seconds`；PostgreSQL 检查 `pg_replication_slots` 中闲置的复制槽和失败的 `archive_command`。
    sample:
      - "2026-03-01T10:00:00.1Z 31 [ERROR] [MY-000035] [Server] Disk is full writing './binlog.000007' (OS errno 28)"
      - |
        2026-03-01 10:00:00 UTC [71] PANIC:  could not write to file "pg_wal/xlogtemp.71": No space left on device
        2026-03-01 10:00:01 UTC [1] LOG:  WAL writer process (PID 71) was terminated by signal 6: Aborted

  - id: node-disk-pressure
    title: The Kubernetes node or pod is short of disk, so pods are evicted
    title_zh: Kubernetes 节点或 Pod 的磁盘不足，Pod 被驱逐
    match:
      - 'low on resource: ephemeral-storage'
      - 'node had condition: [DiskPressure]'
      - 'NodeHasDiskPressure'
      - 'KubeletHasDiskPressure'
      - 'attempting to reclaim*ephemeral-storage'
      - 'ephemeral local storage usage exceeds'
      - 'exceeded its local ephemeral storage limit'
      - 'Usage of EmptyDir volume*exceeds'
      - 'failed to garbage collect required amount of images'
      - 'untolerated taint*disk-pressure'
    fixes:
      - operations: On the node, run `crictl rmi --prune`, and look for large folders in `/var/log/pods` and `/var/lib/kubelet/pods`.
        zh: 在节点上执行 `crictl rmi --prune`，并检查 `/var/log/pods` 和 `/var/lib/kubelet/pods` 下的大目录。
      - config: Give pods `ephemeral-storage` requests and limits, and move large scratch data to a volume.
        zh: 为 Pod 设置 `ephemeral-storage` 的 request 和 limit，并把大量临时数据放到独立的卷上。
    sample: 'Warning  Evicted  2m  kubelet  The node was low on resource: ephemeral-storage.'

  - id: disk-watermark
    title: The service stopped taking writes, because its disk is past its watermark
    title_zh: 磁盘用量超过水位线，服务已停止接受写入
    match:
      - 'flood stage disk watermark [*exceeded'
      - 'exceeded flood-stage watermark'
      - 'high disk watermark [*exceeded on'
      - 'index read-only / allow delete'
      - 'disk resource limit alarm set'
      - 'Free disk space is insufficient'
      - 'reached its minimum free d'
      - 'NameNode low on available disk space'
      - 'local-dirs usable space is below'
      - 'Persistence is dirty*disk'
      - 'mvcc: database space exceeded'
      - 'maybe disk full'
    fixes:
      - operations: Delete old indices, queues or objects, or add disk. Then check that the block on writes has lifted.
        zh: 删除旧的索引、队列或对象，或者扩容；之后确认写入限制已解除。
      - config: Set a retention policy. Raising the watermark only buys time.
        zh: 设置数据保留策略；调高水位线只能暂时缓解。
    sample: '[2026-03-01T10:00:00,101][WARN ][o.e.c.r.a.DiskThresholdMonitor] flood stage disk watermark [95%] exceeded on [n1]'

  - id: disk-quota
    title: A disk quota is used up
    title_zh: 磁盘配额已用完
    match: [{re: '(?:Disk|: disk) quota exceeded'}, 'block limit reached', '超出磁盘限额']
    unless: [&not-a-disk {re: '(?i)inotify|file watchers|watch(?:er|ing|es)?\b[^\n]*ENOSPC|ENOSPC[^\n]*watch|directory watch|session key|keyring|semget|semaphore|accept lock|rewrite-map|cgroup|fs\.watch'}]
    fixes:
      - operations: See the quota with `quota -s` or `repquota -a`, then delete files or raise it.
        zh: 用 `quota -s` 或 `repquota -a` 查看配额，再清理文件或调高配额。
    sample: 'rsync: write failed on "/home/ann/a.tar": Disk quota exceeded (122)'

  - id: no-space
    title: 'Writes fail because a disk is full{% if disk_at_limit and disk_at_limit.max > 90 %}: {{ disk_at_limit.mount or "it" }} is at {{ disk_at_limit.max }}%{% endif %}'
    title_zh: '磁盘已满，写入失败{% if disk_at_limit and disk_at_limit.max > 90 %}：{{ disk_at_limit.mount or "使用率" }} 已达 {{ disk_at_limit.max }}%{% endif %}'
    match:
      - 'No space left'
      - {re: '(?i)(?:errno|errcode|os error)[ :=]+-?28\b'}
      - 'Insufficient system storage'
      - 'StorageFull'
      - {re: '\bENOSPC\b'}
      - 'not enough space on the disk'
      - 'not enough free space'
      - 'have enough free space in'
      - 'insufficient disk space'
      - 'not enough disk space'
      - 'out of disk space'
      - 'file system is full'
      - 'filesystem is full'
      - 'filesystem full'
      - 'the disk is full'
      - 'out-of-data-space'
      - 'Thin pool*is now 100.00% full'
      - '设备上没有空间'
      - '磁盘空间不足'
      - '磁盘已满'
    unless: [*not-a-disk]
    explains: [disk-at-limit]
    fixes: &free-space
      - operations: Find what takes the space with `df -h` and `du -xh {{ mount or "/" }} | sort -h | tail`. If they disagree, `lsof +L1` shows deleted files that are still open; if space is free, check `df -i`.
        zh: 用 `df -h` 和 `du -xh {{ mount or "/" }} | sort -h | tail` 找出占用空间的目录。两者不一致时，用 `lsof +L1` 查找已删除但仍被打开的文件；空间充足时检查 `df -i`。
      - config: 'Cap what grew: logrotate, `SystemMaxUse=` for the journal, `max-size` for Docker''s logs. Alert at 80%.'
        zh: 限制增长来源：配置 logrotate、journal 的 `SystemMaxUse=` 或 Docker 日志的 `max-size`，并在 80% 时告警。
    sample:
      - |
        Mar  1 10:00:00 web1 shop[81]: OSError: [Errno 28] No space left on device: '/var/log/shop.log'
        Mar  1 10:00:01 web1 systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE
      - '2026-03-01 10:00:00 ERROR 上传失败：磁盘空间不足'

  - id: disk-at-limit
    title: &disk-title '{{ mount or "A disk" }} is {{ last }}% full'
    title_zh: &disk-title-zh '{{ mount or "磁盘" }} 的使用率已达 {{ last }}%'
    match:
      - {re: '[\d.,]+[KMGTP]?i?B? +[\d.,]+[KMGTP]?i?B? +(?<percent>\d+)% (?<mount>/\S*)'}
      - {re: '(?i)(?:disk usage|disk_usage|space usage|disk space|disk use|disk_use|filesystem usage|storage usage|volume usage|disk utili[sz]ation|磁盘使用率)(?:[^%/\n]{0,30}?(?<mount>/[\w/.-]*))?[^%\n]{0,30}?\b(?<percent>[\d.]+%)'}
      - {re: '(?:^|[\s"''=(])(?<mount>/[\w/.-]*)\W{0,3} (?:is |now |at )*(?<percent>[\d.]+%)(?: full| used)'}
      - {re: '(?:^|[\s"''=(])(?<mount>/[\w/.-]*)\W{0,3} (?:used=|used: |usage=|usage: )(?<percent>[\d.]+%)'}
      - {re: '(?i)\b(?:disk|volume|partition|filesystem)\b[^%\n]{0,40}?(?<percent>[\d.]+%)(?: full| used)'}
    # Images are always full.
    where: not (mount and (mount|split('/'))[1] in ['snap', 'media', 'cdrom', 'sys', 'rom'] or '/snap/' in (mount or '') or '.mount_' in (mount or ''))
    unless:
      - {re: '(?i)% +(?:free|available|left|remaining)(?:$|[^=:])|(?:free|available) (?:disk )?space|(?:below|under|threshold(?: is)?|limit)[ :=(]*9\d%\W*$'}
    by: [mount]
    value: percent
    when: last >= 98
    lasting: true
    fixes: *free-space
    sample:
      - |
        Filesystem      Size  Used Avail Use% Mounted on
        /dev/loop3       64M   64M     0 100% /snap/core20/2105
        /dev/sdb1       200G  198G  1.9G  99% /data
      - '2026-03-01 10:00:00 WARN health: /var/lib/data used=99% free=0.4G'

  - id: disk-nearly-full
    role: broad
    title: *disk-title
    title_zh: *disk-title-zh
    from: disk-at-limit
    when: last > 90 and last < 98
    fixes: *free-space
    sample:
      - "Mar  1 10:00:00 web1 monit[7]: 'rootfs' space usage 93.4% matches resource limit [space usage > 90.0%]"
      - '2026-03-01 10:00:00 WARN 磁盘使用率 /data 92%'

  - id: disk-low
    role: symptom
    title: A monitor reports that a disk is nearly full
    title_zh: 监控报告磁盘空间即将耗尽
    match: ['DISK CRITICAL', 'low disk space', 'disk space is low', 'disk space is critically low', 'running out of disk', 'NodeFilesystemAlmostOutOf']
    fixes: *free-space
    sample: 'SERVICE ALERT: db1;Disk;CRITICAL;HARD;3;DISK CRITICAL - free space: / 310 MB (1% inode=88%)'
