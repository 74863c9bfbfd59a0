//! `judge generate`.

use crate::support::Project;

const DOUBLE: &str = "read n; echo $((n * 2))";

fn problem(recipe: &str) -> Project {
    let project = Project::new();
    project.script("cases/demo/solutions/accepted/double.sh", DOUBLE).script("cases/demo/gen.sh", "echo $(($1 + $2))");
    project.script("cases/demo/legal.sh", "read n; [ $n -lt 1000 ]");
    project.problem(format!("generator = 'gen.sh'\nvalidator = 'legal.sh'\n{recipe}"));
    project
}

#[test]
fn a_recipe_is_written_by_group_and_check_tells_when_it_differs() {
    let project = problem(
        "[groups.small]\ncases = ['secret/small']\npoints = 100\n\
         [[generate]]\ngroup = 'secret/small'\nsizes = [10, 20]\ncount = 2\n\
         [[generate]]\nname = 'fixed'\narguments = ['500', '{seed}']\nseed = 7",
    );
    project.judge(&["run"]).is_refused(&["judge generate"]);
    project.judge(&["generate", "--check"]).exits(1).prints("missing: cases/demo/secret/fixed.in");
    project.judge(&["generate"]).exits(0).prints("5 cases, 10 files written");
    let files = ["small/random-1.in", "small/random-4.in", "small/random-4.ans", "fixed.in"];
    assert_eq!(files.map(|file| project.read(format!("cases/demo/secret/{file}"))), ["11\n", "24\n", "48\n", "507\n"]);
    project.judge(&["generate", "--check"]).exits(0).prints("up to date");
    project.judge(&["verify"]).exits(0);

    project.write("cases/demo/secret/fixed.ans", "1\n");
    project.judge(&["generate", "--check"]).exits(1).prints("differs: cases/demo/secret/fixed.ans");
    project.problem(project.read("cases/demo/problem.toml") + "\n[[generate]]\nseed = 999");
    project.judge(&["run"]).is_refused(&["lacks 1 case of its recipe"]);
    project.judge(&["generate"]).is_refused(&["secret/random-999", "validator rejects"]);
    assert_eq!(project.read("cases/demo/secret/fixed.ans"), "1\n");
}

#[test]
fn a_faulty_recipe_names_its_line() {
    for (recipe, cause) in
        [("name = 'x'\ncount = 2", "two cases are called"), ("group = '../out'", "outside"), ("size = [1]", "`sizes`")]
    {
        problem(&format!("[[generate]]\n{recipe}")).judge(&["generate"]).is_refused(&["problem.toml:", cause]);
    }
    problem("compare = 'regex'\n[[generate]]").judge(&["generate"]).is_refused(&["not an output"]);
}

#[test]
fn a_bapctools_repository_opens_without_its_data() {
    let project = Project::new();
    project.write("p/problem.yaml", "name: Double\n").write("p/.timelimit", "20");
    project.script("p/submissions/accepted/double.sh", DOUBLE).script("p/generators/say.sh", "echo $1");
    project.write("p/generators/manual/big.in", "100\n").write(
        "p/generators/generators.yaml",
        "solution: /submissions/accepted/double.sh\ndata:\n  sample:\n    data:\n      - '': {in: 1}\n  secret:\n    \
         include: [sample]\n    data:\n      - seeded: say.sh {seed}\n      - each: {generate: 'say.sh {count}', count: 2}\n      \
         - big: {copy: manual/big}\n",
    );
    project.judge(&["verify", "-p", "p"]).is_refused(&["judge generate"]);
    project.judge(&["generate", "-p", "p"]).exits(0).prints("6 cases");
    let files = ["sample/1.ans", "secret/1.in", "secret/2-seeded.in", "secret/4-each-2.in", "secret/5-big.ans"];
    assert_eq!(
        files.map(|file| project.read(format!("p/data/{file}"))),
        ["2\n", "1\n", "1940288092\n", "2\n", "200\n"]
    );
    project.judge(&["verify", "-p", "p"]).exits(0);
}

#[test]
fn a_standard_polygon_package_gets_its_tests_and_answers() {
    let project = Project::new();
    project.script("p/double.sh", DOUBLE).script("p/files/gen.sh", "echo $1").script("p/check.sh", "cmp -s $2 $3");
    project.write("p/tests/01", "1\n").write(
        "p/problem.xml",
        r#"<problem><judging><testset name="tests"><time-limit>20000</time-limit><memory-limit>268435456</memory-limit>
        <test-count>2</test-count><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual"/><test method="generated" cmd="gen 21"/></tests></testset></judging>
        <files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
        <assets><checker><source path="check.sh"/></checker>
        <solutions><solution tag="main"><source path="double.sh"/></solution></solutions></assets></problem>"#,
    );
    project.judge(&["verify", "-p", "p"]).is_refused(&["judge generate"]);
    project.judge(&["generate", "-p", "p"]).exits(0);
    assert_eq!(["01.a", "02", "02.a"].map(|file| project.read(format!("p/tests/{file}"))), ["2\n", "21\n", "42\n"]);
    project.judge(&["verify", "-p", "p"]).exits(0);
}
