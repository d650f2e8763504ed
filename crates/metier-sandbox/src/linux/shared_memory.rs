//! A `/dev/shm` of the job's own. The machine's is shared with other programs, so without namespaces there is none.

use std::ffi::CStr;
use std::io;
use std::ptr::null;

use rustix::fs::{Mode, OFlags};

use super::checked;
use crate::Job;

pub(super) struct SharedMemory {
    /// The lines that map the user and the group to themselves. Root needs none, and would lose its rights by them.
    maps: Option<[String; 2]>,
}

impl SharedMemory {
    pub fn for_job(job: &Job) -> Option<Self> {
        let (user, group) = (rustix::process::geteuid(), rustix::process::getegid());
        let would_hide_files = job.read.iter().chain(&job.write).any(|path| path.starts_with("/dev/shm"));
        // Ubuntu then lets a process into a user namespace, but gives it no rights and no identity there.
        let is_restricted = || {
            std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
                .is_ok_and(|flag| flag.starts_with(b"1"))
        };
        let is_possible = job.shared_memory && !would_hide_files && (user.is_root() || !is_restricted());
        let maps = || [user.as_raw(), group.as_raw()].map(|id| format!("{id} {id} 1"));
        is_possible.then(|| Self { maps: (!user.is_root()).then(maps) })
    }

    /// Runs in the child. It only makes system calls.
    pub fn mount(&self) -> io::Result<()> {
        let user_namespace = if self.maps.is_some() { libc::CLONE_NEWUSER } else { 0 };
        // SAFETY: this call takes no memory.
        checked(unsafe { libc::unshare(libc::CLONE_NEWNS | user_namespace) }.into())?;
        if let Some([user, group]) = &self.maps {
            write(c"/proc/self/uid_map", user)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/gid_map", group)?;
        }
        // Otherwise the mount would show outside.
        // SAFETY: the strings end in a zero, and the null pointers are allowed with these flags.
        checked(unsafe { libc::mount(null(), c"/".as_ptr(), null(), libc::MS_REC | libc::MS_SLAVE, null()) }.into())?;
        let (kind, options) = (c"tmpfs".as_ptr(), c"size=64m,nr_inodes=4096".as_ptr().cast());
        // SAFETY: the strings end in a zero.
        checked(
            unsafe { libc::mount(kind, c"/dev/shm".as_ptr(), kind, libc::MS_NOSUID | libc::MS_NODEV, options) }.into(),
        )
    }
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    rustix::io::write(rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?, text.as_bytes())?;
    Ok(())
}
