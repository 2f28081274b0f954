//! A program's source, and the translation unit that it becomes once its options and headers are known.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use clscope_base::text;
use clscope_compiler::{Compilation, Includes, Input, Language};

/// Files that `#include` may read, such as those on a disk.
pub type Files = Arc<dyn Includes + Send + Sync>;

#[derive(Clone)]
pub struct Source {
    pub text: String,
    /// For diagnostics, and to find the headers beside it.
    pub file_name: String,
    /// Detected when absent.
    pub language: Option<Language>,
    /// Headers by path. They come before `files`.
    pub headers: BTreeMap<String, String>,
    pub files: Option<Files>,
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self::named(text.into(), None, None)
    }

    /// With no `file_name`, it gets one that suits its language.
    pub fn named(text: String, file_name: Option<String>, language: Option<Language>) -> Self {
        let file_name = file_name.unwrap_or_else(|| Input::default_name(&text, language).to_owned());
        Self { text, file_name, language, headers: BTreeMap::new(), files: None }
    }

    pub fn input<'a>(&'a self, options: &'a str, includes: &'a dyn Includes) -> Input<'a> {
        Input { source: &self.text, file_name: &self.file_name, language: self.language, options, includes }
    }

    /// Runs `compile` on this source. The unit holds a copy of each header that was read, so that it compiles again
    /// without the files.
    pub(crate) fn compile(&self, options: &str, compile: impl FnOnce(&Input) -> Compilation) -> (Compilation, Unit) {
        let includes = Recording { source: self, used: RefCell::default() };
        let compilation = compile(&self.input(options, &includes));
        let unit = Unit {
            source: self.text.clone(),
            file_name: self.file_name.clone(),
            language: compilation.language,
            options: options.to_owned(),
            headers: Headers(includes.used.into_inner()),
        };
        (compilation, unit)
    }

    fn header(&self, path: &str) -> Option<Vec<u8>> {
        let beside_source = || path.strip_prefix(&self.file_name[..self.file_name.rfind('/')? + 1]);
        let find =
            |path: &str| self.headers.iter().find(|(name, _)| name.replace('\\', "/").trim_start_matches("./") == path);
        find(path).or_else(|| find(beside_source()?)).map(|(_, text)| text.clone().into_bytes())
    }
}

impl Includes for Source {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.header(path).or_else(|| self.files.as_ref()?.read(path))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        [paths_under(&self.headers, folder), self.files.as_ref().map(|files| files.list(folder)).unwrap_or_default()]
            .concat()
    }
}

fn paths_under(files: &BTreeMap<String, String>, folder: &str) -> Vec<String> {
    let relative =
        |path: &String| Some(path.replace('\\', "/").trim_start_matches("./").strip_prefix(folder)?.to_owned());
    files.keys().filter_map(relative).collect()
}

/// A source's files, and a copy of each that has been read.
struct Recording<'a> {
    source: &'a Source,
    used: RefCell<BTreeMap<String, String>>,
}

impl Includes for Recording<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.source.read(path)?;
        if let Ok(text) = text::decode(&bytes) {
            self.used.borrow_mut().insert(path.to_owned(), text.into_owned());
        }
        Some(bytes)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.source.list(folder)
    }
}

/// All that it takes to compile one source again.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Unit {
    source: String,
    file_name: String,
    language: Language,
    pub options: String,
    headers: Headers,
}

/// Every header that a unit read, by the path that the preprocessor asked for.
#[derive(Clone, Serialize, Deserialize)]
struct Headers(BTreeMap<String, String>);

impl Includes for Headers {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.get(path).map(|text| text.clone().into_bytes())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        paths_under(&self.0, folder)
    }
}

impl Unit {
    pub fn headers(&self) -> &BTreeMap<String, String> {
        &self.headers.0
    }

    pub fn input(&self) -> Input<'_> {
        let Self { source, file_name, language, options, headers } = self;
        Input { source, file_name, language: Some(*language), options, includes: headers }
    }
}
