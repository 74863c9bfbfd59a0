//! A package's statement, which must be LaTeX.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::base::files::{self, shown};
use crate::bundle::Bundle;
use crate::model::{Context, Result};
use crate::problem::{Problem, Statement};
use crate::statement;

const FILE: &str = "problem_statement/problem.en.tex";

/// Returns the problem's title.
pub fn add(package: &mut Bundle, problem: &Problem) -> Result<String> {
    let [tex, markdown] = ["statement.tex", "statement.md"].map(|name| problem.location.folder.join(name));
    let declared = &problem.statement;
    let (title, body) = if !(declared.texts.is_empty() && declared.files.is_empty()) {
        (None, add_declared(package, declared)?)
    } else if tex.is_file() {
        let text = files::read_text(&tex)?;
        let title = text.split_once(r"\problemname{").and_then(|(_, rest)| rest.split_once('}'));
        if let Some((title, _)) = title {
            package.add_text(FILE, text.clone());
            return Ok(title.to_owned());
        }
        (None, text)
    } else if markdown.is_file() {
        latex(&files::read_text(&markdown)?).in_file(shown(&markdown))?
    } else {
        package.warnings.push("there is no statement.md or statement.tex, so the statement is empty".into());
        (None, String::new())
    };
    let title = title.or(declared.title.clone()).unwrap_or(problem.name.clone());
    package.add_text(FILE, format!("\\problemname{{{}}}\n\n{body}", escaped(&title)));
    Ok(title)
}

/// Adds another judge's statement as it is, and returns as much of it as LaTeX can be made of.
fn add_declared(package: &mut Bundle, declared: &Statement) -> Result<String> {
    declared.texts.iter().for_each(|(name, text)| package.add_text(&format!("problem_statement/{name}"), text.clone()));
    declared.files.iter().try_for_each(|(name, path)| package.copy(path, &format!("problem_statement/{name}")))?;
    // That is where DOMjudge looks.
    declared.files.get("statement.pdf").map(|pdf| package.copy(pdf, "problem.pdf")).transpose()?;
    let best = declared.texts.iter().min_by_key(|(name, _)| !name.starts_with("statement.en"));
    let Some((name, text)) = best else {
        package.warnings.push(format!("the statement is a PDF, so {FILE} has only the title"));
        return Ok(String::new());
    };
    let untitled = text.split_once("</h1>").filter(|_| declared.title.is_some()).map_or(&**text, |(_, rest)| rest);
    if let Some((_, body)) = name.ends_with(".md").then(|| latex(untitled).ok()).flatten() {
        return Ok(body);
    }
    package.warnings.push(format!("{FILE} has only the words of {name}, which lies beside it; check it"));
    Ok(escaped(&statement::plain_text(untitled, name.rsplit('.').next().unwrap_or_default())))
}

/// The first main heading, and the rest as LaTeX.
fn latex(markdown: &str) -> Result<(Option<String>, String), &'static str> {
    let (mut title, mut out, mut is_verbatim, mut is_first_cell) = (None, String::new(), false, true);
    let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH);
    while let Some(event) = events.next() {
        out += &match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) if title.is_none() => {
                let heading = events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
                let words = heading.filter_map(|event| {
                    if let Event::Text(text) | Event::Code(text) = event { Some(text.into_string()) } else { None }
                });
                title = Some(words.collect());
                continue;
            }
            Event::Start(Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => {
                return Err("an image or HTML cannot be turned into LaTeX; write a statement.tex");
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_verbatim = !is_verbatim;
                format!("\\{}{{verbatim}}\n", if is_verbatim { "begin" } else { "end" })
            }
            Event::Text(text) if is_verbatim => text.into_string(),
            Event::Text(text) => escaped(&text),
            Event::Code(text) => format!("\\texttt{{{}}}", escaped(&text)),
            Event::InlineMath(text) => format!("${text}$"),
            Event::DisplayMath(text) => format!("\\[{text}\\]"),
            Event::Start(Tag::Table(columns)) => format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len())),
            Event::Start(Tag::TableCell) => if std::mem::take(&mut is_first_cell) { "" } else { " & " }.into(),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                is_first_cell = true;
                " \\\\\n".into()
            }
            other => fixed_text(&other).into(),
        };
    }
    Ok((title, out))
}

fn fixed_text(event: &Event) -> &'static str {
    match event {
        Event::Start(Tag::Heading { .. }) => r"\section*{",
        Event::Start(Tag::Emphasis) => r"\emph{",
        Event::Start(Tag::Strong) => r"\textbf{",
        Event::Start(Tag::List(None)) => "\\begin{itemize}\n",
        Event::Start(Tag::List(Some(_))) => "\\begin{enumerate}\n",
        Event::Start(Tag::Item) => r"\item ",
        Event::End(TagEnd::Heading(_)) => "}\n",
        Event::End(TagEnd::Emphasis | TagEnd::Strong) => "}",
        Event::End(TagEnd::List(false)) => "\\end{itemize}\n\n",
        Event::End(TagEnd::List(true)) => "\\end{enumerate}\n\n",
        Event::End(TagEnd::Table) => "\\end{tabular}\n\n",
        Event::End(TagEnd::Paragraph) | Event::HardBreak | Event::Rule => "\n\n",
        Event::End(TagEnd::Item) | Event::SoftBreak => "\n",
        _ => "",
    }
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => r"\textbackslash{}".into(),
        '^' | '~' => format!("\\{character}{{}}"),
        '<' | '>' | '|' => format!("${character}$"),
        '≤' => r"$\le$".into(),
        '≥' => r"$\ge$".into(),
        '×' => r"$\times$".into(),
        '−' => "$-$".into(),
        other => other.into(),
    };
    text.chars().map(escape).collect()
}
