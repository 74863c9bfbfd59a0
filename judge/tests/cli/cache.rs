//! The cache of builds. The compiler here stamps each build, so a stamp seen twice is a hit.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::support::{Project, Run, entries};

const COMPILER: &str = r#"[ "$1" = --version ] && exec cat "${0%/*}/../version"
{ cat "$1"; echo "echo $(date +%s%N) >&2"; } > program
head -c 300000 /dev/zero > ballast"#;

fn project() -> Project {
    let project = Project::with_case("", "42");
    project.script("tools/bin/toyc", COMPILER).write("tools/version", "1").write("a.toy", "echo 42\n");
    configure(&project, "", "-O1");
    project
}

fn configure(project: &Project, settings: &str, flag: &str) {
    let row = format!(
        "[languages.toy]\nextensions = ['toy']\ncompile = ['tools/bin/toyc', '{{main}}', '{flag}']\n\
         run = ['sh', '{{dir}}/program']\nversion = ['tools/bin/toyc', '--version']"
    );
    project.write("judge.toml", format!("time_limit = 20\n{settings}\n{row}"));
}

/// Judges `file`, which must pass, and returns the stamp of the build that ran.
fn stamp(project: &Project, file: &str) -> u128 {
    let mut command = project.command(&["run", file, "--report", "json=-"]);
    let run = Run::of(command.env("XDG_CACHE_HOME", project.path("cache")));
    let report: serde_json::Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
    report["results"][0]["cases"][0]["detail"]["stderr"].as_str().unwrap().trim().parse().unwrap()
}

fn builds(project: &Project) -> Vec<PathBuf> {
    entries(project.path("cache/judge/builds"))
}

#[test]
fn the_same_content_is_built_once() {
    let project = project();
    let first = stamp(&project, "a.toy");
    project.write("a.toy", "echo 42\n").write("elsewhere/a.toy", "echo 42\n");
    assert_eq!([stamp(&project, "a.toy"), stamp(&project, "elsewhere/a.toy")], [first; 2]);
}

#[test]
fn the_caches_path_may_go_through_another_folder() {
    let project = project();
    project.write("other/file", "");
    Run::of(project.command(&["run", "a.toy"]).env("XDG_CACHE_HOME", project.path("other/../cache"))).exits(0);
    assert_eq!(builds(&project).len(), 1);
}

#[test]
fn a_change_of_content_flags_version_or_environment_builds_again() {
    let project = project();
    let mut stamps = BTreeSet::new();
    let mut builds_again = |change| assert!(stamps.insert(stamp(&project, "a.toy")), "a hit after {change}");
    builds_again("nothing");
    project.write("a.toy", "echo  42\n");
    builds_again("new content");
    configure(&project, "", "-O2");
    builds_again("new flags");
    project.write("tools/version", "2");
    builds_again("a new version");
    configure(&project, "sandbox.env = ['INCLUDE=other']", "-O2");
    builds_again("a new variable");
}

#[test]
fn the_least_recently_used_builds_go_when_the_cache_is_full() {
    let project = project();
    configure(&project, "cache_size = '1MiB'", "-O1");
    let [a, b, _] = ["a.toy", "b.toy", "c.toy"].map(|file| stamp(project.write(file, "echo 42\n"), file));
    assert_eq!(stamp(&project, "a.toy"), a);
    stamp(project.write("d.toy", "echo 42\n"), "d.toy");
    assert_eq!(builds(&project).len(), 3);
    assert_eq!(stamp(&project, "a.toy"), a);
    assert_ne!(stamp(&project, "b.toy"), b);
}

#[test]
fn concurrent_judges_share_a_cache_that_is_too_small_for_them() {
    let project = project();
    configure(&project, "cache_size = '400KiB'", "-O1");
    project.write("b.toy", "echo 42\n").write("c.toy", "echo 42\n");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| ["a.toy", "b.toy", "c.toy", "a.toy"].map(|file| stamp(&project, file)));
        }
    });
    stamp(project.write("d.toy", "echo 42\n"), "d.toy");
    assert_eq!(builds(&project).len(), 1, "{:?}", builds(&project));
}

#[test]
fn a_build_that_lost_a_file_is_replaced() {
    let project = project();
    let first = stamp(&project, "a.toy");
    std::fs::remove_file(builds(&project)[0].join("files/program")).unwrap();
    let second = stamp(&project, "a.toy");
    assert_ne!(second, first);
    assert_eq!(stamp(&project, "a.toy"), second);
}

#[test]
fn judging_goes_on_without_a_cache_folder() {
    let project = project();
    // Unlike permissions, a file in the way stops root too.
    project.write("cache", "not a folder");
    assert_ne!(stamp(&project, "a.toy"), stamp(&project, "a.toy"));
    assert_eq!(project.read("cache"), "not a folder");
    assert_eq!(entries(project.temp_dir()), [] as [PathBuf; 0]);
}

#[test]
fn each_build_gets_its_own_copy_of_the_warm_compiler_cache() {
    let project = project();
    let compiler = r#"[ "$1" = --version ] && exit
        mkdir -p ~/.cache
        [ -f ~/.cache/library ] || date +%s%N > ~/.cache/library
        { cat "$1"; echo "echo $(cat ~/.cache/library) >&2"; } > program
        grep -q warm "$1" || echo spoilt > ~/.cache/library"#;
    project.script("tools/bin/toyc", compiler).write("b.toy", "echo 42\n").write("c.toy", "echo 42\n");
    let cold = stamp(&project, "a.toy");
    project.write("judge.toml", project.read("judge.toml") + "\nwarm_up = '# warm'");
    let warm = stamp(&project, "b.toy");
    assert_ne!(warm, cold);
    assert_eq!(stamp(&project, "c.toy"), warm);
}

#[test]
fn a_build_whose_bytes_changed_is_replaced() {
    let project = project();
    let first = stamp(&project, "a.toy");
    let program = builds(&project)[0].join("files/program");
    std::fs::write(&program, std::fs::read_to_string(&program).unwrap().replacen("echo 42", "echo 43", 1)).unwrap();
    assert_ne!(stamp(&project, "a.toy"), first);
}

#[test]
fn a_cache_that_is_removed_during_a_build_gives_no_ce() {
    let project = project();
    let [cache, mark] = ["cache", "removed"].map(|name| project.path(name).display().to_string());
    project.script(
        "tools/bin/toyc",
        &format!("[ $1 != --version ] && mkdir {mark} && rm -r {cache} && exit 1\n{COMPILER}"),
    );
    let mut command = project.command(&["run", "a.toy", "--sandbox", "off"]);
    Run::of(command.env("XDG_CACHE_HOME", cache)).exits(0);
}
