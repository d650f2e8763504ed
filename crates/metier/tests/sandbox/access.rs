use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixDatagram, UnixListener};

use metier_testkit::Ran;
use serde_json::json;

use crate::place::{Place, System, everywhere};

#[test]
fn a_script_reads_its_parameters_and_changes_nothing() {
    everywhere(|place| {
        let (given, secret) =
            (place.home.write("data/given.txt", "given"), place.home.write("data/secret.txt", "secret"));
        let before = given.metadata().unwrap();
        let folder = given.parent().unwrap();
        let reads = [format!("assert open({given:?}).read() == 'given'"), "open('SKILL.md').read()".to_owned()];
        let others = [
            format!("open({secret:?})"),
            format!("os.listdir({folder:?})"),
            format!("os.symlink({secret:?}, os.environ['TMPDIR'] + '/link'); open(os.environ['TMPDIR'] + '/link')"),
            format!("os.link({secret:?}, os.environ['TMPDIR'] + '/hard')"),
            format!(
                "os.symlink({secret:?}, os.environ['TMPDIR'] + '/mode'); os.chmod(os.environ['TMPDIR'] + '/mode', 0)"
            ),
            format!("open({given:?}, 'a')"),
            format!("os.open({given:?}, os.O_RDONLY | os.O_TRUNC)"),
            format!("os.truncate({given:?}, 0)"),
            format!("os.chmod({given:?}, 0)"),
            format!("os.fchmod(os.open({given:?}, os.O_RDONLY), 0)"),
            format!("os.chown({given:?}, os.getuid(), os.getgid())"),
            format!("os.utime({given:?}, (0, 0))"),
            format!("os.setxattr({given:?}, 'user.a', b'b')"),
            format!("os.remove({given:?})"),
            format!("open({folder:?} + '/new', 'w')"),
            "open('SKILL.md', 'a')".to_owned(),
            "open(f'/proc/{os.getppid()}/environ', 'rb').read()".to_owned(),
            "open(f'/proc/{os.getppid()}/cmdline', 'rb').read()".to_owned(),
        ];
        assert_eq!(place.allowed("py", &[&reads[..], &others].concat(), &["file=data/given.txt"]), json!(reads));
        let after = given.metadata().unwrap();
        assert_eq!((after.len(), after.mode(), after.mtime()), (before.len(), before.mode(), before.mtime()));
    });
}

#[test]
fn its_own_folders_work_as_any_other() {
    everywhere(|place| {
        let mut code =
            "set -e; cd $TMPDIR; mkdir a; echo kept > a/b; mv a/b $METIER_CACHE_DIR/b; cat $METIER_CACHE_DIR/b"
                .to_owned();
        if !place.is(System::NoTracing) {
            code += "; echo 'exit 0' > a/run; chmod +x a/run; touch -d @86400 a/run; tar cf a.tar a; rm -r a; tar xf a.tar; \
                     cp -a a c; c/run; test $(stat -c %Y c/run) = 86400";
        }
        assert_eq!(place.prints("sh", &code, &[]), "kept");
        assert_eq!(place.prints("sh", "cat $METIER_CACHE_DIR/b; ls $TMPDIR", &[]), "kept");
    });
}

#[test]
fn the_network_and_the_environment_need_a_grant() {
    everywhere(|place| {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let (stream, datagram) = (place.home.path("stream"), place.home.path("datagram"));
        let _listeners = (UnixListener::bind(&stream).unwrap(), UnixDatagram::bind(&datagram).unwrap());
        let note = place.home.write(place.home.user_dir().join("notes/a"), "note");
        let (tcp, udp) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
        let granted = [
            format!("socket.socket().connect(('127.0.0.1', {tcp}))"),
            format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))"),
            format!("open({note:?})"),
        ];
        let never = [
            format!("socket.socket(socket.AF_UNIX).connect({stream:?})"),
            format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {datagram:?})"),
        ];
        let all = [&granted[..], &never].concat();
        assert_eq!(place.allowed("py", &all, &[]), json!([]));

        let denial = place.run("online", "pass", &[]);
        assert_eq!(denial["suggestion"], "If you trust it, run: metier grant lab");
        Ran::of(&mut place.command(&["grant", "lab"])).exits(0);
        assert_eq!(place.allowed("online", &all, &[]), json!(granted));
        assert_eq!(place.allowed("py", &all, &[]), json!([]), "only the action that asks gets it");

        let seen = |action| {
            let code = "code=import os; print([name for name in os.environ if name.endswith('_KEY')])";
            let mut command = place.command(&["run", action, code]);
            Ran::of(command.env("SERVICE_KEY", "a").env("OTHER_KEY", "b")).exits(0).stdout
        };
        assert_eq!((seen("lab:py").trim(), seen("lab:online").trim()), ("[]", "['SERVICE_KEY']"));
    });
}

