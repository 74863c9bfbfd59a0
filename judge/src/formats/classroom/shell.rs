//! Finds the commands in shell code, well enough to tell what it needs.

use std::ops::Range;

/// Words after which a command starts.
const PREFIXES: [&str; 13] =
    ["!", "{", "if", "then", "elif", "else", "do", "while", "until", "time", "exec", "sudo", "env"];

pub struct Command {
    /// Where it lies in the code, from its name on.
    pub span: Range<usize>,
    pub words: Vec<String>,
}

/// Those within quotes are not found.
pub fn commands(code: &str) -> Vec<Command> {
    let (mut commands, mut start) = (Vec::new(), 0);
    let (mut quote, mut previous) = (None, '\n');
    for (at, next) in code.char_indices().chain([(code.len(), '\n')]) {
        let is_escaped = previous == '\\' && quote != Some('\'');
        match (quote, next) {
            _ if is_escaped => {}
            (Some('#'), '\n') => (quote, start) = (None, at + 1),
            (Some(open), _) => quote = quote.filter(|_| next != open || open == '#'),
            (None, '\'' | '"') => quote = Some(next),
            (None, '&') if previous == '>' => {}
            (None, '#') if !previous.is_whitespace() => {}
            (None, '\n' | ';' | '&' | '|' | '(' | ')' | '#') => {
                commands.extend(command(code, start.min(at)..at));
                (quote, start) = ((next == '#').then_some('#'), at + 1);
            }
            _ => {}
        }
        previous = if is_escaped { '_' } else { next };
    }
    commands
}

fn command(code: &str, mut span: Range<usize>) -> Option<Command> {
    loop {
        // A Makefile may put `@` before a command.
        let rest = code[span.clone()].trim_start().trim_start_matches('@');
        span.start = span.end - rest.len();
        let first = rest.split_whitespace().next()?;
        let is_assignment = first.contains('=') && !first.contains(['"', '\'']);
        if !PREFIXES.contains(&first) && !first.starts_with('-') && !is_assignment {
            return Some(Command { words: shlex::split(rest).filter(|words| !words.is_empty())?, span });
        }
        span.start += first.len();
    }
}

/// If the line is one call of pytest, and nothing else.
pub fn pytest_arguments(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line).filter(|_| !line.trim().contains(['&', '|', ';', '<', '>', '$', '`', '\n']))?;
    let start = words.iter().position(|word| word == "pytest")?;
    (start == 0 || (start == 2 && words[0].starts_with("python") && words[1] == "-m"))
        .then(|| words[start + 1..].to_vec())
}
