use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::Ran;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// A real PostgreSQL with an empty database, on a free port of loopback. It is stopped and removed on drop.
pub struct Postgres {
    folder: tempfile::TempDir,
    port: u16,
    is_root: bool,
}

/// On `PATH`, or where Debian keeps it.
fn program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let folders = debian.map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    folders.map(|folder| folder.join(name)).find(|path| path.is_file()).expect("PostgreSQL is not installed")
}

impl Postgres {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder, port, is_root };
        server
            .run("initdb", &["--no-sync", "--auth=trust", "--username=metier", "--encoding=UTF8", "--no-locale"])
            .exits(0);
        server.resume();
        server
    }

    pub fn url(&self) -> String {
        format!("postgres://metier@127.0.0.1:{}/postgres", self.port)
    }

    /// Takes the server away, and keeps its data.
    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "--mode=fast"]).exits(0);
    }

    /// Brings it back on the same port.
    pub fn resume(&self) {
        let options = format!("-h 127.0.0.1 -p {} -c unix_socket_directories= -c fsync=off", self.port);
        self.run("pg_ctl", &["start", "--log=log", "-o", &options]).exits(0);
    }

    fn run(&self, name: &str, args: &[&str]) -> Ran {
        let mut command = Command::new(program(name));
        command.args(args).current_dir(self.folder.path()).env("PGDATA", self.folder.path().join("data"));
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::of(&mut command)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }
}
