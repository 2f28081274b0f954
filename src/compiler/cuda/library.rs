//! The headers of a whole program: the toolkit's, and after them those of the host, which the caller supplies.
//!
//! A name that the host's headers declare hides the toolkit's declarations of it, so the host has its own `malloc`, and a
//! fuller `std::pair`.

use super::declarations::Index;
use super::toolkit::{self, Parts};

/// The passes over a program that have a header of the host. As with nvcc, there is one for the host and one for the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    Both,
    HostOnly,
}

#[derive(Clone, Copy)]
enum Source {
    Toolkit(Parts),
    Host(Passes),
}

pub struct Library {
    index: Index<Source>,
    overloaded: &'static [&'static str],
}

/// What the preprocessor asks of a library. It is a trait so that a module with no host links none of this.
pub trait Headers {
    /// What follows `name` in its `#define`, if the host's headers have one.
    fn macro_definition(&self, name: &str) -> Option<String>;
    /// As [`toolkit::declarations_for`].
    fn declarations_for(&self, names: Vec<&str>, own_types: &[&str], included: Parts) -> String;
}

/// A library as one pass sees it.
pub struct Pass<'a> {
    pub library: &'a Library,
    pub is_host: bool,
}

impl Library {
    /// `headers` are in the format of `declarations`. They only add overloads to the names in `overloaded`, and hide none.
    pub fn new(headers: &[(&str, Passes)], overloaded: &'static [&'static str]) -> Self {
        let mut index = toolkit::index(Source::Toolkit);
        for &(file, passes) in headers {
            index.add(file, Source::Host(passes), Vec::new());
        }
        Self { index, overloaded }
    }
}

impl Pass<'_> {
    fn has_of_host(&self, source: Source) -> bool {
        matches!(source, Source::Host(passes) if self.is_host || passes == Passes::Both)
    }

    fn hides(&self, name: &str) -> bool {
        !self.library.overloaded.contains(&name) && self.library.index.tags_of(name).any(|tag| self.has_of_host(tag))
    }
}

impl Headers for Pass<'_> {
    fn macro_definition(&self, name: &str) -> Option<String> {
        let (definition, source) = self.library.index.macro_definition(name)?;
        self.has_of_host(*source).then(|| definition.clone())
    }

    fn declarations_for(&self, names: Vec<&str>, own_types: &[&str], included: Parts) -> String {
        let parts = included | toolkit::STANDARD;
        let is_wanted = |name: &str, source| match source {
            Source::Toolkit(part) => parts & part == part && !self.hides(name) && !own_types.contains(&name),
            Source::Host(_) => self.has_of_host(source),
        };
        let (mut of_toolkit, mut of_host) = (String::new(), String::new());
        for (text, source) in self.library.index.needed_by(names, &is_wanted) {
            if matches!(source, Source::Toolkit(_)) { &mut of_toolkit } else { &mut of_host }.extend([text, "\n"]);
        }
        format!("{of_toolkit}extern \"host\" {{\n{of_host}}}\n")
    }
}
