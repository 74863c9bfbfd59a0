//! The statements of other judges' packages, as the one kind that the judge shows.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use html_escape::{decode_html_entities, encode_text};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use super::inner_files::file_in;
use crate::base::files::{self, name_of};
use crate::model::{Error, Result};
use crate::problem::Statement;

/// With the first of `pdfs`, which are paths in `folder`, that exists.
pub fn of_pdf(folder: &Path, title: Option<String>, pdfs: &[&str]) -> Statement {
    let found = pdfs.iter().find_map(|name| file_in(folder, name).ok());
    Statement {
        title,
        files: found.map(|path| ("statement.pdf".into(), path)).into_iter().collect(),
        ..Statement::default()
    }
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
    let attachments = Some(folder.join("additional_file")).filter(|path| !path.is_symlink());
    for name in files::entries(folder)?.iter().map(|path| name_of(path)) {
        let Some(parts) = NAME.captures(&name) else { continue };
        let path = file_in(folder, &name).map_err(Error::Input)?;
        let language = Vec::from_iter(parts.iter().skip(1).flatten().map(|part| part.as_str())).join("-");
        let text = hydro_text(&path)?;
        let text = LINK.replace_all(&text, |link: &Captures| {
            let name = percent_decode_str(&link[1]).decode_utf8_lossy();
            let file = attachments.as_ref().and_then(|attachments| file_in(attachments, &name).ok());
            statement.files.extend(file.map(|file| (format!("additional_file/{name}"), file)));
            format!("additional_file/{}", &link[1])
        });
        let text = SAMPLE.replace_all(&text, "\n**Sample ${2}put $3**\n\n$1");
        let heading = statement.title.iter().map(|title| format!("<h1>{}</h1>\n\n", encode_text(title)));
        let name = if language.is_empty() { "statement.md".into() } else { format!("statement.{language}.md") };
        statement.texts.insert(name, heading.chain([text.into_owned()]).collect());
    }
    Ok(statement)
}

/// The text of one of Hydro's statements, with all its samples in fences. Those that Hydro has imported are in HTML.
pub fn hydro_text(file: &Path) -> Result<String> {
    static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<pre><code class="language-((?:in|out)put\d+)">([^<`]*?)\n?</code></pre>"#).expect("a constant")
    });
    let fenced = |parts: &Captures| format!("\n\n```{}\n{}\n```\n\n", &parts[1], decode_html_entities(&parts[2]));
    Ok(SAMPLE.replace_all(&files::read_text(file)?.replace("\r\n", "\n"), fenced).into_owned())
}

/// Of parts in HTML, each with its heading. Empty ones are left out. HUSTOJ marks those that are Markdown instead.
pub fn of_sections(title: Option<String>, sections: &[(&str, String)]) -> Statement {
    static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)\A\s*(?:\[md\]|<span class=["']md["']\s*>)(.*)(?:\[/md\]|</span>)\s*\z"#).expect("a constant")
    });
    let has_markdown = sections.iter().any(|(_, body)| MARKDOWN.is_match(body));
    let mut text = String::from_iter(title.iter().map(|title| format!("<h1>{}</h1>\n\n", encode_text(title))));
    for (heading, body) in sections.iter().filter(|(_, body)| !body.trim().is_empty()) {
        let body = match MARKDOWN.captures(body) {
            Some(parts) => parts[1].to_owned(),
            // In Markdown, a blank line would end the HTML.
            None if has_markdown => format!("<div>{}</div>", body.replace('\r', "").replace('\n', "&#10;")),
            None => format!("<div>{body}</div>"),
        };
        text += &format!("<h2>{heading}</h2>\n\n{body}\n\n");
    }
    let file = match has_markdown {
        true => ("statement.md".into(), text),
        false => ("statement.html".into(), format!("<meta charset=\"utf-8\">\n{text}")),
    };
    Statement { title, texts: [file].into(), ..Statement::default() }
}

/// The sections that show one sample.
pub fn sample_sections(input: &str, output: &str) -> [(&'static str, String); 2] {
    let shown =
        |text: &str| if text.trim().is_empty() { String::new() } else { format!("<pre>{}</pre>", encode_text(text)) };
    [("Sample input", shown(input)), ("Sample output", shown(output))]
}

/// With each picture's address replaced by the name of its copy, if `copies` has one.
pub fn with_pictures(html: &str, copies: &BTreeMap<String, String>) -> String {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)(\bsrc\s*=\s*["']?|\]\()([^"'<>)]+)"#).expect("a constant"));
    let replace = |found: &Captures| {
        let copy = copies.get(found[2].trim()).or_else(|| copies.get(&found[2].replace("&amp;", "&")));
        copy.map_or(found[0].to_owned(), |name| format!("{}{name}", &found[1]))
    };
    ADDRESS.replace_all(html, replace).into_owned()
}
