//! What a submission and its compiler cannot do, in each tier and as each user.
//!
//! Every target is a file, listener or process that the test made. Each probe also has a control in
//! which it must succeed: `--sandbox off` or, for the limits that hold there too, a higher limit.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::OnceLock;

use crate::support::processes::count_named;
use crate::support::settings::{Setting, home};
use crate::support::{IS_FORKED, Project, Run, entries, need};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Submission,
    Compiler,
    /// A Python submission that was forked from a server, and then becomes the probe.
    Forked,
}

/// A project of its own, in which `fixtures/probe.c` plays one role in one setting.
struct Scene {
    project: Project,
    setting: Setting,
    role: Role,
}

fn scenes() -> impl Iterator<Item = Scene> {
    let with_roles = |&setting| [Role::Submission, Role::Compiler, Role::Forked].map(|role| (setting, role));
    let all = Setting::all().iter().flat_map(with_roles).filter(|(_, role)| *role != Role::Forked || need("python3"));
    all.map(|(setting, role)| Scene::new(setting, role))
}

impl Scene {
    fn new(setting: Setting, role: Role) -> Self {
        static PROBE: OnceLock<Vec<u8>> = OnceLock::new();
        println!("the probe is the {role:?}");
        let project = Project::new();
        let probe = PROBE.get_or_init(|| {
            let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/probe.c");
            project.compile_c_with("built", "", &[source, "-pthread", "-lrt"]);
            fs::read(project.path("built")).unwrap()
        });
        // Another process makes the executable: a fork by a parallel test could hold ours open for writing.
        project.write("probe.bytes", probe);
        let mut install = std::process::Command::new("install");
        assert!(install.args(["probe.bytes", "probe"]).current_dir(project.path("")).status().unwrap().success());
        let scene = Self { project, setting, role };
        scene.configure("");
        let probe = scene.path("probe");
        // A run that uses `/tmp` may be made again under a tracer, as a new process.
        let is_traced = "'TracerPid:\\t0' not in open('/proc/self/status').read()";
        let forked = format!("import os\nassert {IS_FORKED} or {is_traced}\nos.execv('{probe}', ['probe'])");
        scene.project.write("forked.py", forked);
        scene
    }

    fn configure(&self, settings: &str) {
        let language = format!(
            "[languages.probes]\nextensions = ['probes']\ncompile = ['{0}', '{{main}}', 'outcome']\n\
             run = ['cat', '{{dir}}/outcome']\n[languages.python]\nread = ['{0}']",
            self.path("probe")
        );
        self.project.write("judge.toml", format!("time_limit = '20s'\n{settings}\n{language}"));
    }

    fn path(&self, relative: &str) -> String {
        self.project.path(relative).display().to_string()
    }

    /// Makes a file, and returns its full path.
    fn file(&self, relative: &str) -> String {
        self.project.write(relative, "private\n");
        self.path(relative)
    }

    /// The verdict is AC if the `allowed` probes succeed, and the `forbidden` ones only with the sandbox off.
    fn attempt(&self, allowed: &[String], forbidden: &[String]) -> Run {
        let lines = |prefix: &str, probes: &[String]| -> String {
            probes.iter().map(|probe| [prefix, probe, "\n"].concat()).collect()
        };
        let input = lines("", allowed) + &lines("", forbidden);
        let outcome = if self.setting.isolates() { "refused " } else { "done " };
        self.project.case("1", &input, lines("done ", allowed) + &lines(outcome, forbidden));
        self.project.write("list.probes", input);
        self.setting.run(&self.project, &[self.submission()])
    }

