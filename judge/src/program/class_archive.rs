//! An archive of `javac`'s own classes, which halves the time of a small build.
//!
//! It serves the builds that no warm compiler does, as that of a single `judge run`.

use std::sync::Arc;

use super::cache::Cache;
use super::manifest::{Purpose, Recipe};
use super::reusable::{Demand, Precompiled};
use super::sources::Sources;
use crate::model::{Limits, text};

const ARCHIVE: &str = "classes.jsa";
/// Making it takes as long as this many builds save.
const WANTED: usize = 8;

pub fn wanted_by(wanting: &Recipe, demand: &Demand, cache: &Cache) -> Option<Precompiled> {
    let language = &wanting.language;
    let sample = language.row.self_test.as_deref().filter(|_| language.row.class_archive == Some(true))?;
    let (javac, flags) = language.compile().split_first()?;
    if !demand.reaches(WANTED, language.compile(), cache) {
        return None;
    }
    let sources = Sources::of_text(sample, language);
    let names: Vec<_> = sources.0.keys().map(|name| name.display().to_string()).collect();
    let flags = flags.iter().flat_map(|flag| if flag == "{sources}" { names.clone() } else { vec![flag.clone()] });
    let listing: Vec<_> = [javac.clone(), "-J-XX:DumpLoadedClassList=list".into()].into_iter().chain(flags).collect();
    let dump = format!(
        "java -XX:-UsePerfData -Xshare:dump -XX:SharedClassListFile=list -XX:SharedArchiveFile={ARCHIVE} -cp none"
    );
    let mut recipe = Recipe::new(sources, Arc::clone(language), Limits::TOOL, Purpose::WarmUp);
    recipe.build = Some(vec!["/bin/sh".into(), "-c".into(), format!("{} && {dump}", text::shell_words(&listing))]);
    let arguments = |folder: &std::path::Path| {
        vec![format!("-J-XX:SharedArchiveFile={}", folder.join(ARCHIVE).display()), "-J-Xlog:cds*=off".into()]
    };
    Some(Precompiled { recipe, arguments })
}
