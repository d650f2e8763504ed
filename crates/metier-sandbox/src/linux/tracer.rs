//! Follows every process of a job. None starts unseen, and the kernel kills them all if this thread dies.

use std::collections::HashSet;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use libc::{c_int, c_long, pid_t};

use super::cpu::Stopped;
use super::{attributes, filter, group_of};
use crate::family::{Family, kill};
use crate::{End, Job, Limit};

/// Threads, and ended processes that nobody reaped, each use up one of the machine's process numbers.
const MAX_TASKS: usize = 4096;
const OURS_ALONE: c_int = libc::__WALL | libc::__WNOTHREAD;
const OPTIONS: c_int = libc::PTRACE_O_EXITKILL
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP;

/// Returns the leader's status, once no process of the job is left.
pub(super) fn trace(leader: pid_t, job: &Job, family: &Family) -> ExitStatus {
    let mut tracer = Tracer { leader, job, family, tasks: HashSet::new(), ended: Vec::new(), status: None };
    loop {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        let task = unsafe { libc::waitpid(-1, &raw mut status, OURS_ALONE) };
        match task {
            ..0 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            ..0 => return tracer.finish(),
            _ if libc::WIFSTOPPED(status) => tracer.on_stop(task, status),
            _ => tracer.on_end(task, status),
        }
    }
}

struct Tracer<'a> {
    leader: pid_t,
    job: &'a Job,
    family: &'a Family,
    /// The living threads, those that lead a process too.
    tasks: HashSet<pid_t>,
    ended: Vec<pid_t>,
    /// The leader's, once it has ended.
    status: Option<c_int>,
}

impl Tracer<'_> {
    fn on_stop(&mut self, task: pid_t, status: c_int) {
        let is_new = self.tasks.insert(task);
        if self.status.is_some() || (is_new && !self.admit(task)) {
            return kill(task);
        }
        let (event, signal) = (status >> 16, libc::WSTOPSIG(status));
        if event == libc::PTRACE_EVENT_SECCOMP && self.judge(task).is_err() {
            return kill(task);
        }
        // These are stops for our sake, not signals that the task is to get.
        let is_ours = event != 0 || signal == libc::SIGSTOP || (is_new && signal == libc::SIGTRAP);
        request(libc::PTRACE_CONT as c_long, task, if is_ours { 0 } else { signal });
    }

    fn admit(&mut self, task: pid_t) -> bool {
        if task == self.leader && !request(libc::PTRACE_SETOPTIONS as c_long, task, OPTIONS) {
            return false;
        }
        let mut members = self.family.members();
        members.traced.extend(is_process(task).then_some(task));
        let processes = members.traced.len();
        drop(members);
        if self.tasks.len() + self.ended.len() > MAX_TASKS {
            self.ended.retain(|&process| is_process(process));
        }
        let fits = processes <= self.job.limits.processes as usize && self.tasks.len() + self.ended.len() <= MAX_TASKS;
        if !fits {
            self.family.stop(End::Over(Limit::Processes));
        }
        fits
    }

    fn on_end(&mut self, task: pid_t, status: c_int) {
        self.tasks.remove(&task);
        let mut members = self.family.members();
        self.ended.extend(members.traced.take(&task));
        if task == self.leader {
            self.status = Some(status);
            members.leader = None;
            members.traced.iter().copied().for_each(kill);
        }
    }

    fn finish(self) -> ExitStatus {
        // As a container's first process we inherit the dead whose parents never reaped them.
        for &process in self.ended.iter().filter(|_| std::process::id() == 1) {
            let _ =
                rustix::process::waitpid(rustix::process::Pid::from_raw(process), rustix::process::WaitOptions::NOHANG);
        }
        ExitStatus::from_raw(self.status.unwrap_or(libc::SIGKILL))
    }

    /// Lets a call that the filter stopped go on, or answers in its place.
    fn judge(&self, task: pid_t) -> io::Result<()> {
        let stopped = Stopped::of(task)?;
        let (call, [first, ..]) = stopped.call();
        if filter::SIGNALS.contains(&call) || filter::ON_A_PROCESS.contains(&call) {
            return if self.owns(first as pid_t) { Ok(()) } else { stopped.answer(-i64::from(libc::ESRCH)) };
        }
        let failure = attributes::change(&stopped, &self.job.write).err();
        stopped.answer(failure.map_or(0, |error| -i64::from(error.raw_os_error().unwrap_or(libc::EPERM))))
    }

    /// Whether `target`, as `kill` reads it, is a process or a group of the job.
    fn owns(&self, target: pid_t) -> bool {
        match target {
            0 => true,
            -1 => false,
            ..0 => self.family.processes().into_iter().any(|process| -group_of(process) == target),
            // The kernel knows of a new process before we have seen it.
            // SAFETY: the structure is plain numbers, and outlives the call.
            _ => unsafe {
                let mut unused = std::mem::zeroed();
                let peek = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | OURS_ALONE;
                libc::waitid(libc::P_PID, target as libc::id_t, &raw mut unused, peek) == 0
            },
        }
    }
}

fn request(request: c_long, task: pid_t, data: c_int) -> bool {
    // SAFETY: the requests made here take no memory.
    unsafe { libc::syscall(libc::SYS_ptrace, request, task as c_long, 0_usize, data as c_long) == 0 }
}

/// Whether `task` exists and leads its process.
fn is_process(task: pid_t) -> bool {
    // SAFETY: signal 0 is not sent.
    unsafe { libc::syscall(libc::SYS_tgkill, task, task, 0) == 0 }
}
