family: storage
rules:
  - id: path-not-found
    title: "The input path doesn't exist{% if path %}: {{ path }}{% endif %}"
    title_zh: 输入路径不存在{% if path %}：{{ path }}{% endif %}
    match:
      - 'Path does not exist: {path}'
      - 'Input path does not exist'
      - 'PATH_NOT_FOUND'
      - 'Input Pattern * matches 0 files'
      - 'DELTA_PATH_DOES_NOT_EXIST'
      - 'is not a Delta table'
      - 'TableNotFoundException: Hoodie'
      - 'DELTA_MISSING_TRANSACTION_LOG'
      - 'DELTA_MISSING_DELTA_TABLE'
    explains: [file-gone]
    fixes:
      - operations: >-
          List the path: check its scheme and date, and that the upstream job finished. A file: path must exist on
          every node.
        zh: '列出该路径：核对协议和日期，确认上游作业已完成。file: 路径必须在每个节点上都存在。'
    sample: |
      Exception in thread "main" org.apache.spark.sql.AnalysisException: [PATH_NOT_FOUND] Path does not exist: s3a://lake/orders/day=2025-03-04.

  - id: path-exists
    title: The output path already exists
    title_zh: 输出路径已存在
    match:
      - 'PATH_ALREADY_EXISTS'
      - 'FileAlreadyExistsException'
      - 'Exception: path * already exists'
      - 'LOCATION_ALREADY_EXISTS'
      - 'The associated location'
      - 'DELTA_PATH_EXISTS'
    unless: ['Lost task ', 'Exception in task ']
    fixes:
      - code: Write with mode("overwrite") or "append", or to a new path; for an RDD, delete the folder first.
        zh: 使用 mode("overwrite") 或 "append"，或换新路径；RDD 则需先删除目录。
    sample: |
      Exception in thread "main" org.apache.spark.sql.AnalysisException: [PATH_ALREADY_EXISTS] Path hdfs://nn/out/daily already exists. Set mode as "overwrite" to overwrite the existing path.

  - id: retry-finds-file
    role: symptom
    title: A retried task found the file that its failed attempt left behind
    title_zh: 重试的任务遇到了上次失败留下的文件
    match: ['FileAlreadyExistsException', 'File already exists:']
    with: ['Lost task ', 'Exception in task ']
    fixes:
      - operations: Find why the task's first attempt failed, and use a committer that cleans up after one.
        zh: 查明该任务第一次失败的原因，并使用会清理残留文件的 committer。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): org.apache.hadoop.fs.FileAlreadyExistsException: File already exists:s3://lake/out/part-00003.parquet

  - id: file-changed-under-job
    title: A file was deleted or replaced after the job had listed it
    title_zh: 作业列出文件之后，文件被删除或替换
    match:
      - 'underlying files have been updated'
      - 'FAILED_READ_FILE.FILE_NOT_EXIST'
      - 'referenced in the transaction log cannot be found'
      - 'DELTA_FILE_NOT_FOUND'
      - 'SparkFileNotFoundException'
      - 'RemoteFileChangedException'
      - 'iceberg.exceptions.NotFoundException'
    explains: [file-gone]
    fixes:
      - operations: >-
          Keep writers, VACUUM and snapshot expiry away from files in use, and never overwrite a path that the job
          reads.
        zh: 避免写入方、VACUUM 或快照过期删除正在使用的文件，也不要覆盖作业自己在读的路径。
      - code: Run REFRESH TABLE, or build the DataFrame again, after the change.
        zh: 变更之后执行 REFRESH TABLE，或重新创建 DataFrame。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): java.io.FileNotFoundException: No such file or directory: s3a://lake/orders/part-2.parquet
      It is possible the underlying files have been updated.

  - id: file-gone
    role: broad
    title: 'A file was not found{% if path %}: {{ path }}{% endif %}'
    title_zh: 找不到文件{% if path %}：{{ path }}{% endif %}
    match:
      - 'FileNotFoundException: {path...}'
      - 'NoSuchFileException: {path}'
      - 'NoSuchKeyException'
      - 'Error Code: NoSuchKey'
      - 'PathNotFoundException'
    explains: [unreadable-file]
    fixes:
      - operations: Check that it exists where that process runs; ship local files with --files.
        zh: 确认它在该进程所在的位置存在；本地文件要用 --files 分发。
    sample: |
      Exception in thread "main" java.io.FileNotFoundException: File file:/etc/etl/rates.csv does not exist

  - id: no-space-left
    title: A disk is full
    title_zh: 磁盘已满
    match:
      - 'No space left on device'
      - 'Could not find any valid local directory'
      - 'No space available in any of the local directories'
      - 'Disk quota exceeded'
      - 'not enough space on the disk'
      - '设备上没有空间'
      - 'DiskErrorException'
      - 'File too large'
    explains: [shuffle, memory, executor-lost, too-many-executor-failures, node-lost, retry-finds-file, cannot-create-directory]
    fixes:
      - operations: >-
          Run df -h and df -i on {{ host or 'the node' }}, for the output path and for {{ conf['spark.local.dir'] or
          "Spark's local folders" }}; free or add space.
        zh: 在 {{ host or '该节点' }} 上对输出路径和 {{ conf['spark.local.dir'] or 'Spark 本地目录' }} 执行 df -h、df -i；清理或扩容。
      - config: If shuffle or spill fills it, point spark.local.dir at larger disks, or spread the work over more nodes.
        zh: 如果是 shuffle 或溢写占满的，把 spark.local.dir 指向更大的磁盘，或使用更多节点。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): java.io.IOException: No space left on device

  - id: node-disks-unhealthy
    title: YARN took a node out because its disks are nearly full
    title_zh: 节点磁盘将满，被 YARN 标记为不健康
    match: ['used space above threshold', 'local-dirs are bad', 'local-dirs usable space is below', 'log-dirs are bad']
    explains: [shuffle, executor-lost, node-lost, too-many-executor-failures, no-resources-offered]
    fixes:
      - operations: Add disk to the nodes, or clear old application caches and logs; YARN's limit is 90%.
        zh: 给节点扩容磁盘，或清理旧的应用缓存和日志；YARN 的阈值是 90%。
    sample: |
      25/03/04 02:11:09 WARN DirectoryCollection: Directory /mnt/yarn error, used space above threshold of 90.0%, removing from list of valid directories

  - id: pod-ephemeral-storage
    title: Kubernetes evicted a pod for its use of local disk
    title_zh: Pod 因本地磁盘用量被 Kubernetes 驱逐
    match:
      - 'low on resource: ephemeral-storage'
      - 'ephemeral local storage usage exceeds'
      - 'Usage of EmptyDir volume'
      - 'had condition: [DiskPressure]'
    explains: [shuffle, executor-lost, pod-evicted, pod-deleted, container-exit-137, too-many-executor-failures]
    fixes:
      - config: >-
          Mount a volume named spark-local-dir-1 for shuffle files, or request more ephemeral-storage in the pod
          template.
        zh: 为 shuffle 文件挂载名为 spark-local-dir-1 的卷，或在 Pod 模板中申请更多 ephemeral-storage。
    sample: |
      25/03/04 02:11:09 ERROR TaskSchedulerImpl: Lost executor 2 on 10.2.0.9: The API gave the following message: The node was low on resource: ephemeral-storage.

  - id: permission-denied
    title: The job's user may not read or write a path
    title_zh: 作业的用户没有读写某个路径的权限
    match:
      - 'Permission denied'
      - 'AccessControlException'
      - 'file.AccessDeniedException'
      - 'Read-only file system'
      - 'INSUFFICIENT_PERMISSIONS'
      - 'Insufficient Lake Formation'
      - 'PERMISSION_DENIED'
      - 'Operation not permitted'
      - 'on HDFS should be writable'
    unless: ['Client cannot authenticate via', 'PermissionError: [Errno']
    explains: [cannot-create-directory, metastore-unreachable, corrupt-columnar-file]
    fixes:
      - operations: Grant the user named in the error access to that path or table, or use one that it owns.
        zh: 给报错中的用户授予该路径或表的权限，或改用它有权限的位置。
    sample: |
      Exception in thread "main" org.apache.hadoop.security.AccessControlException: Permission denied: user=etl, access=WRITE, inode="/warehouse":hdfs:hadoop:drwxr-xr-x

  - id: cannot-create-directory
    title: A folder could not be created
    title_zh: 无法创建目录
    match:
      - 'Mkdirs failed to create'
      - 'Failed to create local dir'
      - 'Failed to create a temp directory'
      - 'ParentNotDirectoryException'
      - 'Unable to clear output directory'
      - 'Failed to create any local dir'
    fixes:
      - operations: Check that its parent is a folder, writable by the job's user, on a disk with room, on every node.
        zh: 确认每个节点上其父目录存在、作业用户可写，且磁盘有空间。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): java.io.IOException: Mkdirs failed to create file:/data/out/_temporary/0

  - id: object-store-denied
    title: The object store refused access
    title_zh: 对象存储拒绝了访问
    match:
      - 'Status Code: 403'
      - 'Error Code: AccessDenied'
      - '403 Forbidden'
      - 'AuthorizationPermissionMismatch'
      - 'is not authorized to perform'
      - 'does not have storage.objects'
      - '(AccessDenied)'
      - 'Access Denied (Service'
    unless: ['KubernetesClientException']
    explains: [permission-denied, metastore-unreachable]
    fixes:
      - operations: >-
          Allow the job's role that action on both the bucket and its objects, and on the KMS key; check the bucket's
          policy too.
        zh: 给作业的角色授予对 bucket、对象以及 KMS 密钥的相应权限，并检查 bucket 策略。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): com.amazonaws.services.s3.model.AmazonS3Exception: Access Denied (Service: Amazon S3; Status Code: 403; Error Code: AccessDenied)

  - id: credentials-missing
    title: The credentials for the storage are missing, wrong or expired
    title_zh: 存储凭证缺失、错误或已过期
    match:
      - 'Unable to load AWS credentials'
      - 'No AWS Credentials provided'
      - 'NoAuthWithAWSException'
      - 'ExpiredToken'
      - 'token has expired'
      - 'InvalidAccessKeyId'
      - 'SignatureDoesNotMatch'
      - 'Unable to load credentials from'
      - 'Invalid configuration value detected for fs.azure.account.key'
      - 'Error getting access token from metadata'
      - 'token included in the request is expired'
      - 'Unable to locate credentials'
      - 'Server failed to authenticate the request'
      - 'invalid_grant'
    explains: [object-store-denied, permission-denied]
    fixes:
      - config: >-
          Use a provider that renews itself (an instance or pod role) in spark.hadoop.fs.s3a.aws.credentials.provider,
          on the executors too.
        zh: 在 spark.hadoop.fs.s3a.aws.credentials.provider 中使用可自动续期的凭证（实例或 Pod 角色），executor 也要有。
    sample: |
      Exception in thread "main" org.apache.hadoop.fs.s3a.auth.NoAuthWithAWSException: No AWS Credentials provided by SimpleAWSCredentialsProvider

  - id: kerberos
    title: The Kerberos ticket or delegation token is missing or expired
    title_zh: Kerberos 票据或委托令牌缺失或已过期
    match:
      - 'GSS initiate failed'
      - 'Failed to find any Kerberos tgt'
      - 'Client cannot authenticate via'
      - "can't be found in cache"
      - 'SecretManager$InvalidToken'
      - 'KerberosAuthException'
    explains: [permission-denied, metastore-unreachable]
    fixes:
      - config: Submit with --principal and --keytab, so that Spark renews tokens itself.
        zh: 提交时加上 --principal 和 --keytab，让 Spark 自行续期。
    sample: |
      Exception in thread "main" javax.security.sasl.SaslException: GSS initiate failed

  - id: object-store-throttled
    title: The object store is throttling requests
    title_zh: 对象存储在限流
    match:
      - 'reduce your request rate'
      - 'Error Code: SlowDown'
      - '503 Slow Down'
      - '429 Too Many Requests'
      - 'over the account limit'
      - 'ThrottlingException'
      - 'AWSServiceThrottledException'
      - 'Rate exceeded'
    explains: [retry-finds-file]
    fixes:
      - code: Write fewer, larger files, with fewer tasks at once, over more prefixes.
        zh: 减少文件数、增大单个文件，降低并发，并分散到更多前缀。
      - config: Set spark.hadoop.fs.s3a.retry.throttle.limit=50, or on EMR spark.hadoop.fs.s3.maxRetries=50.
        zh: 设置 spark.hadoop.fs.s3a.retry.throttle.limit=50，EMR 上为 spark.hadoop.fs.s3.maxRetries=50。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): com.amazonaws.services.s3.model.AmazonS3Exception: Please reduce your request rate. (Status Code: 503; Error Code: SlowDown)

  - id: object-store-pool
    title: The connection pool for the object store is exhausted
    title_zh: 对象存储的连接池已耗尽
    match: ['Timeout waiting for connection from pool']
    fixes:
      - config: >-
          Set spark.hadoop.fs.s3a.connection.maximum=500 (on EMR, fs.s3.maxConnections), and close the streams that
          your code opens.
        zh: 设置 spark.hadoop.fs.s3a.connection.maximum=500（EMR 上为 fs.s3.maxConnections），并关闭代码中打开的流。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): com.amazonaws.SdkClientException: Unable to execute HTTP request: Timeout waiting for connection from pool

  - id: wrong-bucket-or-filesystem
    title: The bucket, region or file system in the path is wrong
    title_zh: 路径中的 bucket、区域或文件系统不对
    match:
      - 'NoSuchBucket'
      - 'UnknownStoreException'
      - 'PermanentRedirect'
      - 'AuthorizationHeaderMalformed'
      - 'Wrong FS: *, expected:'
      - 'Incomplete HDFS URI'
      - 'Relative path in absolute URI'
    fixes:
      - config: >-
          Check the path's scheme and authority, and spark.hadoop.fs.s3a.endpoint; in code, get the FileSystem from
          the path.
        zh: 核对路径的协议和主机部分，以及 spark.hadoop.fs.s3a.endpoint；代码中应通过路径获取 FileSystem。
    sample: |
      Exception in thread "main" java.lang.IllegalArgumentException: Wrong FS: s3a://lake/out, expected: hdfs://nn:8020

  - id: hdfs-block-missing
    title: No DataNode can serve a block of the file
    title_zh: 没有 DataNode 能提供文件的某个块
    match: ['BlockMissingException', 'Could not obtain block', 'Cannot obtain block length']
    fixes:
      - operations: Run `hdfs fsck PATH -files -blocks -locations`; bring the DataNodes back, or restore the file.
        zh: 执行 `hdfs fsck PATH -files -blocks -locations`；恢复 DataNode 或还原文件。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): org.apache.hadoop.hdfs.BlockMissingException: Could not obtain block: BP-1:blk_1073741901_1077 file=/data/a.orc

  - id: hdfs-cannot-write
    title: HDFS has no healthy DataNode with room for the write
    title_zh: HDFS 没有健康且有空间的 DataNode 可供写入
    match:
      - 'could only be replicated to'
      - 'could only be written to'
      - 'All datanodes * are bad'
      - 'Failed to replace a bad datanode'
      - 'does not have enough number of replicas'
      - 'Could not get block locations'
      - 'Unable to create new block'
      - 'NotReplicatedYetException'
    fixes:
      - operations: 'Run `hdfs dfsadmin -report`: look for full, dead or unreachable DataNodes.'
        zh: 执行 `hdfs dfsadmin -report`，查找已满、宕机或不可达的 DataNode。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): org.apache.hadoop.ipc.RemoteException(java.io.IOException): File /out/part-3 could only be written to 0 of the 1 minReplication nodes.

  - id: hdfs-quota
    title: An HDFS quota or folder limit is used up
    title_zh: HDFS 配额或目录上限已用尽
    match: ['QuotaExceededException', 'MaxDirectoryItemsExceeded', 'The DiskSpace quota of']
    fixes:
      - operations: Check with `hdfs dfs -count -q -h PATH`; delete or compact files, or have the quota raised.
        zh: 用 `hdfs dfs -count -q -h PATH` 查看；删除或合并文件，或申请提高配额。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): org.apache.hadoop.hdfs.protocol.DSQuotaExceededException: The DiskSpace quota of /user/etl is exceeded

  - id: namenode-unavailable
    title: The NameNode is in safe mode or out of reach
    title_zh: NameNode 处于安全模式或不可达
    match:
      - 'Name node is in safe mode'
      - 'SafeModeException'
      - ':8020 failed on '
      - ':9000 failed on '
      - 'is not supported in state standby'
    unless: ['Trying to failover', 'while connecting to the server']
    fixes:
      - operations: >-
          Check `hdfs dfsadmin -safemode get` and `hdfs haadmin -getAllServiceState`; use the nameservice in paths,
          not one host.
        zh: 检查 `hdfs dfsadmin -safemode get` 和 `hdfs haadmin -getAllServiceState`；路径中使用 nameservice 而不是单个主机。
    sample: |
      Exception in thread "main" org.apache.hadoop.hdfs.server.namenode.SafeModeException: Cannot create directory /out. Name node is in safe mode.

  - id: commit-failed
    title: Output files could not be committed, usually because two writers share a path
    title_zh: 输出文件提交失败，通常是两个写入方共用了一个路径
    match:
      - 'LeaseExpiredException'
      - 'No lease on '
      - 'Failed to rename '
      - 'FileNotFoundException: *_temporary/'
      - 'AlreadyBeingCreatedException'
      - 'FAILED_RENAME'
      - 'does not have any open files'
      - 'Multiple streaming queries are concurrently using'
      - 'Unable to move source'
      - 'PathCommitException'
      - 'NoSuchUpload'
      - 'CONCURRENT_STREAM_LOG_UPDATE'
      - 'Failed to delete * before rename'
    unless: ['Permission denied', 'No space left']
    fixes:
      - operations: Give each job its own output and checkpoint path; on S3 use an S3A committer or a table format.
        zh: 每个作业使用独立的输出和 checkpoint 路径；S3 上使用 S3A committer 或表格式。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): org.apache.hadoop.hdfs.server.namenode.LeaseExpiredException: No lease on /out/_temporary/0/part-3: File does not exist.

  - id: concurrent-commit
    title: Another writer committed to the table first
    title_zh: 另一个写入方先提交了该表
    match:
      - 'ConcurrentAppendException'
      - 'ConcurrentDeleteReadException'
      - 'ConcurrentDeleteDeleteException'
      - 'MetadataChangedException'
      - 'ConcurrentTransactionException'
      - 'ProtocolChangedException'
      - 'CommitFailedException'
      - 'Found conflicting files'
      - 'Found new conflicting delete'
      - 'HoodieWriteConflictException'
      - 'HoodieLockException'
      - 'Missing required files to delete'
    unless: ['Retrying task after failure']
    fixes:
      - code: Name the partition in the MERGE or UPDATE condition so that writers don't overlap, and retry on conflict.
        zh: 在 MERGE 或 UPDATE 条件中写明分区，使写入互不重叠，并在冲突时重试。
    sample: |
      Exception in thread "main" io.delta.exceptions.ConcurrentAppendException: Files were added to partition [day=2025-03-04] by a concurrent update.

  - id: table-history-gone
    title: A version, log or state file that the job needs has been cleaned up
    title_zh: 作业需要的版本、日志或状态文件已被清理
    match:
      - 'Error reading delta file'
      - 'CANNOT_LOAD_STATE_STORE'
      - 'DELTA_TRUNCATED_TRANSACTION_LOG'
      - 'are not contiguous'
      - 'Cannot time travel Delta table to'
      - 'Cannot find snapshot with ID'
      - 'Error reading streaming state file'
      - 'DELTA_MISSING_FILES_UNEXPECTED_VERSION'
    fixes:
      - operations: >-
          Keep lifecycle rules away from _delta_log, metadata and checkpoints, and lengthen retention; restart from a
          version that exists.
        zh: 不要让生命周期规则清理 _delta_log、元数据和 checkpoint，并延长保留期；从仍存在的版本重新开始。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): java.lang.IllegalStateException: Error reading delta file hdfs://nn/ckpt/state/0/3/1.delta of HDFSStateStoreProvider

  - id: metastore-unreachable
    title: The Hive metastore is out of reach, or locked
    title_zh: Hive metastore 不可达或被锁定
    match:
      - 'Could not connect to meta store'
      - 'Unable to instantiate org.apache.hadoop.hive'
      - 'Another instance of Derby'
      - 'MetaException(message:*timed out'
    unless: ['ClassNotFoundException', 'NoClassDefFoundError', 'NoSuchMethodError']
    fixes:
      - operations: >-
          Check hive.metastore.uris and that service; the embedded Derby metastore serves one process at a time.
        zh: 检查 hive.metastore.uris 及该服务；内嵌的 Derby metastore 同一时间只能供一个进程使用。
    sample: |
      Exception in thread "main" org.apache.spark.sql.AnalysisException: MetaException(message:Could not connect to meta store using any of the URIs provided.)

  - id: database-unreachable
    title: A database or broker refused the connection or the login
    title_zh: 数据库或消息服务拒绝了连接或登录
    match:
      - 'Communications link failure'
      - 'The connection attempt failed'
      - 'password authentication failed'
      - 'Access denied for user'
      - 'Login failed for user'
      - 'Network Adapter could not establish'
      - 'The TCP/IP connection to the host'
      - 'PSQLException: Connection to'
      - 'too many clients already'
      - 'Too many connections'
      - 'kafka.common.errors.TimeoutException'
      - 'FAILED_JDBC.CONNECTION'
    fixes:
      - operations: >-
          Test the address and login from an executor's network; each partition opens a connection, so keep
          numPartitions within the server's limit.
        zh: 在 executor 所在网络测试地址和账号；每个分区会建一个连接，numPartitions 不要超过服务端上限。
    sample: |
      Exception in thread "main" com.mysql.cj.jdbc.exceptions.CommunicationsException: Communications link failure

  - id: disk-failure
    title: A disk or mount returns I/O errors
    title_zh: 磁盘或挂载点出现 I/O 错误
    match:
      - 'Input/output error'
      - 'Stale file handle'
      - 'Structure needs cleaning'
      - 'Transport endpoint is not connected'
    explains: [shuffle, executor-lost]
    fixes:
      - operations: Check dmesg and the mount on {{ host or 'that node' }}, and take the node out until it is mended.
        zh: 检查 {{ host or '该节点' }} 的 dmesg 和挂载状态，修复前先下线该节点。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): java.io.IOException: Input/output error

  - id: storage-error
    role: broad
    title: A request to the storage failed
    title_zh: 访问存储的请求失败
    match:
      - 'AmazonS3Exception'
      - 'model.S3Exception'
      - 'Unable to execute HTTP request'
      - 'AbfsRestOperationException'
      - 'GoogleJsonResponseException'
      - 'Premature end of Content-Length'
      - 'HoodieIOException'
      - 'PathIOException'
      - 'Filesystem closed'
      - 'org.apache.hadoop.ipc.RemoteException'
      - 'AWSClientIOException'
      - 'AWSBadRequestException'
      - 'AWSS3IOException'
      - 'SdkClientException'
      - 'azure.storage.StorageException'
      - 'cloud.storage.StorageException'
      - 'hadoop.fs.FSError'
      - 'hadoop.fs.azure.AzureException'
      - 'OSSException'
      - 'InvalidObjectState'
      - 'MultiObjectDeleteException'
      - 'RuntimeIOException'
      - 'EsHadoopNoNodesLeftException'
      - 'RetriesExhaustedException'
      - 'MongoTimeoutException'
      - 'NoHostAvailableException'
      - 'HoodieRollbackException'
      - 'CommitStateUnknownException'
      - 'Failed to delete key'
      - 'HoodieCommitException'
      - 'HoodieRemoteException'
      - 'AWSGlueException'
      - 'deadlock detected'
      - 'Lock wait timeout exceeded'
      - 'SQLRecoverableException'
      - 'An I/O error occurred while sending to the backend'
      - '[FAILED_JDBC.'
      - 'CANNOT_WRITE_STATE_STORE'
      - 'CANNOT_RESTORE_PERMISSIONS_FOR_PATH'
      - 'UNABLE_TO_FETCH_HIVE_TABLES'
    explains: [unreadable-file]
    fixes:
      - operations: >-
          Try the same path from that node with `hadoop fs -ls`; check the endpoint, the network and the service's
          status.
        zh: 在该节点用 `hadoop fs -ls` 访问同一路径；检查 endpoint、网络和服务状态。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): com.amazonaws.SdkClientException: Unable to execute HTTP request: Read timed out

  - id: storage-host-unknown
    title: The storage's host or nameservice {{ name }} is not known
    title_zh: 无法解析存储的主机名或 nameservice {{ name }}
    match: ['UnknownHostException: {name}']
    with: ['NameNodeProxies', 'DistributedFileSystem', 'buildTokenService', 'amazonaws', 'azurebfs']
    fixes:
      - config: Give the job that cluster's hdfs-site.xml (HADOOP_CONF_DIR), or mend the endpoint or DNS.
        zh: 为作业提供该集群的 hdfs-site.xml（HADOOP_CONF_DIR），或修正 endpoint、DNS。
    sample: |
      Exception in thread "main" java.lang.IllegalArgumentException: java.net.UnknownHostException: nameservice1
      	at org.apache.hadoop.security.SecurityUtil.buildTokenService(SecurityUtil.java:466)

  - id: event-log-folder
    title: The folder for event logs is missing or is no folder
    title_zh: 事件日志目录不存在或不是目录
    match: ['FileNotFoundException', 'is not a directory']
    with: ['EventLogFileWriter', 'EventLoggingListener.start']
    fixes:
      - operations: >-
          Create spark.eventLog.dir{% if 'spark.eventLog.dir' in given %} ({{ given['spark.eventLog.dir'] }}){% endif
          %}; Spark doesn't.
        zh: 先创建 spark.eventLog.dir{% if 'spark.eventLog.dir' in given %}（{{ given['spark.eventLog.dir'] }}）{% endif %}；Spark 不会自动创建。
    sample: |
      Exception in thread "main" java.io.FileNotFoundException: File file:/tmp/spark-events does not exist
      	at org.apache.spark.deploy.history.EventLogFileWriter.requireLogBaseDirAsDirectory(EventLogFileWriters.scala:77)

  - id: storage-connection-error
    role: broad
    title: The connection to the storage broke or timed out
    title_zh: 与存储的连接中断或超时
    match:
      - 'SocketTimeoutException'
      - 'SocketException'
      - 'SSLException'
      - 'ConnectException'
      - 'ConnectTimeoutException'
      - 'NoHttpResponseException'
      - 'InterruptedIOException'
      - 'UnknownHostException'
      - 'SSLHandshakeException'
    with: ['hadoop.hdfs.', 'hadoop.fs.s3a', 'amazonaws', 'awssdk', 'azurebfs', 'cloud.hadoop', 'emr.hadoop.fs']
    explains: [unreadable-file, reader-error]
    fixes:
      - operations: >-
          Check the network, proxy and certificates between the nodes and the storage; then raise the client's timeout
          and retries.
        zh: 检查节点与存储之间的网络、代理和证书；再调大客户端的超时和重试次数。
    sample: |
      25/03/04 02:11:09 WARN TaskSetManager: Lost task 3.0 in stage 2.0 (TID 41) (worker-2 executor 1): javax.net.ssl.SSLException: Connection reset
      	at com.amazonaws.services.s3.internal.S3AbortableInputStream.read(S3AbortableInputStream.java:125)
