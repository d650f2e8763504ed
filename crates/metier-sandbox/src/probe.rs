//! Trying the sandbox from the inside.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use tokio_util::sync::CancellationToken;

use crate::{End, Error, Job, platform};

/// Uses its own folder, then tries to read and write in another, and to connect where the shell is able to.
const SCRIPT: &str = r#"
echo own > own && read line < own && echo "$line"
(read line < "$1/secret" && echo read) 2> /dev/null
(echo new > "$1/new" && echo write) 2> /dev/null
(echo > "/dev/tcp/127.0.0.1/$2" && echo connect) 2> /dev/null
exit 0
"#;

/// Runs a script that tries to get out. Returns what the sandbox is made of here, or why there is none.
pub fn probe() -> Result<String, Error> {
    try_to_escape(|job| {
        let finished = job.run(&CancellationToken::new(), &mut |_| false)?;
        Ok(if finished.end == End::Exited(0) { finished.stdout } else { finished.stderr })
    })?;
    Ok(platform::describe())
}

/// `run` returns what the job printed.
pub(crate) fn try_to_escape(run: impl FnOnce(&Job) -> Result<Vec<u8>, Error>) -> Result<(), Error> {
    let (inside, outside) = (tempfile::tempdir()?, tempfile::tempdir()?);
    std::fs::write(outside.path().join("secret"), "secret\n")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let port = listener.as_ref().map_or(Ok(0), |listener| io::Result::Ok(listener.local_addr()?.port()))?;
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let printed = run(&Job {
        program: shell.into(),
        args: vec!["-c".into(), SCRIPT.into(), "probe".into(), outside.path().into(), port.to_string().into()],
        working_dir: inside.path().to_owned(),
        write: vec![inside.path().canonicalize()?],
        ..Job::default()
    })?;
    match String::from_utf8_lossy(&printed).trim() {
        "own" => Ok(()),
        other => Err(Error::NoSandbox(format!("a probe should have printed `own` alone, and printed {other:?}"))),
    }
}
