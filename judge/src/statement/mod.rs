//! Turns a problem's statement, in Markdown, HTML or LaTeX, into HTML that is safe to show.

mod cleaning;
mod latex;
mod markdown;
mod mathematics;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::base::files;

#[derive(Default)]
pub struct Statement {
    /// Text, from its first heading.
    pub title: Option<String>,
    /// Without that heading. It can run no script, and loads nothing but the statement's own pictures.
    pub html: String,
}

/// Gives the address of a file that the statement names, if students may have that file.
pub type AddressOf = Box<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The parser of formulas goes one call deeper for each command.
const STACK_BYTES: usize = 64 << 20;

/// `extension` is in lower case. An unknown one is taken for plain text.
pub fn render(text: &str, extension: &str, address_of: AddressOf) -> Statement {
    let text = text.replace("\r\n", "\n");
    let as_plain_text = || format!("<pre>{}</pre>", ammonia::clean_text(&text));
    let convert = || match extension {
        "md" => markdown::to_html(&text),
        "tex" => Some(latex::to_html(&text)),
        "html" => Some(mathematics::in_html(&text)),
        _ => None,
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let html = std::thread::scope(|scope| thread.spawn_scoped(scope, convert).ok()?.join().ok()?);
    without_title(cleaning::clean(&html.unwrap_or_else(as_plain_text), address_of))
}

/// Its words alone, in paragraphs.
pub fn plain_text(text: &str, extension: &str) -> String {
    static BLOCK_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</(p|div|h\d|li|pre|tr)>|<br>").expect("a constant"));
    let html = render(text, extension, Box::new(|_| None)).html;
    let paragraphs = BLOCK_END.split(&html).map(cleaning::text_of).filter(|words| !words.is_empty());
    paragraphs.map(|words| words + "\n\n").collect()
}

/// The files that it shows or links to, as it names them.
pub fn named_files(text: &str, extension: &str) -> Vec<String> {
    let (sender, names) = std::sync::mpsc::channel();
    render(text, extension, Box::new(move |name| sender.send(name.to_owned()).ok().and(None)));
    names.try_iter().collect()
}

/// Whether `file` is what a statement in the folder `beside` means by `written`. LaTeX may leave out the extension.
pub fn is_named(file: &Path, beside: &Path, written: &str) -> bool {
    let named = files::without_dots(&beside.join(&*percent_decode_str(written).decode_utf8_lossy()));
    let named = named.strip_prefix(".").unwrap_or(&named);
    file == named || file.with_extension("") == named
}

fn without_title(html: String) -> Statement {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)^\s*<h1[^>]*>(.*?)</h1>").expect("a constant"));
    let Some(found) = HEADING.captures(&html) else { return Statement { title: None, html } };
    let title = Some(cleaning::text_of(&found[1])).filter(|title| !title.is_empty());
    Statement { title, html: html[found.get_match().end()..].to_owned() }
}
