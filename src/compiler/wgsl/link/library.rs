//! Finds the files of Vello's and naga_oil's modules, and reads each file once.
//!
//! A module may lie at any depth under an `-I` folder, under the shader's folder, or among all the files that were given.
//! Those are searched in that order. Within one, the file nearest the shader is taken, and a tie is an error.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::words::split;
use crate::diagnostic::Diagnostic;
use crate::options::BuildOptions;
use crate::preprocess::normalize;
use crate::source::Span;
use crate::{Includes, Input};
use clscope_base::sort::sort_by_key;
use clscope_base::text;

pub struct Library<'a> {
    includes: &'a dyn Includes,
    /// Every folder here is empty or ends with a slash. These are those of `-I`.
    pub folders: Vec<String>,
    /// The shader's folder.
    pub home: String,
    /// Each folder to search, with the paths under it.
    listings: Vec<(String, OnceCell<Vec<String>>)>,
    files: RefCell<FxHashMap<String, Option<Arc<File>>>>,
    /// An error for each tie.
    pub ties: RefCell<Vec<Diagnostic>>,
}

pub struct File {
    pub text: Arc<str>,
    /// What its `#define_import_path` says.
    import_path: Option<String>,
}

/// With its slash.
pub fn folder_of(path: &str) -> &str {
    &path[..path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn as_folder(path: &str) -> String {
    let path = normalize(path);
    if path.is_empty() || path.ends_with('/') { path } else { path + "/" }
}

/// Whether `path` is `tail`, or `tail` in some folder.
pub fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

impl<'a> Library<'a> {
    pub fn new(input: &Input<'a>, options: &BuildOptions) -> Self {
        let folders: Vec<String> = options.include_directories.iter().map(|folder| as_folder(folder)).collect();
        let home = folder_of(&normalize(input.file_name)).to_owned();
        let mut searched = [&folders[..], &[home.clone(), String::new()]].concat();
        searched.dedup();
        let listings = searched.into_iter().map(|folder| (folder, OnceCell::new())).collect();
        Self { includes: input.includes, folders, home, listings, files: RefCell::default(), ties: RefCell::default() }
    }

    pub fn read(&self, path: &str) -> Option<Arc<File>> {
        if let Some(known) = self.files.borrow().get(path) {
            return known.clone();
        }
        let file = self.includes.read(path).and_then(|bytes| {
            let text = text::decode(&bytes).ok()?;
            Some(Arc::new(File { import_path: import_path(&text), text: text.as_ref().into() }))
        });
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        file
    }

    /// The paths under each folder to search. A folder is listed only when the iterator reaches it.
    pub fn listings(&self) -> impl Iterator<Item = &[String]> {
        self.listings.iter().map(|(folder, paths)| {
            let list =
                || self.includes.list(folder).iter().map(|path| normalize(&[folder, path.as_str()].concat())).collect();
            &paths.get_or_init(list)[..]
        })
    }

    /// The path of the file that Vello's `#import name` pastes. `is_module` says whether the shader uses `name::`.
    pub fn pasted(&self, name: &str, span: Span, is_module: impl Fn() -> bool) -> Option<String> {
        let path = self.by_tail(&format!("{name}.wgsl"), span)?;
        (self.read(&path)?.import_path.is_none() && !is_module()).then_some(path)
    }

    /// The path of a module of naga_oil's. Failing a `#define_import_path`, `a::b` is the file `a/b.wgsl`.
    pub fn module(&self, name: &[String], span: Span) -> Option<String> {
        let (whole, last) = (name.join("::"), name.last()?);
        let is_defined = |path: &str| {
            path.ends_with(".wgsl") && self.read(path).is_some_and(|file| file.import_path.as_ref() == Some(&whole))
        };
        // Most modules are named after their files. Trying those first spares reading all the others.
        let is_likely = |path: &str| path[folder_of(path).len()..].contains(last.as_str()) && is_defined(path);
        let defined = || self.search(&is_likely, span).or_else(|| self.search(&is_defined, span));
        let by_path = || self.by_tail(&file_of(name), span);
        if last.starts_with('"') { by_path().or_else(defined) } else { defined().or_else(by_path) }
    }

    fn by_tail(&self, tail: &str, span: Span) -> Option<String> {
        let mut direct = self.listings.iter().map(|(folder, _)| normalize(&[folder, tail].concat()));
        direct.find(|path| self.read(path).is_some()).or_else(|| self.search(&|path| ends_with(path, tail), span))
    }

    fn search(&self, is_wanted: &dyn Fn(&str) -> bool, span: Span) -> Option<String> {
        self.listings().find_map(|paths| {
            let found = paths.iter().filter(|path| is_wanted(path)).cloned().collect();
            self.nearest(found, span)
        })
    }

    pub fn nearest(&self, mut paths: Vec<String>, span: Span) -> Option<String> {
        let shared = |path: &str| path.split('/').zip(self.home.split('/')).take_while(|(a, b)| a == b).count();
        let most = paths.iter().map(|path| shared(path)).max()?;
        paths.retain(|path| shared(path) == most);
        sort_by_key(&mut paths, Clone::clone);
        self.only(paths, span)
    }

    /// The first of `paths`, with an error if another has a different text.
    pub fn only(&self, paths: Vec<String>, span: Span) -> Option<String> {
        let text = |path: &str| self.read(path).map(|file| file.text.clone());
        let first = paths.first()?;
        if let Some(other) = paths.iter().find(|other| text(other) != text(first)) {
            let error = Diagnostic::error(span, format!("this could be '{first}' or '{other}'"));
            self.ties.borrow_mut().push(error.with_hint("name the right folder with -I"));
        }
        Some(first.clone())
    }
}

/// Where a module of naga_oil's is expected. Bevy's are named by a quoted path, which may have a scheme.
pub fn file_of(name: &[String]) -> String {
    match name {
        [quoted] if quoted.starts_with('"') => {
            normalize(quoted.trim_matches('"').rsplit("://").next().unwrap_or_default())
        }
        _ => name.join("/") + ".wgsl",
    }
}

fn import_path(text: &str) -> Option<String> {
    text.find("define_import_path")?;
    let keyword = split(text).find(|word| &text[word.clone()] == "define_import_path")?;
    let line = text[keyword.end..].lines().next()?;
    Some(split(line).map(|word| &line[word]).collect())
}
