//! The programs that a question is about. A unit is kept for as long as each file that it read stays the same, so the
//! caller never says what has changed.

use std::cell::RefCell;
use std::rc::Rc;

use clscope::compiler::preprocess::limits::MAX_SOURCE_BYTES;
use clscope::compiler::survey::survey;
use clscope::compiler::{Includes, Input, Language, Target};
use clscope::text;

use crate::unit::{Spot, Unit};

/// How many units are kept.
const MAX_CACHED: usize = 12;
/// Signs of host code, which is worth the time that reading its libraries takes.
const HOST_SIGNS: [&str; 5] = ["<<<", "main(", "cudaM", "hipM", "cudaDevice"];

/// A main file, and how it is built.
#[derive(Clone, PartialEq)]
pub struct Program {
    pub file_name: String,
    /// Detected from the name and the text when absent.
    pub language: Option<Language>,
    pub options: String,
    pub target: Target,
}

#[derive(Default)]
pub struct Cache(RefCell<Vec<Cached>>);

struct Cached {
    program: Program,
    inputs: Inputs,
    unit: Rc<Unit>,
}

/// All that a survey asked of the files, with the answers.
#[derive(Default)]
struct Inputs {
    reads: Vec<(String, Option<Vec<u8>>)>,
    lists: Vec<(String, Vec<String>)>,
}

struct Recorded<'a> {
    files: &'a dyn Includes,
    inputs: RefCell<Inputs>,
}

impl Includes for Recorded<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.files.read(path);
        self.inputs.borrow_mut().reads.push((path.to_owned(), bytes.clone()));
        bytes
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let paths = self.files.list(folder);
        self.inputs.borrow_mut().lists.push((folder.to_owned(), paths.clone()));
        paths
    }
}

/// Some files with other texts.
pub struct Edited<'a> {
    pub files: &'a dyn Includes,
    pub texts: Vec<(String, String)>,
}

impl Includes for Edited<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let edited = self.texts.iter().find(|(name, _)| name == path);
        edited.map_or_else(|| self.files.read(path), |(_, text)| Some(text.clone().into_bytes()))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.files.list(folder)
    }
}

impl Program {
    pub(crate) fn survey(&self, files: &dyn Includes) -> Result<Unit, String> {
        let Self { file_name, options, target, .. } = self;
        let bytes = files.read(file_name).ok_or_else(|| format!("there is no file '{file_name}'"))?;
        let source = text::decode(&bytes).map_err(|binary| format!("{file_name}: {binary}"))?;
        if source.len() > MAX_SOURCE_BYTES {
            return Err(format!("{file_name} is too large: the limit is {MAX_SOURCE_BYTES} bytes"));
        }
        let input = Input { source: &source, file_name, language: self.language, options, includes: files };
        let language = input.language();
        let has_host = language == Language::Cuda && HOST_SIGNS.iter().any(|sign| source.contains(sign));
        let host = has_host.then(|| &*clscope_host::library::LIBRARY);
        Ok(Unit::new(survey(&input, target, host).map_err(|error| error.to_string())?, language))
    }
}

#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub programs: &'a [Program],
    pub files: &'a dyn Includes,
    pub cache: &'a Cache,
}

impl Workspace<'_> {
    pub fn unit(&self, program: &Program) -> Result<Rc<Unit>, String> {
        let mut cache = self.cache.0.borrow_mut();
        let is_current = |Cached { inputs, .. }: &Cached| {
            inputs.reads.iter().all(|(path, bytes)| self.files.read(path) == *bytes)
                && inputs.lists.iter().all(|(folder, paths)| self.files.list(folder) == *paths)
        };
        let known = cache.iter().position(|it| it.program == *program).map(|index| cache.remove(index));
        let cached = match known.filter(is_current) {
            Some(cached) => cached,
            None => {
                let files = Recorded { files: self.files, inputs: RefCell::default() };
                let unit = Rc::new(program.survey(&files)?);
                Cached { program: program.clone(), inputs: files.inputs.take(), unit }
            }
        };
        let unit = cached.unit.clone();
        cache.truncate(MAX_CACHED - 1);
        cache.insert(0, cached);
        Ok(unit)
    }
}

/// A place in one of the files of the first program.
pub struct Cursor<'a> {
    pub workspace: Workspace<'a>,
    pub unit: &'a Rc<Unit>,
    pub file: usize,
    pub offset: usize,
}

impl Cursor<'_> {
    pub fn spot(&self) -> Option<Spot> {
        Some(Spot { file: self.file, word: self.unit.files[self.file].word_at(self.offset)? })
    }
}
