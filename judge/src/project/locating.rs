//! Turns what `-p` is given, a name, a path or a glob, into the places of problems.

use std::path::{Path, PathBuf};

use super::listing::{Listed, name_below};
use crate::base::destination::real;
use crate::base::files;
use crate::formats::cargo_compete;
use crate::formats::collection::{self, joined};
use crate::formats::package::{self, Opener, problem_name};
use crate::language::notebook::is_notebook;
use crate::model::{Error, Pattern, Result};

const MAX_NAMES_SHOWN: usize = 20;

pub struct Located {
    pub name: String,
    /// What to give `-p` for this problem alone.
    pub address: String,
    pub path: PathBuf,
}

impl From<&Listed> for Located {
    fn from(Listed { name, path }: &Listed) -> Self {
        Self { name: name.clone(), address: name.clone(), path: path.clone() }
    }
}

/// `listed` are the problems in the folder `top`. A name wins over a path that is spelled the same.
pub fn locate(address: &str, listed: &[Listed], top: &Path, opener: &Opener) -> Result<Vec<Located>> {
    let named = |is_same: fn(&str, &str) -> bool| {
        let found = listed.iter().find(|problem| is_same(&problem.name, address))?;
        Some(vec![Located { address: address.to_owned(), ..found.into() }])
    };
    if let Some(found) = named(|a, b| a == b) {
        return Ok(found);
    }
    let by_path = |base: &Path| {
        let located = at_path(address.to_owned(), &base.join(address), top)?;
        let is_inside = |problem: &&Listed| real(&problem.path).starts_with(&located.path);
        let is_problem = package::is_marked(&located.path);
        let members: Vec<Located> = listed.iter().filter(|_| !is_problem).filter(is_inside).map(Into::into).collect();
        let is_member = |member: &Located| {
            member.name.starts_with(&format!("{}/", located.name)) || (located.path.is_file() && !member.path.exists())
        };
        Some(if members.iter().any(is_member) { members } else { expanded(located, opener) })
    };
    let below_top = || Path::new(address).is_relative().then(|| by_path(top)).flatten();
    let by_start = || {
        let start = format!("{}/", address.trim_end_matches('/'));
        let members = Vec::from_iter(listed.iter().filter(|it| it.name.starts_with(&start)).map(Located::from));
        Some(members).filter(|members| !members.is_empty())
    };
    let found =
        by_path(Path::new("")).or_else(|| named(str::eq_ignore_ascii_case)).or_else(below_top).or_else(by_start);
    let mut found = found.map_or_else(|| matching(address, listed, top, opener), Ok)?;
    if found.is_empty() {
        found = within(address, top, opener)?;
    }
    match &found[..] {
        [] if listed.is_empty() => Err(Error::Input(format!(
            "there is no problem or folder `{address}`; give -p the folder that holds the cases"
        ))),
        [] => Err(Error::Input(format!(
            "there is no problem or folder `{address}`; the problems are: {}",
            some_names(listed)
        ))),
        [only] if !may_be_problem(&only.path) => Err(Error::in_file(
            address.as_ref(),
            "not a problem; give -p the folder that holds the cases, or a zip of it",
        )),
        _ => Ok(found),
    }
}

/// The problem itself, or those that it holds.
fn expanded(outer: Located, opener: &Opener) -> Vec<Located> {
    let inner = |Listed { name, path }| Located {
        name: joined(&outer.name, &name),
        address: joined(&outer.address, &name),
        path,
    };
    let members: Vec<_> = opener.members(&outer.path).into_iter().map(inner).collect();
    if members.is_empty() { vec![outer] } else { members }
}

/// Those that an address like `set.xml/3` or `export.zip/1*` picks out of what holds several.
fn within(address: &str, top: &Path, opener: &Opener) -> Result<Vec<Located>> {
    let wanted = real(address.as_ref());
    let fitting = address.parse::<Pattern>().ok();
    let fits = |it: &Located| {
        it.path.starts_with(&wanted)
            || Path::new(&it.address).starts_with(address)
            || fitting.as_ref().is_some_and(|pattern| pattern.matches(&it.address))
    };
    let holder = Path::new(address).ancestors().find(|above| above.exists());
    let Some(outer) = holder.and_then(|path| at_path(path.to_string_lossy().into_owned(), path, top)) else {
        return Ok(Vec::new());
    };
    let (all, place) = (expanded(outer, opener), holder.unwrap_or(top));
    if all.iter().any(fits) || all.iter().all(|it| it.path.exists()) {
        return Ok(all.into_iter().filter(fits).collect());
    }
    let (first, last) = (&all[0].address, &all[all.len() - 1].address);
    Err(Error::in_file(place, format!("it holds no problem `{address}`; its problems are {first} to {last}")))
}

pub fn some_names(listed: &[Listed]) -> String {
    let names: Vec<_> = listed.iter().take(MAX_NAMES_SHOWN).map(|problem| problem.name.as_str()).collect();
    match listed.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// One within a file has a path that does not exist.
fn may_be_problem(path: &Path) -> bool {
    path.is_dir()
        || !path.exists()
        || package::is_zip(path)
        || collection::is_set(path)
        || is_notebook(path)
        || cargo_compete::is_suite(path)
}

fn at_path(address: String, path: &Path, top: &Path) -> Option<Located> {
    let path = path.canonicalize().ok().filter(|_| !address.is_empty())?;
    let top = top.canonicalize().ok().filter(|top| path.starts_with(top));
    Some(Located { name: top.map_or_else(|| problem_name(&path), |top| name_below(&top, &path)), address, path })
}

/// The problems whose names fit a glob or, if there are none, the folders and zips whose paths do.
fn matching(glob: &str, listed: &[Listed], top: &Path, opener: &Opener) -> Result<Vec<Located>> {
    let pattern = |text: &str| text.parse::<Pattern>().map_err(|cause| Error::Input(format!("-p {glob}: {cause}")));
    let whole = pattern(glob)?;
    let fits = |problem: &&Listed| {
        whole.matches(&problem.name)
            || glob.contains('/') && whole.matches(&files::shown(&problem.path).to_string_lossy())
    };
    let mut found: Vec<Located> = listed.iter().filter(fits).map(Into::into).collect();
    for base in [top, Path::new(".")] {
        if !found.is_empty() || !glob.contains('/') {
            break;
        }
        let mut paths = vec![base.to_owned()];
        for part in Path::new(glob) {
            let fitting = pattern(&part.to_string_lossy())?;
            let next = |folder: &PathBuf| {
                if folder.join(part).exists() {
                    return vec![folder.join(part)];
                }
                let entries = files::entries(folder).unwrap_or_default().into_iter();
                entries.filter(|path| fitting.matches(&files::name_of(path))).collect()
            };
            paths = paths.iter().flat_map(next).collect();
        }
        let address = |path: &Path| path.strip_prefix(base).unwrap_or(path).to_string_lossy().into_owned();
        found = paths
            .iter()
            .filter(|path| may_be_problem(path))
            .filter_map(|path| at_path(address(path), path, top))
            .flat_map(|located| expanded(located, opener))
            .collect();
    }
    Ok(found)
}
