//! The kit's `README.md`: how to use it, and each problem's rules.

use crate::formats::kit_file::stored::KitFile;
use crate::model::Seconds;
use crate::model::text::{counted, shell_words};
use crate::problem::Problem;
use crate::report::markdown::code;

pub fn opening(has_judge: bool) -> String {
    let needs = if has_judge { "It brings the judge with it, and needs Linux" } else { "It needs Linux, `judge`" };
    format!(
        "# Check your work before you hand it in\n\n\
         This kit judges your program on the public cases, as your teacher will.\n\
         {needs} and your language's compiler.\n\n\
         ```sh\n\
         sh PATH/TO/KIT/check my_file.py           # one file\n\
         sh PATH/TO/KIT/check                      # the folder that you are in\n\
         sh PATH/TO/KIT/check my_file.py --watch   # again each time you save\n\
         ```\n\n\
         If it cannot tell which problem you mean, add `-p NAME`. AC means that a case passed. For any other verdict, it\n\
         shows the input and what went wrong. The score that it prints is for these cases only, and is not your grade.\n"
    )
}

/// `folder` is the problem's within the kit, and `statements` lie in it.
pub fn section(problem: &Problem, kit: &KitFile, folder: &str, statements: &[String]) -> String {
    let list = |items: Vec<String>| items.iter().map(|item| code(item)).collect::<Vec<_>>().join(", ");
    let command = |words: &Option<Vec<String>>| words.as_ref().map(|words| code(&shell_words(words)));
    let (building, penalties) = (&kit.building, &kit.penalties);
    let wanted = building.files.iter().flatten().filter(|name| *name != "**").cloned().collect();
    let forbidden =
        penalties.using.iter().flat_map(|all| &all.0).map(|(name, cost)| format!("{} ({cost})", code(name)));
    let hidden = if kit.hidden_cases > 0 {
        format!(", and {}", counted(kit.hidden_cases, "hidden case"))
    } else {
        String::new()
    };
    let rules = [
        ("Statement", Some(list(statements.iter().map(|name| format!("{folder}/{name}")).collect()))),
        ("Start from", (!problem.released_files.is_empty()).then(|| code(&format!("{folder}/starter")))),
        ("Hand in", Some(list(wanted))),
        ("Languages", building.restrictions.languages.clone().map(list)),
        (
            "Libraries",
            kit.setup.as_ref().map(|_| "if `check` asks for them, run `sh PATH/TO/KIT/check --setup`".into()),
        ),
        ("Built with", command(&building.build)),
        ("Run with", command(&building.run)),
        ("Input file", kit.running.input_file.as_deref().map(code)),
        ("Output file", kit.running.output_file.as_deref().map(code)),
        ("Limits", Some(format!("{} of CPU time and {} for each case", Seconds(kit.limits.time), kit.limits.memory))),
        ("Checked by", Some(problem.way_of_checking())),
        ("Penalty for using", Some(forbidden.collect::<Vec<_>>().join(", "))),
        ("Penalty for memory errors", penalties.memory_errors.map(|cost| cost.to_string())),
        ("Cases", Some(format!("{} in {}{hidden}", counted(kit.cases.len(), "public case"), code(folder)))),
    ];
    let lines =
        rules.into_iter().filter_map(|(rule, text)| Some(format!("- {rule}: {}\n", text.filter(|it| !it.is_empty())?)));
    format!("\n## {}\n\n{}", code(&problem.name), lines.collect::<String>())
}
