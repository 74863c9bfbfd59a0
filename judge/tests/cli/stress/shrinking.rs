//! Failing inputs of several shapes come out small.

use super::*;
use crate::bundled::solver;
use crate::support::{need, repository};

/// The rows and columns of each maze in the counterexample to a bundled solution.
fn mazes_for(problem: &str, solution: &str) -> Vec<(usize, usize)> {
    let (project, solver) = (Project::new(), solver());
    let solution = repository().join(format!("cases/{problem}/solutions/wrong_answer/{solution}"));
    let tool = |task| format!("'{solver}' {problem} {task}");
    let tools = ["--generator", &tool("generate"), "--validator", &tool("validate"), "--against", &tool("")];
    let run = project.judge_with_report("stress", &[&[solution.to_str().unwrap()], &tools[..]].concat());
    assert_eq!(found(run.gets("WA"), "shrinking"), "finished");
    let size = |line: &str| {
        let mut numbers = line.split(' ').map(|word| word.parse().ok());
        Some((numbers.next()??, numbers.next()??))
    };
    found(&run, "input").lines().filter_map(size).collect()
}

#[test]
fn the_subtlest_staircase_mistake_gives_one_small_maze() {
    if need("g++") {
        let mazes = mazes_for("hdu1180", "visited_when_queued.cpp");
        assert!(matches!(mazes[..], [(rows, columns)] if rows * columns <= 25), "{mazes:?}");
    }
}

#[test]
fn leftover_state_gives_two_small_mazes() {
    if need("g++") {
        let mazes = mazes_for("hdu2102", "leftover_queue.cpp");
        assert!(mazes.len() == 2 && mazes.iter().all(|(rows, columns)| rows * columns <= 25), "{mazes:?}");
    }
}

#[test]
fn an_array_shrinks_with_its_length_and_needs_no_configuration() {
    let run = stress_with_tools(&programs(CAPPED_AT_50), &[]);
    run.gets("WA").prints("shrunk from generated input 1").prints("expected output").prints("actual output");
    assert_eq!(["input", "expected", "actual"].map(|field| found(&run, field)), ["1\n51", "51", "50"]);
}

#[test]
fn a_graph_shrinks_with_its_edge_count() {
    let project = Project::new();
    project.script("generate", "echo 30 25; for i in $(seq 25); do echo $((i % 7 + 1)) $((30 - i * i % 19)); done");
    project.script(
        "validate",
        r#"read n m && [ "$n" -ge 1 ] || exit 1; edges=0
        while read u v; do
            [ "$u" -ge 1 ] && [ "$u" -lt "$v" ] && [ "$v" -le "$n" ] || exit 1; edges=$((edges + 1))
        done; [ "$m" = $edges ]"#,
    );
    // The number of vertices that have an edge.
    let count = "read n m; count=0; while read u v; do for end in $u $v; do";
    let once = r#"case "$seen" in *" $end "*) continue; esac; seen="$seen $end ";"#;
    let finish = "count=$((count + 1)); done; done; echo $count";
    project.script("right", &format!("{count} {once} {finish}")).script("submission", &format!("{count} {finish}"));
    let run = stress_with_tools(&project, &[]);
    let header = found(run.gets("WA"), "input").lines().next();
    assert!(matches!(header, Some("2 2" | "3 2")), "{run}");
}

#[test]
fn a_crash_stays_the_same_crash() {
    let project = programs("[ $n -ge 3 ] && kill -SEGV $$; [ $n = 2 ] && exit 7; echo wrong");
    assert_eq!(found(stress_with_tools(&project, &[]).gets("RE"), "input"), "3\n1 1 1");
}

#[test]
fn an_endless_loop_shrinks() {
    let project = programs("while [ $n -gt 1 ]; do :; done; echo $best");
    project.write("long.in", "4\n1 1 1 1\n");
    let run = stress_with_tools(&project, &["--from", "long.in", "--time-limit", "300ms"]);
    run.prints("300");
    assert_eq!(found(run.gets("TLE"), "input"), "2\n1 1");
}

#[test]
fn a_slow_program_shrinks_only_as_far_as_it_misses_the_real_limit() {
    let project = programs("");
    let spin = "while (clock() < (n > 1 ? 9 : 0.12) * CLOCKS_PER_SEC);";
    project.compile_c("submission", &format!(r#"int main() {{ int n; scanf("%d", &n); {spin} puts("1"); }}"#));
    project.write("long.in", "3\n1 1 1\n");
    let run = stress_with_tools(&project, &["--from", "long.in", "--time-limit", "200ms"]);
    assert_eq!(["input", "shrinking"].map(|field| found(run.gets("TLE"), field)), ["2\n1 1", "finished"]);
}

#[test]
fn with_no_validator_it_says_so_and_offers_what_was_generated() {
    let project = programs(CAPPED_AT_50);
    project.script("generate", "echo 3; echo 7 88 9");
    let run = stress(&project, &["--generator", "./generate", "--against", "./right"]);
    run.gets("WA").prints("no validator").omits("shrunk from");
    assert_eq!(found(&run, "input"), "3\n7 88 9");
}

#[test]
fn from_shrinks_a_case_and_needs_no_generator() {
    let project = problem(CAPPED_AT_50, "validator = '../../validate'\n");
    project.case("secret/big", "5\n1 2 97 4 5\n", "97\n");
    for name in ["secret/big", "big", "cases/demo/secret/big.in"] {
        let run = stress(&project, &["--from", name]);
        assert_eq!(found(run.gets("WA").prints("shrunk from case secret/big"), "input"), "1\n51");
    }
    stress(&project, &["--from", "1"]).gets("AC").prints("nothing to shrink");
    stress(&project, &["--from", "absent"]).is_refused(&["`absent`", "secret/big"]);
    stress(&project, &[]).is_refused(&["no generator", "--generator"]);
}

#[test]
fn a_spent_budget_gives_the_best_so_far() {
    let run = stress_with_tools(&programs(CAPPED_AT_50), &["--shrink-time", "1ms"]);
    assert_eq!(found(run.gets("WA").prints("stopped early"), "shrinking"), "stopped");
}

#[test]
fn the_problems_checker_decides_what_fails() {
    // Any upper bound will do, so 60 is right until a number is above it.
    let project = problem("echo 60", &format!("{SETTINGS}checker = 'check'\nprotocol = 'testlib'\n"));
    project.script("cases/demo/check", "read got < $2; read best < $3; [ $got -ge $best ] || ! echo too low >&2");
    let run = stress(&project, &[]);
    assert_eq!(found(run.gets("WA").prints("too low"), "input"), "1\n61");
}

#[test]
fn an_interactive_problem_shows_the_conversation() {
    let project = problem(CAPPED_AT_50, &format!("{SETTINGS}interactor = 'talk'\nprotocol = 'icpc'\n"));
    let talk = format!("cat $1; {{ {SOLVE}; }} < $1; read reply; [ \"$reply\" = $best ] && exit 42; exit 43");
    project.script("cases/demo/talk", &talk);
    let run = stress(&project, &[]);
    assert_eq!(found(run.gets("WA"), "input"), "1\n51");
    assert!(found(&run, "actual").ends_with("> 50"), "{run}");
}
