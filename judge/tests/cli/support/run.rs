//! A finished run of the judge. A failed assertion shows all that the judge printed.

use std::fmt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub struct Run {
    command: String,
    /// `None` if a signal ended the judge.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The JSON report; null if there is none.
    pub report: Value,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            command: format!("{:?}", command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).expect("standard output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("standard error is UTF-8"),
            report: Value::Null,
        }
    }

    /// Reads the JSON report at `path`, if the judge wrote one.
    pub fn with_report(self, path: impl AsRef<Path>) -> Self {
        let report = std::fs::read(path).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap());
        Self { report, ..self }
    }

    /// The report's first judgement.
    #[track_caller]
    pub fn result(&self) -> &Value {
        let result = &self.report["results"][0];
        assert!(result.is_object(), "no result in the report of {self}");
        result
    }

    /// The first judgement's cases.
    #[track_caller]
    pub fn cases(&self) -> &[Value] {
        self.result()["cases"].as_array().unwrap()
    }

    /// One text field of every case, such as `name` or `verdict`.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<&str> {
        self.cases().iter().map(|case| case[field].as_str().unwrap()).collect()
    }

    /// One number of the first case, such as `cpu_ms`.
    #[track_caller]
    pub fn figure(&self, field: &str) -> f64 {
        self.cases()[0][field].as_f64().unwrap()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Asserts the first judgement's verdict, and the exit code that goes with it.
    #[track_caller]
    pub fn gets(&self, verdict: &str) -> &Self {
        assert_eq!(self.result()["verdict"], verdict, "{self}");
        self.exits(match verdict {
            "AC" => 0,
            "JE" => 3,
            _ => 1,
        })
    }

    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "expected {text:?} from {self}");
        self
    }

    /// Asserts that standard output does not hold `text`.
    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(!self.stdout.is_empty(), "expected some output from {self}");
        assert!(!self.stdout.contains(text), "did not expect {text:?} from {self}");
        self
    }

    /// Asserts exit code 2, with an error that holds each of `words`.
    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) -> &Self {
        for word in words {
            assert!(self.stderr.contains(word), "expected the error to hold {word:?} in {self}");
        }
        self.exits(2)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, code, stdout, stderr, .. } = self;
        write!(f, "judge {command}, exit {code:?}\n--- stdout\n{stdout:.6000}\n--- stderr\n{stderr:.6000}")
    }
}
