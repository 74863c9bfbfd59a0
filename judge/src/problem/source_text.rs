//! Tells from a program's code, and not from its comments or messages, whether it reads testlib's flags.

use std::path::{Path, PathBuf};

use super::source::Source;
use crate::base::{files, regex};

const QUOTED: &str = r#""(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'"#;
const TRIPLE_QUOTED: &str = r#""""[\s\S]*?"""|'''[\s\S]*?'''"#;
/// A compiled program with testlib in it is far smaller.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    CLike,
    Pascal,
    /// Python, Ruby, Perl and the like.
    Script,
    Shell,
    Compiled,
}

/// A program's files, without their comments and without the strings that are sentences.
pub struct SourceText(Vec<(Syntax, Vec<u8>)>);

impl SourceText {
    /// Headers are left out, since `testlib.h` names every flag.
    pub fn of(source: &Source) -> Self {
        let inner = |path: PathBuf| if path.is_dir() { files::entries(&path).unwrap_or_default() } else { vec![path] };
        let own = source.paths().into_iter().flat_map(inner);
        Self::of_files(own.filter(|path| !files::is_header(path) && !files::is_prose(path)))
    }

    pub fn of_files(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| code_of(&path, &files::start_of(&path, MAX_BYTES))).collect())
    }

    pub fn uses_testlib(&self) -> bool {
        self.has(
            r#"#\s*include\s*["<][^">\n]*\btestlib\.h|\b(import|from|use|require)\b[^\n;]*\btestlib\b|(?i:\buses\b[\w\s,]*\btestlib\b)|\bregisterValidation\s*\("#,
        )
    }

    /// `flag` is like `--group`.
    pub fn reads_flag(&self, flag: &str) -> bool {
        self.0.iter().any(|(syntax, code)| {
            let pattern = match syntax {
                Syntax::Compiled => format!(r"{flag}\x00"),
                Syntax::Shell => {
                    format!(r#"=\s*\*?["']?(--\w+ \S+ )?{flag}\b|{flag}(=\*)?["']?\s*[)|]|["']{flag}=?["']"#)
                }
                _ => format!(r#"["'`]{flag}=?["'`]"#),
            };
            regex(&pattern).is_some_and(|pattern| pattern.is_match(code))
        })
    }

    pub fn has(&self, pattern: &str) -> bool {
        let mut sources = self.0.iter().filter(|(syntax, _)| *syntax != Syntax::Compiled);
        regex(pattern).is_some_and(|pattern| sources.any(|(_, code)| pattern.is_match(code)))
    }
}

fn syntax_of(path: &Path, text: &[u8]) -> Syntax {
    let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_for = |names: &str| regex(&format!(r"^#!.*\b({names})\b")).is_some_and(|line| line.is_match(first_line));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        _ if text.contains(&0) => Syntax::Compiled,
        "sh" | "bash" => Syntax::Shell,
        "py" | "py2" | "py3" | "rb" | "pl" | "r" | "jl" => Syntax::Script,
        "pas" | "pp" | "dpr" => Syntax::Pascal,
        _ if is_for("sh|bash|dash|zsh") => Syntax::Shell,
        _ if is_for("node") => Syntax::CLike,
        _ if first_line.starts_with(b"#!") => Syntax::Script,
        "" => Syntax::Shell,
        _ => Syntax::CLike,
    }
}

fn code_of(path: &Path, text: &[u8]) -> (Syntax, Vec<u8>) {
    let syntax = syntax_of(path, text);
    // The first group is what is always dropped, and the rest is a string.
    let pattern = match syntax {
        Syntax::CLike => format!(
            r#"(//.*|/\*[\s\S]*?\*/|R"\([\s\S]*?\)"|#\s*if\s+0\b[\s\S]*?#\s*e(?:ndif|lse)|{TRIPLE_QUOTED}|\d'\d)|{QUOTED}|`[^`]*`"#
        ),
        Syntax::Pascal => r"(//.*|\{[^}]*\}|\(\*[\s\S]*?\*\))|'[^'\n]*'".to_owned(),
        Syntax::Script => format!("(#.*|{TRIPLE_QUOTED})|{QUOTED}"),
        Syntax::Shell => format!(r"((?m:^|[ \t])#.*)|{QUOTED}"),
        Syntax::Compiled => return (syntax, text.to_vec()),
    };
    let kept = |found: &::regex::bytes::Captures| {
        let inside = found[0].get(1..found[0].len() - 1).unwrap_or_default();
        let is_word = !inside.iter().any(|byte| byte.is_ascii_whitespace() || b"\"'(<".contains(byte));
        let is_flags = syntax == Syntax::Shell && inside.starts_with(b"--");
        if found.get(1).is_none() && (is_word || is_flags) { found[0].to_vec() } else { b" ".to_vec() }
    };
    (syntax, regex(&pattern).map(|pattern| pattern.replace_all(text, kept).into_owned()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_says_that_a_program_reads_the_group() {
        for (name, text, is_told) in [
            ("v.py", "# Strict, like testlib. Takes no '--group'.", false),
            ("v.py", "'''\nimport testlib\nNo \"--group\" here.\n'''", false),
            ("v.py", "print('ported from testlib', \"--group is not read\", 'testlib')", false),
            ("v.py", "x = '#'; parser.add_argument('--group')", true),
            ("v.py", "from testlib import *", true),
            ("v.cpp", "// #include \"testlib.h\"\n/* \"--group\" */ while (--group) puts(\"use testlib\");", false),
            ("v.cpp", "#if 0\n#include \"testlib.h\"\n#endif", false),
            ("v.cpp", "#include \"../lib/testlib.h\" // it's needed", true),
            ("v.cpp", "#include <testlib.h>", true),
            ("v.c", "int n = 1'000; char c = '\"'; strcmp(a[1], \"--group\"); char d = 'x';", true),
            ("v.pas", "{ uses testlib; }", false),
            ("v.pas", "Uses SysUtils,\n  TestLib;", true),
            ("v.sh", "# --group)\necho \"--group is not read\"", false),
            ("v", "#!/bin/sh\n[ $# = 2 ] && case $1 in --group) ;; esac", true),
            ("v", "\x7fELF\0--group\0", true),
        ] {
            let code = SourceText(vec![code_of(name.as_ref(), text.as_bytes())]);
            assert_eq!(code.uses_testlib() || code.reads_flag("--group"), is_told, "{text}");
        }
    }
}
