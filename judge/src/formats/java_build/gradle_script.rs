//! Splits a Gradle script, in Groovy or in Kotlin, into statements. It is never run.

use crate::base::regex;

/// A comment, a string, or any one other piece.
const TOKEN: &str = r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^/"'(){}\[\];\n]+|."#;
const MAX_DEPTH: usize = 16;
const MAX_HEAD_BYTES: usize = 300;

/// Each has the heads of the blocks around it first, as in `test.testLogging.events "failed"`. Strings have double
/// quotes, and spaces are single. The head of a block is a statement too, which ends with a dot.
pub fn statements(script: &str) -> Vec<String> {
    let (mut all, mut heads, mut current) = (Vec::new(), Vec::<String>::new(), String::new());
    let (mut brackets, mut outer_brackets) = (0_usize, Vec::new());
    let Some(token) = regex(TOKEN) else { return all };
    let script = script.replace('\r', "\n") + "\n";
    for found in token.find_iter(script.as_bytes()) {
        let token = String::from_utf8_lossy(found.as_bytes());
        match &*token {
            "\n" if brackets > 0 || current.trim_end().ends_with([',', '=']) => current.push(' '),
            "\n" | ";" | "{" | "}" => {
                let own = std::mem::take(&mut current).split_whitespace().collect::<Vec<_>>().join(" ");
                let above = heads[..heads.len().min(MAX_DEPTH)].concat();
                if token == "{" {
                    heads.push(own.chars().take(MAX_HEAD_BYTES).chain(['.']).collect());
                    outer_brackets.push(std::mem::take(&mut brackets));
                    all.push(format!("{above}{own}."));
                } else if !own.trim_matches(')').is_empty() {
                    all.push(above + &own);
                }
                if token == "}" {
                    heads.pop();
                    brackets = outer_brackets.pop().unwrap_or_default();
                }
            }
            comment if comment.starts_with("//") || comment.starts_with("/*") => {}
            string if string.starts_with('\'') => current += &string.replace('\'', "\""),
            other => {
                brackets += usize::from(other == "(" || other == "[");
                brackets = brackets.saturating_sub(usize::from(other == ")" || other == "]"));
                current += other;
            }
        }
    }
    all
}

/// What lies within quotes.
pub fn strings(statement: &str) -> Vec<&str> {
    statement.split('"').skip(1).step_by(2).collect()
}
