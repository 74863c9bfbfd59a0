//! Follows `#include` lines as the compiler would.
//!
//! The headers are copied below one folder of the build, where they lie to each other as they did, so that paths with
//! `..` work between them. The program's own files stay where they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::SharedCode;
use super::reach::Reach;
use crate::base::files::without_dots;
use crate::base::regex;
use crate::language::grammar::is_c_like;
use crate::model::Result;
use crate::program::sources::Sources;

const COPIES: &str = ".shared";

/// Each header, and whether it is in quotes.
pub fn named_in(code: &[u8]) -> impl Iterator<Item = (String, bool)> {
    let line = regex(r#"(?m)^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)"#);
    let all = line.iter().flat_map(|line| line.captures_iter(code));
    all.map(|found| (found[2].to_str_lossy().into_owned(), &found[1] == b"\"")).collect::<Vec<_>>().into_iter()
}

pub fn follow([sources, resources]: [&Sources; 2], reach: &mut Reach) -> Result<SharedCode> {
    let folder = reach.folder.clone();
    let own = |file: &Path| {
        let name = file.strip_prefix(&folder).ok()?;
        sources.0.get(name).or(resources.0.get(name))
    };
    let mut pending: Vec<_> = sources.0.keys().filter(|name| is_c_like(name)).map(|name| folder.join(name)).collect();
    let mut seen: BTreeSet<_> = pending.iter().cloned().collect();
    let mut found = Found::default();
    while let Some(file) = pending.pop() {
        let (is_own, here) = (own(&file).is_some(), file.parent().unwrap_or(&folder));
        let named: Vec<_> =
            own(&file).or(found.headers.get(&file)).into_iter().flat_map(|code| named_in(code)).collect();
        for (name, is_quoted) in named.into_iter().filter(|(name, _)| !name.starts_with('/')) {
            let beside = is_quoted.then_some(here);
            let places = beside.into_iter().chain(reach.libraries.iter().map(PathBuf::as_path));
            let mut candidates = places.map(|place| (place.to_owned(), without_dots(&place.join(&name))));
            let is_there = |header: &Path| (is_own && is_quoted && own(header).is_some()) || reach.allows(header);
            let Some((place, header)) = candidates.find(|(_, header)| is_there(header)) else { continue };
            let is_beside = beside == Some(&place);
            if !(is_own && is_beside && own(&header).is_some()) {
                if !found.headers.contains_key(&header) {
                    found.headers.insert(header.clone(), reach.read(&header)?);
                }
                let climbs = Path::new(&name).components().filter(|part| *part == Component::ParentDir).count();
                found.highest.extend(place.ancestors().nth(climbs).map(PathBuf::from));
                match header.strip_prefix(&folder) {
                    _ if !is_beside => _ = found.libraries.insert(place),
                    _ if !is_own => {}
                    Ok(inside) => _ = found.neighbours.insert(inside.to_owned()),
                    Err(_) => _ = found.climbed_from.insert(place),
                }
            }
            if seen.insert(header.clone()) {
                pending.push(header);
            }
        }
    }
    Ok(found.laid_out(reach))
}

#[derive(Default)]
struct Found {
    headers: BTreeMap<PathBuf, Vec<u8>>,
    /// The highest folder that each include passes through.
    highest: BTreeSet<PathBuf>,
    libraries: BTreeSet<PathBuf>,
    /// The headers within the program's folder that its own files include.
    neighbours: BTreeSet<PathBuf>,
    /// The folders of own files that include something above the program's folder.
    climbed_from: BTreeSet<PathBuf>,
}

impl Found {
    fn laid_out(self, reach: &Reach) -> SharedCode {
        let holds_all = |top: &&Path| self.highest.iter().all(|folder| folder.starts_with(top));
        let Some(top) = self.highest.first().and_then(|first| first.ancestors().find(holds_all)) else {
            return SharedCode::default();
        };
        let copy = |path: &Path| Path::new(COPIES).join(path.strip_prefix(top).unwrap_or(path));
        let mut files: BTreeMap<_, _> = self.headers.into_iter().map(|(path, code)| (copy(&path), code)).collect();
        for name in self.neighbours {
            let (up, real) = ("../".repeat(name.iter().count().saturating_sub(1)), copy(&reach.folder.join(&name)));
            files.insert(name, format!("#include \"{up}{}\"\n", real.display()).into_bytes());
        }
        // From an empty folder beside a source's own, `..` leads to the same place, and no header can hide a standard
        // one.
        let empty: BTreeSet<_> = self.climbed_from.iter().map(|folder| copy(folder).with_file_name(".here")).collect();
        let libraries = reach.libraries.iter().filter(|folder| self.libraries.contains(*folder)).map(|it| copy(it));
        let folders: Vec<_> = empty.into_iter().chain(libraries).collect();
        files.extend(folders.iter().map(|folder| (folder.join(".keep"), Vec::new())));
        let include_path = folders.iter().map(|it| it.display().to_string()).collect();
        SharedCode { files: Sources(files), include_path, ..SharedCode::default() }
    }
}
