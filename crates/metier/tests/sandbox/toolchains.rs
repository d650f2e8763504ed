use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use metier_testkit::Ran;
use serde_json::json;

use crate::place::{Place, System, everywhere};

fn run_with_path(place: &Place, folder: &Path, action: &str, code: &str) -> Ran {
    let mut command = place.command(&["run", action, &format!("code={code}")]);
    Ran::of(command.env("PATH", format!("{}:/usr/bin:/bin", folder.display())))
}

fn program(place: &Place, path: &Path, text: &str) {
    std::fs::set_permissions(place.home.write(path, text), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn ordinary_python_works() {
    everywhere(|place| {
        let code = "import asyncio, getpass, mimetypes, sqlite3, ssl, subprocess, tempfile, uuid, zoneinfo\n\
                    asyncio.run(asyncio.sleep(0)); getpass.getuser(); ssl.create_default_context(); uuid.uuid4()\n\
                    sqlite3.connect(tempfile.mktemp()).execute('create table t (a)')\n\
                    print(mimetypes.guess_type('a.csv')[0], subprocess.check_output(['sh', '-c', 'echo 好'], text=True))";
        assert_eq!(place.prints("py", code, &[]), "text/csv 好");
    });
}

#[test]
fn ordinary_node_works() {
    let code = "const fs = require('fs'), file = require('os').tmpdir() + '/a'; fs.writeFileSync(file, 'a');\
                require('child_process').exec(`cat ${file}`, (_, out) => console.log(JSON.stringify([out, 'code' in JSON.parse(fs.readFileSync(0))])))";
    assert_eq!(Place::new(System::AsStarted).prints("js", code, &[]), json!(["a", true]));
}

#[test]
fn multiprocessing_works_wherever_namespaces_do() {
    let has_namespaces =
        Command::new("unshare").args(["-Urm", "mount", "-t", "tmpfs", "tmpfs", "/dev/shm"]).status().unwrap().success();
    for system in [System::AsStarted, System::OrdinaryUser, System::Container] {
        let code = "import multiprocessing as m; print(m.get_context('fork').Pool(2).map(abs, [-1, -2]))";
        let outcome = Place::new(system).run("py", code, &[]);
        assert_eq!(outcome["data"] == json!([1, 2]), has_namespaces && system != System::Container, "{outcome}");
    }
}

#[test]
fn a_virtual_environment_brings_its_packages_and_not_its_neighbours() {
    let place = Place::new(System::AsStarted);
    let venv = place.home.path(".venv");
    Ran::of(Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&venv)).exits(0);
    let version = venv.join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
    place.home.write(version.join("site-packages/ours.py"), "NAME = 'from the venv'");
    let secret = place.home.write(".env", "secret");
    let run = |action, code: &str| run_with_path(&place, &venv.join("bin"), action, code);
    assert_eq!(run("lab:py", "import ours; print(ours.NAME)").stdout, "from the venv\n");
    assert_eq!(run("lab:sh", "python -c 'import ours; print(ours.NAME)'").stdout, "from the venv\n");
    run("lab:py", &format!("open({secret:?})")).exits(2);
}

#[test]
fn version_managers_give_the_chosen_interpreter() {
    let place = Place::new(System::AsStarted);
    let user = place.home.user_dir();
    program(&place, &user.join(".pyenv/shims/python3"), "#!/bin/sh\nexit 1");
    place.home.write(user.join(".pyenv/version"), "3.1\n");
    for version in [".pyenv/versions/3.1", ".pyenv/versions/3.2", ".nvm/versions/node/v1"] {
        place.home.write(user.join(version).join("lib/name"), version);
        for name in ["python3", "node"] {
            program(&place, &user.join(version).join("bin").join(name), "#!/bin/sh\ncat ${0%/*}/../lib/name");
        }
    }
    let used = |folder: &str, action| run_with_path(&place, &user.join(folder), action, "").exits(0).stdout;
    assert_eq!(used(".pyenv/shims", "lab:py"), ".pyenv/versions/3.1\n");
    place.home.write(".python-version", "3.2\n");
    assert_eq!(used(".pyenv/shims", "lab:py"), ".pyenv/versions/3.2\n");
    assert_eq!(used(".nvm/versions/node/v1/bin", "lab:js"), ".nvm/versions/node/v1\n");
}
