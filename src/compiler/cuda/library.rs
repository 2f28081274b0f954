//! The headers of a whole program: the toolkit's, and after them those of the host, which the caller supplies.

pub use super::declarations::Entry;
use super::declarations::Index;
use super::toolkit::{self, Parts};

/// How a header of the host stands to the toolkit's.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Adds,
    /// The toolkit's declarations of its names are left out.
    Replaces,
    /// The same, but only in the host's pass over the program. The device's pass does not have this header.
    ReplacesOnHost,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Toolkit(Parts),
    Host(Role),
}

/// What the host's headers must declare, although no program names it.
const CALLED_BY_FRONT_END: [&str; 3] = ["exit", "__clscope_launch", "__clscope_throw_bad_cast"];

pub struct Library {
    index: Index<Source>,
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
    /// `headers` are in the format of `declarations`.
    pub fn new(headers: &[(&str, Role)]) -> Self {
        let mut index = toolkit::index(Source::Toolkit);
        for &(file, role) in headers {
            index.add(file, Source::Host(role), Vec::new());
        }
        Self { index }
    }

    /// All that the toolkit's and the host's headers declare. A name's declarations are in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Entry<'_>)> {
        self.index.entries()
    }
}

impl Pass<'_> {
    fn has_of_host(&self, source: Source) -> bool {
        matches!(source, Source::Host(role) if self.is_host || role != Role::ReplacesOnHost)
    }

    fn hides(&self, name: &str) -> bool {
        self.library.index.tags_of(name).any(|source| self.has_of_host(source) && source != Source::Host(Role::Adds))
    }
}

impl Headers for Pass<'_> {
    fn macro_definition(&self, name: &str) -> Option<String> {
        let (definition, source) = self.library.index.macro_definition(name)?;
        self.has_of_host(*source).then(|| definition.clone())
    }

    fn declarations_for(&self, mut names: Vec<&str>, own_types: &[&str], included: Parts) -> String {
        names.extend(CALLED_BY_FRONT_END.into_iter().filter(|_| self.is_host));
        let parts = toolkit::with_named(included, &names) | toolkit::STANDARD;
        let is_wanted = |name: &str, source| match source {
            Source::Toolkit(part) => parts & part == part && !self.hides(name),
            Source::Host(_) => self.has_of_host(source),
        };
        let (mut of_toolkit, mut of_host) = (String::new(), String::new());
        for (text, source) in self.library.index.needed_by(names, own_types, &is_wanted) {
            if matches!(source, Source::Toolkit(_)) { &mut of_toolkit } else { &mut of_host }.extend([text, "\n"]);
        }
        format!("{of_toolkit}extern \"host\" {{\n{of_host}}}\n")
    }
}