#[test]
fn a_grant_is_to_one_folder_with_one_content() {
    let place = Place::new(System::AsStarted);
    let is_granted = || place.run("online", "pass", &[])["status"] == "ok";
    place.home.run(&["grant", "lab"]).exits(0);
    assert!(is_granted());
    for name in ["helper.py", "node_modules/a/index.js", "__pycache__/a.pyc"] {
        let extra = place.home.write(format!(".agents/skills/lab/{name}"), "");
        assert!(place.run("online", "pass", &[])["message"].as_str().unwrap().contains("files have changed"));
        std::fs::remove_file(extra).unwrap();
    }
    assert!(is_granted());

    std::fs::rename(place.home.path(".agents"), place.home.path(".claude")).unwrap();
    assert!(!is_granted());
    std::fs::rename(place.home.path(".claude"), place.home.path(".agents")).unwrap();
    assert_eq!(place.home.run(&["grant", "--json"]).json()["grants"][0]["skill"], "lab");
    place.home.run(&["grant", "lab", "--revoke"]).exits(0);
    assert!(!is_granted());
}

#[test]
fn other_processes_are_out_of_reach_and_its_own_are_not() {
    everywhere(|place| {
        // metier, which started the script, is a process of the same user.
        let statements = [
            "os.kill(os.getppid(), 0)",
            "os.killpg(os.getpgid(os.getppid()), 0)",
            "os.setpriority(os.PRIO_PROCESS, os.getppid(), 19)",
            "os.sched_setaffinity(os.getppid(), os.sched_getaffinity(0))",
            "import resource; resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))",
        ];
        assert_eq!(place.allowed("py", &statements.map(str::to_owned), &[]), json!([]));
        if !place.is(System::NoTracing) {
            let code = "sleep 60 & kill $!; wait $!; echo $?; timeout 0.05 sleep 60; echo $?";
            assert_eq!(place.prints("sh", code, &[]), "143\n124");
        }
    });
}

#[test]
fn root_reads_the_private_file_of_another_user_that_it_is_given() {
    let place = Place::new(System::AsStarted);
    let log = place.home.write("private.log", "line");
    std::fs::set_permissions(&log, std::fs::Permissions::from_mode(0o600)).unwrap();
    // For any other user this fails, and the file is simply their own.
    let _ = std::os::unix::fs::chown(&log, Some(65534), Some(65534));
    assert_eq!(place.prints("sh", "cat $1", &["file=private.log"]), "line");
}

#[test]
fn with_no_sandbox_only_our_own_tools_run_unasked() {
    let place = Place::new(System::NoLandlock);
    let refusal = place.run("sh", "echo ran", &[]);
    assert!(refusal["suggestion"].as_str().unwrap().contains("--allow-unconfined"), "{refusal}");
    place.home.write("metier.toml", "allow_unconfined = true\n");
    assert_eq!(place.run("sh", "echo ran", &[])["status"], "error", "a checkout can't say so");
    let allowed = place.run("sh", "echo ran", &["--allow-unconfined"]);
    assert_eq!((&allowed["data"], &allowed["warnings"]), (&json!("ran"), &json!(["it ran with no sandbox"])));

    let table = place.home.write("prices.csv", "item,price\ntea,3\n");
    Ran::of(&mut place.command(&["run", "table-parse", "file=prices.csv"])).exits(0);
    let manifest = format!(
        "actions: {{read: {{input: {{properties: {{file: {{default: {table:?}}}}}}}, run: [metier, tool, table-parse]}}}}"
    );
    place.home.write(place.home.skill("sly", "Reads.", "").join("metier.yaml"), manifest);
    assert!(Ran::of(&mut place.command(&["run", "sly"])).exits(2).stderr.contains("no sandbox"));
}
