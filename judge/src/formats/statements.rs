//! The statements of other judges' packages, as the one kind that the judge shows.

use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use crate::base::files::{self, name_of};
use crate::model::Result;
use crate::problem::Statement;

/// With the first of `pdfs`, which are paths in `folder`, that exists. For CMS.
pub fn of_pdf(folder: &Path, title: Option<String>, pdfs: &[&str]) -> Statement {
    let found = pdfs.iter().map(|name| folder.join(name)).find(|path| lies_in(folder, path));
    Statement { title, files: found.map(|path| ("statement.pdf".into(), path)).into_iter().collect(), ..Statement::default() }
}

/// Hydro's `problem.md` and `problem_LANGUAGE.md` in `folder`, with those of its `additional_file/` that they name.
pub fn of_hydro(folder: &Path, title: Option<String>) -> Result<Statement> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^problem(?:_([a-zA-Z]{2})(?:[_-]([a-zA-Z]{2}))?)?\.md$").expect("a constant"));
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"file://([^\s"'<>()?#]+)(?:\?[^\s"'<>()]*)?"#).expect("a constant"));
    static SAMPLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(```+) *(in|out)put(\d+) *$").expect("a constant"));
    let mut statement = Statement { title, ..Statement::default() };
    for path in files::entries(folder)?.into_iter().filter(|path| lies_in(folder, path)) {
        let name = name_of(&path);
        let Some(parts) = NAME.captures(&name) else { continue };
        let language = Vec::from_iter(parts.iter().skip(1).flatten().map(|part| part.as_str())).join("-");
        let text = files::read_text(&path)?.replace("\r\n", "\n");
        let text = LINK.replace_all(&text, |link: &Captures| {
            let name = format!("additional_file/{}", percent_decode_str(&link[1]).decode_utf8_lossy());
            if files::is_inside(name.as_ref()) && lies_in(&folder.join("additional_file"), &folder.join(&name)) {
                statement.files.insert(name.clone(), folder.join(name));
            }
            format!("additional_file/{}", &link[1])
        });
        let text = SAMPLE.replace_all(&text, "\n**Sample ${2}put $3**\n\n$1");
        let heading = statement.title.iter().map(|title| format!("<h1>{}</h1>\n\n", escaped(title)));
        let name = if language.is_empty() { "statement.md".into() } else { format!("statement.{language}.md") };
        statement.texts.insert(name, heading.chain([text.into_owned()]).collect());
    }
    Ok(statement)
}

/// Of parts in HTML, each with its heading. Empty ones are left out.
pub fn of_sections(title: Option<String>, sections: &[(&str, String)]) -> Statement {
    let mut html = String::from("<meta charset=\"utf-8\">\n");
    html.extend(title.iter().map(|title| format!("<h1>{}</h1>\n", escaped(title))));
    for (heading, body) in sections.iter().filter(|(_, body)| !body.trim().is_empty()) {
        html += &format!("<h2>{heading}</h2>\n<div>{body}</div>\n");
    }
    Statement { title, texts: [("statement.html".into(), html)].into(), ..Statement::default() }
}

/// The sections that show one sample.
pub fn sample_sections(input: &str, output: &str) -> [(&'static str, String); 2] {
    let shown = |text: &str| if text.trim().is_empty() { String::new() } else { format!("<pre>{}</pre>", escaped(text)) };
    [("Sample input", shown(input)), ("Sample output", shown(output))]
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Whether `path` is a file, and no link out of `folder`.
fn lies_in(folder: &Path, path: &Path) -> bool {
    let top = folder.canonicalize().ok().filter(|_| !folder.ends_with("additional_file") || !folder.is_symlink());
    path.is_file() && top.is_some_and(|top| path.canonicalize().is_ok_and(|real| real.starts_with(top)))
}
