//! Interpreters named by a command or a `#!` line, and toolchains outside the system's folders.

use std::process::Command;

use super::expecting_42;
use crate::support::{Project, Run, need, skip, tiers};

/// Runs the judge with the project's `folder` first on `PATH`.
fn run_with_path(project: &Project, folder: &str, arguments: &[&str]) -> Run {
    let path = format!("{}:{}", project.path(folder).display(), std::env::var("PATH").unwrap());
    Run::of(project.command(&["run"]).args(arguments).env("PATH", path))
}

#[test]
fn an_interpreter_may_be_named_by_a_command_a_first_line_or_a_wrapper() {
    if !need("python3") {
        return;
    }
    let project = expecting_42("");
    project.write("sol.py", "print(42)").write("sol", "#!/usr/bin/env python3\r\nprint(42)\r\n");
    project.script("wrapper", "exec python3 -c 'print(42)'");
    for tier in tiers() {
        for submission in [&["--", "python3", "sol.py"][..], &["./sol"], &["./wrapper"]] {
            project.run(&[&["--sandbox", tier], submission].concat()).gets("AC");
        }
    }
}

#[test]
fn a_first_line_chooses_pypy() {
    if need("pypy3") {
        let source = "#!/usr/bin/env pypy3\nimport __pypy__\nprint(42)";
        expecting_42("").write("a.py", source).run(&["a.py"]).gets("AC");
    }
}

#[test]
fn a_missing_interpreter_is_no_verdict() {
    let run = expecting_42("").write("sol", "#!/usr/bin/env no-such-language\n").run(&["./sol"]);
    assert!(run.exits(3).stderr.contains("`no-such-language` is not installed"), "{run}");
}

#[test]
fn a_virtual_environment_brings_its_packages() {
    if !need("python3") {
        return;
    }
    let project = expecting_42("");
    let made = Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(project.path(".venv")).status();
    if !made.unwrap().success() {
        return skip("python3 cannot make a virtual environment");
    }
    let library = crate::support::entries(project.path(".venv/lib")).remove(0);
    project.write(library.join("site-packages/answer.py"), "VALUE = 42");
    project.write("a.py", "import answer\nprint(answer.VALUE)");
    for tier in tiers() {
        run_with_path(&project, ".venv/bin", &["a.py", "--sandbox", tier]).exits(0);
        project.run(&["--sandbox", tier, "--", ".venv/bin/python", "a.py"]).gets("AC");
    }
}

#[test]
fn a_version_managers_shim_is_asked_for_the_real_tool() {
    let row = "[languages.toy]\nextensions = ['toy']\nrun = ['toy', '{dir}/{main}']\nlocate = { toy = ['--where'] }";
    let project = expecting_42(row);
    let real = project.path("versions/1/bin/toy");
    project.script("shims/toy", &format!("echo {}", real.display()));
    project.script("versions/1/bin/toy", r#"cat "${0%/*}/../lib/prelude" "$1""#);
    project.write("versions/1/lib/prelude", "4").write("a.toy", "2");
    for tier in tiers() {
        run_with_path(&project, "shims", &["a.toy", "--sandbox", tier]).exits(0);
    }
}

#[test]
fn a_failing_shim_is_the_toolchains_fault() {
    let project = expecting_42("");
    project.script("shims/python3", "echo 'version 3.0 is not installed' >&2; exit 1").write("a.py", "print(42)");
    for submission in [&["a.py"][..], &["--", "python3", "a.py"]] {
        let run = run_with_path(&project, "shims", submission);
        assert!(run.exits(3).to_string().contains("version 3.0 is not installed"), "{run}");
    }
}

#[test]
fn the_manager_is_asked_about_a_shim_that_cannot_say_where_it_is() {
    let project = expecting_42("[languages.toy]\nextensions = ['toy']\nrun = ['toy', '{dir}/{main}']");
    let real = project.path(".asdf/installs/toy/1/bin/toy");
    project.script(".asdf/shims/toy", r#"exec "${0%/*}/../bin/asdf" exec toy "$@""#);
    project.script(".asdf/bin/asdf", &format!("[ \"$*\" = 'which toy' ] && echo {}", real.display()));
    project.script(".asdf/installs/toy/1/bin/toy", r#"cat "$1""#).write("a.toy", "42");
    for tier in tiers() {
        run_with_path(&project, ".asdf/shims", &["a.toy", "--sandbox", tier]).exits(0);
    }
}

#[test]
fn a_tool_that_never_answers_is_the_toolchains_fault() {
    let project = expecting_42("compile_time_limit = 1");
    project.script("shims/python3", "sleep 600").write("a.py", "print(42)");
    run_with_path(&project, "shims", &["a.py"]).exits(3).prints("did not end within 10 s");
}

#[test]
fn a_proxy_leads_to_the_real_tool_in_every_kind_of_command() {
    let tables = [
        "[submission]\nfiles = ['**']\nbuild = ['toy']\nrun = ['toy']\n[case.1]",
        "[submission]\nfiles = ['**']\nbuild = ['sh', '-c', 'toy']\nrun = ['sh', '-c', 'toy']\n[case.1]",
        "[submission]\nfiles = ['**']\nrun = ['true']\n[case.1]\ncommand = 'toy | cat'",
    ];
    for (proxy, manager) in [("rustup", "rustup"), ("volta-shim", "volta")] {
        let project = Project::new();
        let real = project.script("toolchains/1/bin/toy", "echo 42").path("toolchains/1/bin/toy");
        let answer = format!("[ \"$*\" = 'which toy' ] && echo {}", real.display());
        project.script(&format!("proxies/{proxy}"), &answer).script(&format!("proxies/{manager}"), &answer);
        std::fs::hard_link(project.path("proxies").join(proxy), project.path("proxies/toy")).unwrap();
        for table in tables {
            project.problem(format!("{table}\noutput = '42'")).write("work/notes.txt", "");
            run_with_path(&project, "proxies", &["work"]).exits(0);
        }
        project.problem("case.1.output = '42'");
        run_with_path(&project, "proxies", &["--", "proxies/toy"]).exits(0);
    }
}
