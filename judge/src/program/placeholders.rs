//! Fills in the words in braces in a language's commands.

use std::path::{Path, PathBuf};

use super::java::main_class;
use super::sources::Sources;
use crate::language::Language;

/// The values of `{sources}`, `{package}`, `{main}`, `{class}` and `{dir}`.
pub struct Placeholders {
    sources: Vec<String>,
    /// The sources that lie in the main one's folder.
    package: Vec<String>,
    words: [(&'static str, String); 3],
}

impl Placeholders {
    pub fn new(sources: &Sources, language: &Language, entry: Option<&Path>) -> Result<Self, String> {
        // The prefix keeps a name like `-o.c` from acting as a flag.
        let word = |name: &PathBuf| format!("./{}", name.display());
        let all: Vec<_> = sources.in_language(language).map(word).collect();
        if all.is_empty() && !language.extensions().is_empty() && !language.builds_whole_folder() {
            return Err(format!("there is no {} source file", language.name()));
        }
        let needs_main = language.starts_from_file() || language.builds_one_folder();
        let main = needs_main
            .then(|| {
                sources
                    .0
                    .keys()
                    .find(|name| Some(name.as_path()) == entry)
                    .map_or_else(|| sources.main_file(language), Ok)
            })
            .transpose()?;
        let is_beside_main = |name: &&PathBuf| main.is_some_and(|main| main.parent() == name.parent());
        Ok(Self {
            sources: all,
            package: sources.in_language(language).filter(is_beside_main).map(word).collect(),
            words: [("{dir}", ".".into()), ("{class}", String::new()), ("{main}", main.map(word).unwrap_or_default())],
        })
    }

    pub fn point_at(
        &mut self,
        products: &Path,
        sources: &Sources,
        language: &Language,
        entry: Option<&Path>,
    ) -> Result<(), String> {
        let [(_, folder), (_, class), _] = &mut self.words;
        *folder = products.to_string_lossy().into_owned();
        if language.starts_from_class() {
            *class = main_class(products, sources, entry)
                .ok_or("no class has a `public static void main(String[])` method")?;
        }
        Ok(())
    }

    /// As someone in the folder of the build would type the words.
    pub fn as_typed(&self, words: &[String]) -> Vec<String> {
        let relative = |word: &String| {
            let filled = self.fill(&[word.replace("{dir}/{main}", "{main}").replace("{dir}", ".")]);
            let is_source = word.contains("{main}");
            filled.into_iter().map(move |word| if is_source { word.trim_start_matches("./").to_owned() } else { word })
        };
        words.iter().flat_map(relative).collect()
    }

    pub fn fill(&self, words: &[String]) -> Vec<String> {
        let fill = |word: &String| match word.as_str() {
            "{sources}" => self.sources.clone(),
            "{package}" => self.package.clone(),
            _ => vec![
                self.words
                    .iter()
                    .fold(word.clone(), |word, (name, value)| word.replace(name, value))
                    .replace("/./", "/"),
            ],
        };
        words.iter().flat_map(fill).collect()
    }
}
