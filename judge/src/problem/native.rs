//! Opens a problem in the judge's own format: a folder of cases, perhaps with a `problem.toml`.

use std::path::Path;

use super::{Config, Problem, Source, discover, files};
use crate::model::{Error, Pattern, Result};

pub fn open(folder: &Path, project: &Config) -> Result<Problem> {
    let own_file = folder.join("problem.toml");
    let config = if own_file.exists() { Config::read(&own_file)? } else { Config::default() }.over(project);
    let name = files::name_of(folder);

    let cases_folder = config.cases.as_deref().unwrap_or(folder);
    let discover::Found { mut cases, links, warnings } = discover::cases_in(cases_folder)?;
    if cases.is_empty() {
        return Err(Error::in_file(
            files::shown(cases_folder),
            format!("no cases found; looked for {}", discover::LAYOUTS),
        ));
    }
    let hidden = config.hidden.clone().unwrap_or_else(|| vec![Pattern::plain("secret")]);
    for case in &mut cases {
        case.hidden = hidden.iter().any(|pattern| pattern.matches(&case.name));
    }

    let program = |source: &Option<Source>| source.as_ref().map(|source| source.for_problem(&name));
    let first_accepted = files::entries(&folder.join("solutions/accepted"))?.into_iter().next();
    Ok(Problem {
        folder: folder.to_owned(),
        limits: config.limits(),
        compare: config.compare.unwrap_or_default(),
        raw: config.raw.unwrap_or(false),
        cases,
        reference: program(&config.reference).or(first_accepted.map(Source::Path)),
        generator: program(&config.generator),
        validator: program(&config.validator),
        setup: config.setup(),
        links,
        warnings,
        name,
        ..Problem::default()
    })
}
