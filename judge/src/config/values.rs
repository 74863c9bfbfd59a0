//! Values that a configuration file may spell in several ways. A wrong one gets a message that shows a right one.

use serde::Deserialize;
use toml::Value;

use crate::problem::ExitCode;

/// A number may stand for its digits, as in `input = 5`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Text(pub String);

/// A command or its arguments, as separate words.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Words(pub Vec<String>);

/// One text, a list of texts that are all right, or `false` for none.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Alternatives(pub Vec<String>);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct WrittenExitCode(pub ExitCode);

impl TryFrom<Value> for Text {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Integer(number) => Ok(Self(number.to_string())),
            // 1.50 would become 1.5.
            other => Err(format!("expected text, but this is a TOML {}; put it in quotes", other.type_str())),
        }
    }
}

fn texts(values: Vec<Value>) -> Result<Vec<String>, String> {
    values.into_iter().map(|value| Text::try_from(value).map(|text| text.0)).collect()
}

impl TryFrom<Value> for Words {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let words = match value {
            Value::Array(words) => texts(words)?,
            other => {
                let words = shlex::split(&Text::try_from(other)?.0).unwrap_or_default();
                return Err(format!("write this as a list of separate words: {words:?}"));
            }
        };
        if words.iter().any(|word| word.contains('\0')) {
            return Err("a program cannot be given a NUL character in a word; remove it".into());
        }
        Ok(Self(words))
    }
}

impl TryFrom<Value> for Alternatives {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Boolean(false) => Ok(Self(Vec::new())),
            Value::Array(all) if all.is_empty() => Err("the list is empty; write false to leave this unchecked".into()),
            Value::Array(all) => texts(all).map(Self),
            one => texts(vec![one]).map(Self),
        }
    }
}

impl TryFrom<Value> for WrittenExitCode {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, &'static str> {
        let text = Text::try_from(value).map(|text| text.0.to_ascii_lowercase()).unwrap_or_default();
        match text.as_str() {
            "nonzero" | "non-zero" => Ok(ExitCode::Nonzero),
            "any" => Ok(ExitCode::Any),
            number => number.parse().map(ExitCode::Exactly),
        }
        .map(Self)
        .map_err(|_| "an exit code is a number from 0 to 255, \"nonzero\" or \"any\"; a program that returns -1 ends with 255")
    }
}
