//! The layouts that no platform made: a folder, a repository, a zip or a file a student.

use std::collections::BTreeSet;

use super::attempts::Handin;
use crate::model::Student;
use crate::problem::{beside_problem, words};
use crate::submission::Settings;
use crate::submission::kinds::{Kind, is_among, is_made_by_tool, split, stem_of};
use crate::submission::listing::{Content, FolderEntries, Item, is_folder};

/// Whether an entry can be a student's work, judging by that entry alone.
pub fn is_handin(name: &str, items: &[Item], settings: &Settings) -> bool {
    let is_unread = items.iter().any(|item| matches!(item.content, Content::Unread(_) | Content::Forbidden(_)));
    let is_work = matches!(settings.kind_of(name), Kind::Source | Kind::Zip | Kind::Archive);
    !is_made_by_tool(name) && (is_folder(items) || is_work || is_unread)
}

/// Whether a folder's entries are more likely one student's work than a class.
pub fn is_one_students(level: &FolderEntries, settings: &Settings) -> bool {
    let names: Vec<_> = level.iter().filter(|(name, items)| is_handin(name, items, settings)).collect();
    matches!(names[..], [(name, _)] if settings.kind_of(name) == Kind::Source) || is_named_like_work(level, settings)
}

/// Whether a folder's entries are named like parts of a program, rather than after people.
pub fn is_named_like_work(level: &FolderEntries, settings: &Settings) -> bool {
    const OF_WORK: &str =
        "answer app code final homework hw lab new old problem program project sol solution solve task v";
    let is_of_work = |name: &str| {
        let rest = beside_problem(stem_of(name), settings.problems);
        let words = words(rest.unwrap_or(stem_of(name)));
        let is_number = |word: &String| word.len() <= 2 && word.parse::<u8>().is_ok();
        let said: Vec<_> = words.iter().filter(|word| !is_number(word)).collect();
        (words.is_empty() || !said.is_empty()) && said.iter().all(|word| is_among(word, OF_WORK))
    };
    let names: Vec<_> = level.iter().filter(|(name, items)| is_handin(name, items, settings)).collect();
    let is_project =
        level.keys().any(|name| is_among(stem_of(name), "main src") || settings.kind_of(name) == Kind::Header);
    is_project
        || level.keys().any(|name| settings.is_declared_name(name))
        || 2 * names.iter().filter(|(name, _)| is_of_work(name)).count() >= names.len()
}

/// Takes the students' entries out of `level`, which is the content of `folder`, and names the layout.
pub fn take_students(level: &mut FolderEntries, folder: &str, settings: &Settings) -> (&'static str, Vec<Handin>) {
    let certain = level.iter().filter(|(name, items)| is_handin(name, items, settings));
    let (folders, files): (Vec<_>, Vec<_>) = certain.partition(|(_, items)| is_folder(items));
    let is_clone = |items: &[Item]| {
        items.iter().any(|item| item.path.is_empty() && matches!(item.content, Content::Repository(_)))
    };
    let slug = stem_of(folder).strip_suffix("submissions").filter(|slug| slug.ends_with('-'));
    let slug = slug.filter(|slug| !folders.is_empty() && folders.iter().all(|(name, _)| name.starts_with(slug)));
    let are_clones = slug.is_some() || 2 * folders.iter().filter(|(_, items)| is_clone(items)).count() > folders.len();
    let shared = || common_prefix(folders.iter().map(|(name, _)| name.as_str()), '-');
    let prefix = slug.unwrap_or_else(|| if folders.len() > 1 { shared() } else { "" }).to_owned();
    let is_of_files = files.len() > folders.len();
    let owners: BTreeSet<_> = folders
        .iter()
        .map(|(name, _)| name.as_str())
        .chain(files.iter().map(|(name, _)| owner_of(name, settings)))
        .map(String::from)
        .collect();

    let mut handins = Vec::new();
    level.retain(|name, items| {
        let is_wrong_form = is_of_files && settings.kind_of(name) == Kind::Other;
        let is_owned = !is_made_by_tool(name) && (is_wrong_form || owners.contains(owner_of(name, settings)));
        if !is_owned && !is_handin(name, items, settings) {
            return true;
        }
        let mut handin = Handin { label: name.clone(), ..Handin::default() };
        let (id, alias) = match name.strip_prefix(&prefix).filter(|rest| !prefix.is_empty() && !rest.is_empty()) {
            _ if !is_folder(items) => {
                handin.name = name.clone();
                (owner_of(name, settings), None)
            }
            Some(login) if are_clones => {
                // The assignment's name may be all that says which problem a repository solves.
                if beside_problem(&prefix, settings.problems).is_some() {
                    handin.name = prefix.trim_end_matches('-').into();
                }
                (login, Some(name.as_str()))
            }
            // The shared prefix may be a province or a surname, so the rest is only an alias.
            rest => (name.as_str(), rest.filter(|rest| rest.parse::<u64>().is_err())),
        };
        handin.student =
            Student { id: id.into(), aliases: alias.map(String::from).into_iter().collect(), ..Student::default() };
        handins.push(Handin { items: std::mem::take(items), ..handin });
        false
    });
    let layout = match (are_clones, is_of_files) {
        (_, true) => "a file a student",
        (true, _) => "a repository a student",
        _ => "a folder a student",
    };
    (layout, handins)
}

/// The student that a loose file is named after.
fn owner_of<'a>(name: &'a str, settings: &Settings) -> &'a str {
    let stem = split(name).0;
    let stem = stem.strip_suffix(".tar").unwrap_or(stem);
    beside_problem(stem, settings.problems).filter(|rest| !rest.is_empty()).unwrap_or(stem)
}

/// What all `names` start with, up to a `mark` and with it.
pub fn common_prefix<'a>(mut names: impl Iterator<Item = &'a str>, mark: char) -> &'a str {
    let first = names.next().unwrap_or_default();
    let cut = |text: &'a str| text.rfind(mark).map_or("", |at| &text[..=at]);
    names.fold(cut(first), |mut prefix, name| {
        while !name.starts_with(prefix) {
            prefix = cut(&prefix[..prefix.len() - 1]);
        }
        prefix
    })
}