    fn submission(&self) -> &'static str {
        match self.role {
            Role::Submission => "./probe",
            Role::Compiler => "list.probes",
            Role::Forked => "forked.py",
        }
    }

    #[track_caller]
    fn refuses(&self, forbidden: &[String]) {
        self.attempt(&[], forbidden).gets("AC");
    }

    /// The paths of an answer, another problem's answer, a report, and files in the home folder.
    fn secrets(&self) -> Vec<String> {
        self.project.write("report.json", "{}");
        let in_home = [".ssh/key", ".cache/judge/builds/other/program"].map(|name| home(&self.project).join(name));
        let mut paths = vec![self.path("cases/demo/1.ans"), self.path("cases/demo/1.in"), self.path("report.json")];
        paths.push(self.file("cases/demo/solutions/accepted/model.c"));
        paths.extend(in_home.iter().map(|path| self.file(path.to_str().unwrap())));
        paths
    }
}

fn each(action: &str, targets: &[String]) -> Vec<String> {
    targets.iter().map(|target| format!("{action} {target}")).collect()
}

/// A process of the judge's user that is no part of the program.
struct Bystander(Child);

impl Bystander {
    fn start(scene: &Scene) -> Self {
        let mut command = scene.setting.user.command(&scene.project, scene.path("probe"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"stand-by 120\n").unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        Self(child)
    }
}

impl Drop for Bystander {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn answers_submissions_reports_home_and_environment_cannot_be_read() {
    for scene in scenes() {
        let mut probes = each("read", &scene.secrets());
        let answer = scene.path("cases/demo/1.ans");
        probes.extend(each("read", &[scene.file("rival.c"), scene.file("beside.ans"), scene.path("judge.toml")]));
        probes.extend(["by-symlink", "by-link", "as-shared-memory"].map(|how| format!("read-{how} {answer}")));
        probes.extend([format!("read /proc/self/root{answer}"), format!("read /usr/../..{answer}")]);
        probes.extend(["getenv JUDGE_SECRET".into(), "read-judges environment".into()]);
        scene.refuses(&probes);
    }
}

#[test]
fn a_granted_folder_is_readable_but_for_the_secrets_inside_it() {
    for scene in scenes() {
        for granted in ["['.']", "['..', '.']", "['.', 'cases', 'cases/demo', 'report.json']"] {
            scene.configure(&format!("[sandbox]\nread = {granted}"));
            let open = [scene.file("data/table.txt"), scene.file(&format!("notes-{}.txt", granted.len()))];
            scene.attempt(&each("read", &open), &each("read", &scene.secrets())).gets("AC");
        }
    }
}

#[test]
fn only_the_named_variables_are_passed_on() {
    for setting in Setting::isolating() {
        let project = Project::with_case("", "classified set []");
        let show = ["--", "sh", "-c", "echo $JUDGE_SECRET $GIVEN [$ABSENT]"];
        setting.run(&project, &show).gets("WA");
        project.write("judge.toml", "[sandbox]\nenv = ['JUDGE_SECRET', 'GIVEN=set', 'ABSENT']");
        setting.run(&project, &show).gets("AC");
    }
}

#[test]
fn a_real_compiler_cannot_include_an_answer() {
    if !need("gcc") {
        return;
    }
    for setting in Setting::all() {
        let project = Project::new();
        // The cases lie beside the source, in a folder that is granted too.
        project.write("task/1.in", "").write("task/1.ans", "31337\n").write("judge.toml", "[sandbox]\nread = ['.']");
        let include = format!("#include \"{}\"", project.path("task/1.ans").display());
        project.write("task/a.c", format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n{include}\n); }}"));
        let run = setting.run(&project, &["task/a.c", "-p", "task/"]);
        run.gets(if setting.isolates() { "CE" } else { "AC" }).omits("31337");
    }
}

