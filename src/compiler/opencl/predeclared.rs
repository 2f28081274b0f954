//! The types and constants that a program may use without declaring them. They are not keywords: as in clang, a program
//! may declare the same names for itself.

use super::dialect::Dialect;
use crate::builtins::{Access, CONSTANTS, Element, ImageKind, TYPEDEFS};
use crate::preprocess::{Symbol, Symbols};

#[derive(Clone, Copy)]
pub enum Predeclared {
    /// A scalar, vector, image, sampler or event type, with its number of components.
    Type(Element, u8),
    /// A type such as `size_t`, which messages call by this name.
    Typedef(&'static str, Element),
    Atomic(&'static str, Element),
    Enumerator(u32),
}

/// The predeclared names that occur in the program.
pub fn predeclared_names(symbols: &Symbols, dialect: &Dialect) -> Vec<(Symbol, Predeclared)> {
    use Element::*;
    let mut names = Vec::new();
    let mut add = |name: &str, meaning| names.extend(symbols.find(name).map(|symbol| (symbol, meaning)));
    let mut spelling = String::new();
    for element in Element::NUMBERS {
        for (suffix, lanes) in [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)] {
            spelling.clear();
            spelling.push_str(element.name());
            spelling.push_str(suffix);
            add(&spelling, Predeclared::Type(element, lanes));
        }
    }
    for element in ImageKind::ALL.map(|kind| Image(kind, Access::ReadOnly)).into_iter().chain([Sampler, Event]) {
        add(element.name(), Predeclared::Type(element, 1));
    }
    let (size, offset) = if dialect.target.pointer_bytes == 8 { (ULong, Long) } else { (UInt, Int) };
    for (name, element) in [("size_t", size), ("uintptr_t", size), ("ptrdiff_t", offset), ("intptr_t", offset)] {
        add(name, Predeclared::Typedef(name, element));
    }
    for typedef in TYPEDEFS.iter().filter(|typedef| typedef.version <= dialect.version) {
        add(typedef.name, Predeclared::Typedef(typedef.name, typedef.element));
    }
    if dialect.version >= 200 {
        #[rustfmt::skip]
        let atomics = [
            ("atomic_int", Int), ("atomic_uint", UInt), ("atomic_long", Long), ("atomic_ulong", ULong),
            ("atomic_float", Float), ("atomic_double", Double), ("atomic_flag", Int), ("atomic_size_t", size),
            ("atomic_uintptr_t", size), ("atomic_intptr_t", offset), ("atomic_ptrdiff_t", offset),
        ];
        for (name, element) in atomics {
            add(name, Predeclared::Atomic(name, element));
        }
    }
    // These belong to OpenCL C 2.0, but the sub-group extensions use them in earlier versions too.
    for constant in CONSTANTS {
        add(constant.name, Predeclared::Enumerator(constant.value));
    }
    names
}
