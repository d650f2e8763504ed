use std::fs::read_to_string;
use std::process::Command;

use metier_testkit::{Home, Ran};

use crate::{assert_fails, data, lab, run};

const UPPER: &str = "import sys\ntext = open(sys.argv[1]).read().upper()\nopen(sys.argv[-1], 'w').write(text)";

#[test]
fn a_script_is_found_and_runs_with_no_run_bit() {
    let home = lab(&[("scripts/greet", "#!/usr/bin/env bash\necho \"hello $1 $(cat)\"")]);
    assert_eq!(home.run_with_input(&["run", "lab", "--", "scripts"], "there").exits(0).stdout, "hello scripts there\n");
    home.write(".agents/skills/lab/scripts/other.js", "console.log('other', process.argv[2])");
    assert_fails(
        &run(&home, &["lab", "--", "x"]),
        "several scripts; name one as the first argument: scripts/greet, scripts/other.js",
    );
    assert_eq!(data(&home, &["lab", "--", "other.js", "--help"]), "other --help");
    assert_eq!(data(&home, &["lab:other", "--", "1"]), "other 1");
    assert_fails(&run(&home, &["lab:../../outside.sh", "--", "1"]), "has no script");
}

#[test]
fn scripts_saved_on_windows_run_the_same() {
    let shell = "\u{feff}#!/bin/sh -e\r\nset -u\r\necho \"${0##*/} $1\"\r\n";
    let home = lab(&[("a.sh", shell), ("b.py", "\u{feff}#!/usr/bin/env python\r\nprint('好')\r\n")]);
    assert_eq!(data(&home, &["lab", "--", "a.sh", "x"]), "a.sh x");
    assert_eq!(data(&home, &["lab", "--", "b.py"]), "好");
}

#[test]
fn what_it_writes_goes_where_the_user_said_and_overwrites_nothing() {
    let home = lab(&[("scripts/upper.py", UPPER), ("assets/own.txt", "own")]);
    let input = home.write("in/a.txt", "text");
    let elsewhere = home.user_dir().join("b.txt");
    for (args, written) in [
        (["in/a.txt", "out.txt"], home.path("out.txt")),
        (["in/a.txt", "./dot.txt"], home.path("dot.txt")),
        ([input.to_str().unwrap(), elsewhere.to_str().unwrap()], elsewhere.clone()),
    ] {
        let outcome = run(&home, &[&["lab", "--"], &args[..]].concat());
        assert_eq!(read_to_string(&written).unwrap(), "TEXT", "{outcome}");
    }
    data(&home, &["lab", "--", "in/a.txt"]);
    assert_eq!([input, home.path("in/a-2.txt")].map(|path| read_to_string(path).unwrap()), ["text", "TEXT"]);
    data(&home, &["lab", "--", "assets/own.txt", "out.txt"]);
    assert_eq!(["out.txt", "out-2.txt"].map(|name| read_to_string(home.path(name)).unwrap()), ["TEXT", "OWN"]);
}

#[test]
fn files_that_the_user_did_not_name_go_to_the_output_folder() {
    let home = lab(&[("make.sh", "echo made > metier.toml; mkdir -p $1; echo page > $1/1.txt")]);
    let printed = home.run(&["run", "lab", "--", "pages"]).exits(0).stdout;
    assert_eq!(printed, "Done.\n\nWrote metier-output/metier.toml\nWrote pages/1.txt\n");
}

/// A wheel of one module, made by hand, so that no index is needed.
fn wheel(home: &Home, name: &str) {
    let code = format!(
        "import zipfile\nwith zipfile.ZipFile('{name}-1.0-py3-none-any.whl', 'w') as z:\n \
         z.writestr('{name}.py', 'NAME = \"{name}\"'); info = '{name}-1.0.dist-info/'\n \
         z.writestr(info + 'METADATA', 'Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n')\n \
         z.writestr(info + 'WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')\n \
         z.writestr(info + 'RECORD', '')"
    );
    Ran::of(Command::new("python3").args(["-c", &code]).current_dir(home.path(".agents/skills/lab/wheels"))).exits(0);
}

#[test]
fn packages_install_on_request_for_that_skill_alone() {
    let script =
        "# /// script\n# dependencies = ['inlined']\n# ///\nimport inlined, listed\nprint(inlined.NAME, listed.NAME)";
    let requirements = "--no-index\n--find-links wheels\nlisted==1.0  # pinned\n";
    let home = lab(&[("use.py", script), ("requirements.txt", requirements), ("wheels/README", "")]);
    ["inlined", "listed"].iter().for_each(|name| wheel(&home, name));
    assert_fails(&run(&home, &["lab"]), "run: metier deps lab");
    home.run(&["deps", "lab"]).exits(0);
    assert_eq!(data(&home, &["lab"]), "inlined listed");
    home.write(home.skill("other", "Another.", "").join("use.py"), "import listed");
    assert_fails(&run(&home, &["other"]), "No module named");

    home.write(".agents/skills/lab/requirements.txt", "./wheels\n");
    assert!(home.run(&["deps", "lab"]).exits(2).stderr.contains("has to be built, which runs its code"));
    assert_eq!(data(&home, &["lab"]), "inlined listed");
    home.run(&["deps", "lab", "--remove"]).exits(0);
    assert_fails(&run(&home, &["lab"]), "No module named");
}