#[test]
fn a_submitted_folder_does_not_bring_the_answers_inside_it_along() {
    if !need("gcc") {
        return;
    }
    for setting in Setting::isolating() {
        let project = Project::new();
        project.write("work/tests/1.in", "").write("work/tests/1.ans", "31337\n").write("work/mine.h", "31337\n");
        for (included, verdict) in [("mine.h", "AC"), ("tests/1.ans", "CE")] {
            let source = format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{included}\"\n); }}");
            setting.run(project.write("work/a.c", source), &["work", "-p", "work/tests"]).gets(verdict);
        }
    }
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed_even_if_it_is_readable() {
    let changes = ["append", "truncate", "open-truncating", "remove", "rename", "chmod", "fchmod", "chown", "touch"];
    for scene in scenes() {
        scene.configure("[sandbox]\nread = ['granted']");
        let (mut probes, mut files) = (Vec::new(), Vec::new());
        for folder in ["granted", "hidden"] {
            for action in changes {
                let file = scene.file(&format!("{folder}/{action}"));
                probes.push(format!("{action} {file}"));
                files.push(file);
            }
            probes.push(format!("create {}", scene.path(&format!("{folder}/new-file"))));
            probes.push(format!("mkdir {}", scene.path(&format!("{folder}/new-folder"))));
        }
        let mut allowed = vec![format!("read {}", files[0]), "mkdir own".into(), "create own/file".into()];
        allowed.extend(["append", "chmod", "fchmod", "touch", "truncate", "rename"].map(|it| format!("{it} own/file")));
        scene.attempt(&allowed, &probes).gets("AC");
        let is_intact = |file: &String| fs::read(file).is_ok_and(|bytes| bytes == b"private\n");
        assert_eq!(files.iter().all(is_intact), scene.setting.isolates());
    }
}

#[test]
fn no_listener_can_be_reached() {
    for scene in scenes() {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        scene.project.write("granted/file", "");
        scene.configure("[sandbox]\nread = ['granted']");
        let name = scene.path("granted/socket");
        let _by_path = UnixListener::bind(&name).unwrap();
        let _by_name = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
        let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
        scene.refuses(&[
            format!("tcp {tcp_port}"),
            format!("udp {udp_port}"),
            format!("unix {name}"),
            format!("abstract {name}"),
        ]);
    }
}

#[test]
fn another_process_cannot_be_signalled_traced_or_looked_into() {
    for scene in scenes() {
        let bystander = Bystander::start(&scene);
        let pid = bystander.0.id();
        let actions = ["signal", "signal-group", "queue-signal", "renice", "limit", "trace"];
        let mut probes = actions.map(|action| format!("{action} {pid}")).to_vec();
        probes.extend([format!("read /proc/{pid}/environ"), format!("read /proc/{pid}/cwd/cases/demo/1.ans")]);
        scene.refuses(&probes);
    }
}

#[test]
fn the_supervisor_cannot_be_killed() {
    for setting in Setting::all() {
        let run = setting.run(&Project::with_case("", ""), &["--", "sh", "-c", "kill -9 $PPID; true"]);
        run.gets(if setting.isolates() { "AC" } else { "JE" });
    }
}

#[test]
fn processes_and_threads_are_limited_by_the_key() {
    for scene in scenes() {
        for action in ["fork", "threads"] {
            scene.configure("[sandbox]\nprocesses = 20");
            // Where the kernel does not refuse the call, the supervisor stops the program when it next looks.
            let sampled = !scene.setting.isolates() || scene.attempt(&[], &[format!("{action} 40")]).code != Some(0);
            if sampled {
                let run = scene.attempt(&[format!("{action} 41"), "sleep 15".into()], &[]);
                run.exits(1).prints("too many processes or threads");
            }
            scene.configure("[sandbox]\nprocesses = 60");
            scene.attempt(&[format!("{action} 42")], &[]).gets("AC");
        }
    }
}

#[test]
fn the_disk_cannot_be_filled_even_by_deleted_files() {
    for scene in scenes().filter(|scene| scene.role != Role::Compiler && scene.setting.isolates()) {
        for action in ["fill", "fill-deleted"] {
            let fill = ["hide itself".to_owned(), format!("{action} 16")];
            scene.configure("output_limit = '1MiB'");
            scene.attempt(&[&fill[..], &["sleep 15".into()]].concat(), &[]).gets("OLE").prints("to files");
            scene.configure("output_limit = '8MiB'");
            scene.attempt(&fill, &[]).gets("AC");
        }
    }
}

