//! The tests and answers that a standard Polygon package leaves out.

use roxmltree::Node;

use super::programs::read_source;
use super::xml::{Result, all, one};
use crate::problem::{CaseRecipe, Content, Problem, Source};

/// The problem's cases are already those of `testset`.
pub fn read(root: Node, testset: Node, problem: &mut Problem) -> Result<()> {
    for (test, case) in all(testset, "tests/test").zip(problem.cases.clone()) {
        let name = &case.name;
        let input = match test.attribute("cmd").filter(|_| !test.has_attribute("from-file")) {
            Some(command) => printed(root, command, problem).map_err(|cause| format!("test {name}: {cause}"))?,
            None if !case.input.is_file() => {
                return Err(format!(
                    "test {name} is missing, and no generator prints it alone; download a full package"
                ));
            }
            None if case.has_answer => continue,
            None => Content::File(case.input.clone()),
        };
        let plain = CaseRecipe::new(&problem.location.folder, case.name, input);
        problem.authoring.generation.cases.push(CaseRecipe {
            input_path: case.input,
            answer_path: case.answer,
            ..plain
        });
    }
    Ok(())
}

fn printed(root: Node, command: &str, problem: &mut Problem) -> Result<Content> {
    let words = shlex::split(command).unwrap_or_default();
    let (name, arguments) = words.split_first().ok_or_else(|| format!("`{command}` is no command"))?;
    let is_named = |program: &Node| {
        let path = one(*program, "source").ok().and_then(|source| source.attribute("path")).unwrap_or_default();
        std::path::Path::new(path).file_stem().is_some_and(|stem| stem == name.as_str())
    };
    let program = all(root, "files/executables/executable").find(is_named);
    let program = program.ok_or_else(|| format!("the package has no generator `{name}`; download it again"))?;
    let (path, language) = read_source(program, problem)?;
    Ok(Content::Printed { generator: Source::Path(path), language, arguments: arguments.to_vec() })
}
