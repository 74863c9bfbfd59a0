//! Follows imports in the languages that find a module by its name beside the program. The files are put there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::reach::Reach;
use crate::base::files::{self, is_inside};
use crate::base::regex;
use crate::language::Language;
use crate::language::grammar::is_c_like;
use crate::model::Result;
use crate::program::sources::Sources;

/// The words of `code` that may name a module. Where classes need no import, any word may.
pub fn names(code: &[u8], is_any_word: bool) -> BTreeSet<String> {
    let statement = r"(?i)\buses\b[^;]*|\b(?:import|import_module|__import__|from|require|mod)\b(?:.*\\\r?\n)*.*";
    let statements = matches(if is_any_word { ".+" } else { statement }, code);
    let words = statements.iter().flat_map(|text| matches(r"[A-Za-z_]\w{0,99}", text.as_bytes()));
    let paths = statements.iter().flat_map(|text| matches(r"\./[\w/-]{1,200}", text.as_bytes()));
    words.chain(paths.map(|path| path["./".len()..].to_owned())).collect()
}

fn matches(pattern: &str, code: &[u8]) -> Vec<String> {
    let all = regex(pattern);
    all.iter().flat_map(|all| all.find_iter(code)).map(|found| found.as_bytes().to_str_lossy().into_owned()).collect()
}

pub fn follow(sources: &Sources, language: &Language, reach: &mut Reach) -> Result<Sources> {
    let is_code = |name: &Path| {
        !is_c_like(name) && (language.takes(name) || name.extension().is_some_and(|end| end == "py" || end == "java"))
    };
    let own: Vec<_> = sources.0.iter().filter(|(name, _)| is_code(name)).collect();
    let endings: BTreeSet<_> = own.iter().filter_map(|(name, _)| name.extension()).collect();
    let places: Vec<_> =
        reach.is_reference.then_some(&reach.folder).into_iter().chain(&reach.libraries).cloned().collect();
    let mut pending: Vec<_> = own.iter().filter(|_| !places.is_empty()).map(|(_, code)| (*code).clone()).collect();
    let (mut taken, mut seen) = (Sources::default(), BTreeSet::new());
    while let Some(code) = pending.pop() {
        let modules = names(&code, endings.contains(&"java".as_ref()));
        let modules = modules.iter().flat_map(|name| [name.clone(), name.to_lowercase()]).map(PathBuf::from);
        let modules = modules.flat_map(|name| {
            endings.iter().map(|end| name.with_extension(end)).chain([name.clone()]).collect::<Vec<_>>()
        });
        let quoted = matches(r#"["'][\w/.-]{1,200}\.\w+["']"#, &code).into_iter();
        let data = quoted.map(|text| PathBuf::from(text.trim_matches(['"', '\'']).trim_start_matches("./")));
        for name in modules.chain(data).filter(|name| is_inside(name) && seen.insert(name.clone())) {
            for place in &places {
                let path = place.join(&name);
                let mut found = if path.is_dir() {
                    let inner = files::walk(&path, true, |_| true).flatten().map(walkdir::DirEntry::into_path);
                    inner.filter(|file| file.extension().is_some_and(|end| endings.contains(&end))).collect()
                } else {
                    Vec::from_iter(name.extension().map(|_| path))
                };
                found.retain(|file| reach.allows(file) && !reach.is_solution(file) && !reach.is_other_reference(file));
                for file in &found {
                    let (name, content) = (file.strip_prefix(place).unwrap_or(file), reach.read(file)?);
                    pending.extend(is_code(name).then(|| content.clone()));
                    taken.0.entry(name.to_owned()).or_insert(content);
                }
                if !found.is_empty() {
                    break;
                }
            }
        }
    }
    Ok(taken)
}