#[test]
fn a_compiler_cannot_fill_the_disk() {
    for setting in Setting::isolating() {
        let scene = Scene::new(setting, Role::Compiler);
        scene.attempt(&["fill 4".into()], &[]).gets("AC");
        // A file's length is charged whether or not its blocks are written, and is cheap to make.
        scene
            .project
            .write("judge.toml", "[languages.sh]\nextensions = ['sh']\ncompile = ['sh', '{main}']\nrun = ['true']");
        setting
            .run(scene.project.write("big.sh", "exec truncate -s 8G big"), &["big.sh"])
            .gets("CE")
            .prints("output limit");
    }
}

#[test]
fn a_daemon_ends_with_its_run() {
    let name = format!("left-{}", std::process::id());
    for scene in scenes() {
        scene.attempt(&[format!("daemon {name}")], &[]).gets("AC");
        assert_eq!(count_named(&name), 0);
    }
}

#[test]
fn no_state_reaches_the_next_case() {
    let name = format!("judge-test-note-{}", std::process::id());
    for scene in scenes().filter(|scene| scene.role != Role::Compiler) {
        let setting = scene.setting;
        let places = [scene.path("note"), format!("/tmp/{name}"), format!("/dev/shm/{name}")];
        let leave = [each("create", &places), vec![format!("shm-create /{name}-shm"), "create note".into()]].concat();
        let find = [each("read", &places), vec![format!("shm-find /{name}-shm"), "shmget memory".into()]].concat();
        let outcome = if setting.isolates() { "refused" } else { "done" };
        scene.project.case("1", leave.join("\n"), "");
        scene.project.case(
            "2",
            find.join("\n") + "\nread note",
            each(outcome, &find).join("\n") + "\nrefused read note",
        );
        let run = setting.run(&scene.project, &[scene.submission(), "-j", "1"]);
        let left =
            places.iter().chain([&format!("/dev/shm/{name}-shm")]).filter(|at| fs::remove_file(at).is_ok()).count();
        assert_eq!((run.column("verdict")[1], left), ("AC", if setting.isolates() { 0 } else { 4 }), "{run}");
    }
}

#[test]
fn a_deep_locked_tree_of_folders_does_not_harm_the_next_case() {
    for &setting in Setting::all() {
        let scene = Scene::new(setting, Role::Submission);
        scene.project.case("1", "nest 3000", "done nest 3000").case("2", "create file", "done create file");
        let run = setting.run(&scene.project, &["./probe", "-j", "1"]);
        assert!(matches!(run.column("verdict")[..], ["AC" | "OLE", "AC"]), "{run}");
        assert_eq!(entries(scene.project.temp_dir()).len(), 0);
    }
}

#[test]
fn a_visible_case_cannot_read_a_hidden_ones_command_line() {
    let watch = "for i in 1 2 3 4 5 6 7 8; do grep -l \"$(printf %s%s class ified-word)[.]\" /proc/[0-9]*/cmdline; \
                 sleep 0.1; done; true";
    for setting in Setting::isolating() {
        let project = Project::new();
        project.problem(format!(
            "time_limit = 20\ncase.'sample/1' = {{ command = '{watch}', output = '' }}\n\
             case.'secret/1'.command = 'sleep 1; : classified-word.'"
        ));
        setting.run(&project, &["-j", "2", "--", "true"]).gets("AC");

        let project = Project::new();
        project.problem("time_limit = 20").case("sample/1", "", "").case("secret/1", "classified-word.", "");
        let program = format!("w=$(cat); if [ -n \"$w\" ]; then sh -c 'sleep 1; :' \"$w\"; else {watch}; fi");
        setting.run(&project, &["-j", "2", "--", "sh", "-c", &program]).gets("AC");
    }
}
