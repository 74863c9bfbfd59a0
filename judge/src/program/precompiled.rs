//! Precompiled headers for GCC, which spare each build much of its time.
//!
//! They must change nothing but that time. So one is made by the language's own compile command, and holds only
//! headers that every source includes before anything else, where no macro or pragma can have a bearing on them.
//! The standard lets its headers come in any order, and more than once.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::cache::Cache;
use super::manifest::{Purpose, Recipe};
use super::reusable::{Demand, Precompiled};
use super::sources::Sources;
use crate::base::regex;
use crate::language::{Language, LanguageConfig};
use crate::model::Limits;

/// The compiler reads this file itself if it turns the precompiled one down.
const HEADER: &str = "precompiled.h";
/// Nearly every program has it, and it takes most of the time of any list that it is in.
const COMMONEST: &str = "iostream";
/// How many builds must want a header by itself, and how many a whole list, which saves far less beyond that.
const WANTED_ALONE: usize = 2;
const WANTED_AS_LIST: usize = 12;
const STANDARD: &str = "algorithm any array bit bitset cassert cctype cfloat charconv chrono cinttypes climits cmath \
    complex cstddef cstdint cstdio cstdlib cstring ctime deque exception filesystem forward_list fstream functional \
    initializer_list iomanip ios iostream istream iterator limits list locale map memory numbers numeric optional \
    ostream queue random ranges regex set span sstream stack stdexcept string string_view tuple type_traits \
    unordered_map unordered_set utility valarray variant vector bits/stdc++.h \
    assert.h ctype.h float.h limits.h math.h stdint.h stdio.h stdlib.h string.h time.h";

pub fn wanted_by(wanting: &Recipe, demand: &Demand, cache: &Cache) -> Option<Precompiled> {
    let Recipe { language, sources, .. } = wanting;
    let own = language.row.precompiled_header.as_deref().filter(|header| !header.is_empty())?;
    let maker = maker_of(language)?;
    let lists = sources.in_language(language).map(|name| opening_headers(&sources.0[name], own));
    let list = lists.reduce(|common, list| &common & &list).filter(|list| !list.is_empty())?;
    // A library may have a header of the same name.
    list.iter().all(|header| !wanting.shared.files.0.keys().any(|name| name.ends_with(header))).then_some(())?;

    let as_list = || !list.contains(own) && demand.reaches_in_run(WANTED_AS_LIST, (maker.compile(), &list), cache);
    let headers: Vec<_> = if as_list() {
        list.iter().copied().collect()
    } else {
        let alone = [own, COMMONEST].into_iter().find(|header| list.contains(header))?;
        demand.reaches(WANTED_ALONE, (maker.compile(), alone), cache).then(|| vec![alone])?
    };
    let text: String = headers.iter().map(|header| format!("#include <{header}>\n")).collect();
    let sources = Sources([(HEADER.into(), text.into_bytes())].into());
    let arguments = |folder: &Path| vec!["-include".into(), folder.join(HEADER).display().to_string()];
    Some(Precompiled { recipe: Recipe::new(sources, Arc::new(maker), Limits::TOOL, Purpose::WarmUp), arguments })
}

/// The standard headers that `source` includes before all else but comments. The language's `own` counts if it is
/// first.
fn opening_headers<'a>(source: &[u8], own: &'a str) -> BTreeSet<&'a str> {
    // A backslash could carry a comment on into the next line, so comments with one do not count.
    let comments = r"(?:\s|//[^\n\\]*\n|/\*(?:[^*\\]|\*+[^*/\\])*\*+/)*";
    let include = regex(&format!(r"\A{comments}#[ \t]*include[ \t]*<([^>\n]+)>"));
    let (mut headers, mut rest) = (BTreeSet::new(), source);
    while let Some(found) = include.as_ref().and_then(|include| include.captures(rest)) {
        let mut known = STANDARD.split_whitespace().chain(headers.is_empty().then_some(own));
        let Some(header) = known.find(|header| header.as_bytes() == &found[1]) else { break };
        headers.insert(header);
        if !STANDARD.split_whitespace().any(|standard| standard == header) {
            break;
        }
        rest = &rest[found[0].len()..];
    }
    headers
}

/// The language as it would be if its compile command made the header, with all the same flags.
fn maker_of(language: &Language) -> Option<Language> {
    let product = format!("{HEADER}.gch");
    let mut words = language.compile().to_vec();
    words.first().filter(|tool| tool.contains("g++") && !tool.contains("clang"))?;
    // A folder that the user puts on the include path may hold a header of the same name.
    words.iter().all(|word| !word.starts_with("-I") && !word.starts_with("-i")).then_some(())?;
    let output = words.iter().position(|word| word == "-o")? + 1;
    words.get_mut(output)?.clone_from(&product);
    let sources = words.iter().position(|word| word == "{sources}")?;
    words.splice(sources..=sources, ["-c", "-x", "c++-header", HEADER].map(String::from));
    let mut maker = language.clone();
    maker.row = LanguageConfig {
        compile: Some(words),
        run: Some(vec![format!("{{dir}}/{product}")]),
        extensions: None,
        ..maker.row
    };
    Some(maker)
}
