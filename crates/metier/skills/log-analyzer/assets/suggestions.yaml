# The first entry with a text that an error holds, in any letter case, gives its suggestion.
- match: [No space left, ENOSPC, disk full, disk is full, not enough space, 磁盘空间不足, 磁盘已满]
  en: "Free space or inodes: check `df -h` and `df -i`."
  zh: 清理磁盘：用 `df -h` 和 `df -i` 查看空间与 inode。
- match: [StackOverflow, RecursionError, Maximum call stack]
  en: Find the frames that repeat, and end the recursion.
  zh: 找到重复的栈帧，修正递归的终止条件。
- match: [OutOfMemory, MemoryError, out of memory, oom-kill, OOMKilled, Cannot allocate memory, 内存不足, 内存溢出]
  en: Take a heap dump to see what grows before you raise the limit.
  zh: 先用堆转储查明什么在增长，再考虑调大内存。
- match: [Too many open files, EMFILE]
  en: Look for unclosed files and sockets with `lsof -p`; check `ulimit -n`.
  zh: 用 `lsof -p` 查找未关闭的文件和连接，并检查 `ulimit -n`。
- match: [deadlock, Lock wait timeout, could not obtain lock, 死锁]
  en: Take locks in one order, shorten transactions, and retry.
  zh: 统一加锁顺序，缩短事务，并加入重试。
- match: [Connection is not available, pool exhausted, pool is full, too many connections, too many clients, QueuePool limit, Could not get a resource, 连接池]
  en: Find what holds connections (slow queries, leaks) before enlarging the pool.
  zh: 先查明连接被谁占用（慢查询或泄漏），再扩大连接池。
- match: [RejectedExecution, queue is full, queue full]
  en: "Work arrives faster than it is done: find the slow step, or limit the rate."
  zh: 任务堆积：找出变慢的环节，或对入口限流。
- match: [UnknownHost, ENOTFOUND, EAI_AGAIN, no such host, Name or service not known, could not resolve, gaierror]
  en: Check the host's name and DNS from this machine.
  zh: 在本机检查主机名拼写和 DNS 解析。
- match: [refused, ConnectException, No route to host, NoRouteToHost, unreachable, 连接失败, 连接被拒绝]
  en: Check that the other service was up then, and its address and port.
  zh: 确认对端服务当时在运行，且地址和端口正确。
- match: [certificate, SSLHandshake, SSLError, x509, PKIX, 证书]
  en: Check the certificate's expiry, names and chain of trust.
  zh: 检查证书的有效期、域名和信任链。
- match: [Address already in use, EADDRINUSE, BindException]
  en: Find the process on that port with `ss -ltnp`.
  zh: 用 `ss -ltnp` 查看端口被哪个进程占用。
- match: [timeout, timed out, deadline exceeded, HTTP 504, 超时]
  en: Check the load and latency of what was called; raise the timeout last.
  zh: 先查被调用方的负载和耗时，最后再考虑调大超时。
- match: [Connection reset, ECONNRESET, Broken pipe, BrokenPipe, EPIPE, prematurely closed, Communications link failure]
  en: "The peer closed the connection: check its restarts and idle timeouts."
  zh: 对端关闭了连接：检查其是否重启，以及空闲超时设置。
- match: [HTTP 502, HTTP 503, Bad Gateway, Service Unavailable, no live upstreams, circuit breaker]
  en: "The service behind was down or overloaded: read its log for that time."
  zh: 后端服务不可用或过载：查看它在该时段的日志。
- match: [HTTP 500]
  en: Read the application's own log for these requests.
  zh: 查看应用自身日志中这些请求的报错。
- match: [Too Many Requests, rate limit, throttl, 限流]
  en: Back off between retries, or ask for a higher quota.
  zh: 重试时加入退避，或申请更高配额。
- match: [Permission denied, PermissionError, AccessDenied, EACCES, Forbidden, 权限]
  en: Check which account runs this, and its rights on the target.
  zh: 确认运行账号及其对目标的权限。
- match: [authentication, Unauthorized, Access denied for user, Failed password, invalid token, token expired, 认证失败, 登录失败]
  en: Check for expired credentials, and whether one source keeps guessing.
  zh: 检查凭据是否过期，以及是否有来源在反复尝试。
- match: [FileNotFound, NoSuchFile, No such file, ENOENT, 文件不存在]
  en: Check the path, the working directory, and what should create the file.
  zh: 检查路径、工作目录，以及应当生成该文件的步骤。
- match: [ClassNotFound, NoClassDefFound, NoSuchMethod, ModuleNotFound, ImportError, Cannot find module]
  en: "A dependency is missing or of another version: compare with the build."
  zh: 依赖缺失或版本冲突：与构建时的依赖对比。
- match: [duplicate key, Duplicate entry, DuplicateKey, constraint, IntegrityError]
  en: Look for repeated requests or bad references; make the write idempotent.
  zh: 排查重复请求或无效引用，并让写入幂等。
- match: [NullPointer, NullReference, NoneType, nil pointer, of undefined, of null, 空指针]
  en: Go to the trace's first frame of your own, and handle the missing value.
  zh: 定位到栈中第一处业务代码，处理空值。
- match: [IndexOutOfBounds, IndexError, KeyError, out of range, NoSuchElement]
  en: Check for empty or incomplete data before the look-up.
  zh: 取值前检查数据是否为空或缺少字段。
- match: [ConcurrentModification, concurrent map]
  en: Guard the collection with a lock, or change a copy.
  zh: 给集合加锁，或改为修改其副本。
- match: [JsonParse, JSONDecode, JsonMapping, NumberFormat, ParseException, Unexpected token, UnicodeDecode, 解析失败]
  en: Log the input that fails to parse, and validate it where it enters.
  zh: 记录解析失败的输入，并在入口处校验。
- match: [ZeroDivision, by zero, ArithmeticException]
  en: Handle a divisor of zero.
  zh: 处理除数为零的情况。
- match: [ClassCast, TypeError, AttributeError]
  en: "A value has another type than expected: check what produced it."
  zh: 值的类型与预期不符：检查它的来源。
- match: [IllegalArgument, ValueError, ValidationError, 参数]
  en: Find the caller that sends this value, and validate it earlier.
  zh: 找到传入该值的调用方，并提前校验。
- match: [SQLException, SQLSyntax, SQLGrammar, OperationalError, ProgrammingError, SQLSTATE]
  en: Run the statement by hand, and check that migrations were applied.
  zh: 手工执行该语句，并确认数据库迁移已完成。
- match: [slow query, 慢查询]
  en: Read the query's plan, and look for a missing index.
  zh: 查看执行计划，确认是否缺少索引。
- match: [segfault, Segmentation fault, core dumped, SIGSEGV]
  en: Open the core dump (`coredumpctl gdb`), and check recent upgrades.
  zh: 分析 core 文件（`coredumpctl gdb`），并检查近期升级。
- en: Read the lines before the example, and check what changed when it began.
  zh: 查看示例前后的日志，并确认首次出现时有何变更。
