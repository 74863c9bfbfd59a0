//! The keys of a `[case.NAME]` table, and the checks that need nothing but the table.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::file::ConfigFile;
use super::values::{Alternatives, Text, Words, WrittenExitCode};
use crate::base::files::{is_inside, shown};
use crate::language::scripted::DATABASE_FILE;
use crate::model::{ByteSize, CompareMode, Prompts, Result, Seconds};
use crate::problem::{CaseOptions, NamedFile};

/// The kernel's limit on one word of a command, less a little.
const MAX_WORD_BYTES: usize = 100_000;

/// Adds a case, or adds to the case of that name. Paths start at `problem.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CaseConfig {
    /// The program's arguments.
    args: Option<Words>,
    /// A shell line that is run in the built folder, instead of the program and `args`.
    command: Option<String>,
    /// Standard input, instead of an input file.
    input: Option<Text>,
    /// Files and folders that are copied into the working folder under their own names.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    files: Vec<Spanned<PathBuf>>,
    /// For SQL: this case's own database, instead of the problem's.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    database: Option<Spanned<PathBuf>>,
    /// The right output, instead of an answer file. A list gives alternatives, and `false` leaves it unchecked.
    output: Option<Alternatives>,
    /// The right standard error. It is unchecked if this is absent.
    stderr: Option<Alternatives>,
    /// If this is absent, any exit code but 0 is RE.
    exit_code: Option<WrittenExitCode>,
    /// For each file that the program must write, the file that holds its right contents.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
    expect_files: BTreeMap<PathBuf, Spanned<PathBuf>>,
    compare: Option<CompareMode>,
    ignore_case: Option<bool>,
    prompts: Option<Prompts>,
    time_limit: Option<Seconds>,
    memory_limit: Option<ByteSize>,
}

/// `table` is that of the case called `name`.
pub fn options_of(name: &str, table: Spanned<CaseConfig>, file: &ConfigFile) -> Result<CaseOptions> {
    let written = table.get_ref();
    let words = written.args.iter().flat_map(|args| &args.0).chain(&written.command);
    let faults = [
        (
            !is_inside(name.as_ref()),
            "a case's name is like \"sample/1\"; it cannot be empty, start with `/` or hold `..`",
        ),
        (written.args.is_some() && written.command.is_some(), "`command` replaces `args`; move them into its line"),
        (
            written.command.as_ref().is_some_and(|line| line.trim().is_empty() || line.contains('\0')),
            "`command` must be a shell line, like \"./program a.txt | sort\"",
        ),
        (
            words.map(|word| word.len() + 9).sum::<usize>() > MAX_WORD_BYTES,
            "the command line is longer than 100,000 bytes; put the data in `files`",
        ),
    ];
    if let Some((_, fault)) = faults.iter().find(|(applies, _)| *applies) {
        return Err(file.error_at(&table, fault));
    }
    let (place, written) = (file.place_of(&table), table.into_inner());
    Ok(CaseOptions {
        place,
        files: [given_files(&written.files, file)?, database(written.database.as_ref(), file)?].concat(),
        expected_files: expected_files(&written.expect_files, file)?,
        arguments: written.args.unwrap_or_default().0,
        command: written.command,
        input: written.input.map(|text| text.0),
        outputs: written.output.map(|all| all.0),
        stderr: written.stderr.map(|all| all.0).unwrap_or_default(),
        exit_code: written.exit_code.map(|code| code.0),
        compare: written.compare,
        ignore_case: written.ignore_case,
        prompts: written.prompts,
        time_limit: written.time_limit,
        memory_limit: written.memory_limit,
        ..CaseOptions::default()
    })
}

fn given_files(written: &[Spanned<PathBuf>], file: &ConfigFile) -> Result<Vec<NamedFile>> {
    let mut given = Vec::<NamedFile>::new();
    for entry in written {
        let path = anchored(entry.get_ref(), file);
        let fault = match (entry.get_ref().file_name().and(path.file_name()), path.metadata()) {
            (None, _) => "name a file, or a folder below this one".to_owned(),
            (_, Err(cause)) => format!("{cause}; paths in `files` start at this file's folder"),
            (_, Ok(found)) if !found.is_file() && !found.is_dir() => "it is neither a file nor a folder".into(),
            (Some(name), _) if given.iter().any(|other| other.name == name) => {
                "another of the case's files has this name; rename one".into()
            }
            (Some(name), _) => {
                given.push(NamedFile { name: name.into(), path });
                continue;
            }
        };
        return Err(file.error_at(entry, format!("{}: {fault}", shown(&path).display())));
    }
    Ok(given)
}

fn database(written: Option<&Spanned<PathBuf>>, file: &ConfigFile) -> Result<Vec<NamedFile>> {
    let Some(entry) = written else { return Ok(Vec::new()) };
    match anchored(entry.get_ref(), file) {
        path if path.is_file() => Ok(vec![NamedFile { name: DATABASE_FILE.into(), path }]),
        path => Err(file.error_at(entry, format!("there is no file {}; correct `database`", shown(&path).display()))),
    }
}

/// A file that is not there yet is no error here: `judge verify --update-answers` writes it.
fn expected_files(written: &BTreeMap<PathBuf, Spanned<PathBuf>>, file: &ConfigFile) -> Result<Vec<NamedFile>> {
    let expected = |(name, entry): (&PathBuf, &Spanned<PathBuf>)| {
        let path = anchored(entry.get_ref(), file);
        if !is_inside(name) {
            Err(file
                .error_at(entry, format!("`{}` is not in the working folder; name it like out.txt", name.display())))
        } else if path.exists() && !path.is_file() {
            Err(file.error_at(entry, format!("{} is not a file; expect each file by itself", shown(&path).display())))
        } else {
            Ok(NamedFile { name: name.components().filter(|part| *part != Component::CurDir).collect(), path })
        }
    };
    written.iter().map(expected).collect()
}

/// A path typed on Windows has `\` between its parts.
fn anchored(path: &Path, file: &ConfigFile) -> PathBuf {
    file.folder().join(path.to_string_lossy().replace('\\', "/")).components().collect()
}
