//! The names that OpenCL C predeclares: finding a function's row, listing the functions, and the constants and typedefs.

use std::sync::LazyLock;

use super::Element;
use super::table::{ROWS, Row};

/// An `int` constant that needs no declaration.
pub struct Constant {
    pub name: &'static str,
    pub value: u32,
}

/// The enumerators of `memory_order` and `memory_scope`, with clang's values. OpenCL C has them from 2.0 on.
pub const CONSTANTS: &[Constant] = &[
    Constant { name: "memory_order_relaxed", value: 0 },
    Constant { name: "memory_order_acquire", value: 2 },
    Constant { name: "memory_order_release", value: 3 },
    Constant { name: "memory_order_acq_rel", value: 4 },
    Constant { name: "memory_order_seq_cst", value: 5 },
    Constant { name: "memory_scope_work_item", value: 0 },
    Constant { name: "memory_scope_work_group", value: 1 },
    Constant { name: "memory_scope_device", value: 2 },
    Constant { name: "memory_scope_all_svm_devices", value: 3 },
    Constant { name: "memory_scope_all_devices", value: 3 },
    Constant { name: "memory_scope_sub_group", value: 4 },
];

/// A name for a scalar type that needs no declaration.
pub struct Typedef {
    pub name: &'static str,
    pub element: Element,
    /// The first version of OpenCL C that has it.
    pub version: u32,
}

pub const TYPEDEFS: &[Typedef] = &[
    Typedef { name: "cl_mem_fence_flags", element: Element::UInt, version: 100 },
    Typedef { name: "memory_order", element: Element::UInt, version: 200 },
    Typedef { name: "memory_scope", element: Element::UInt, version: 200 },
];

/// Whether some device, in some version of the language, has a function of this name.
pub fn is_builtin(name: &str) -> bool {
    row(name).is_some()
}

/// The name of every built-in function that a program can call on some device.
pub fn names() -> Vec<String> {
    let mut names = Vec::new();
    for pattern in ROWS.iter().flat_map(|row| row.names.split(' ')).filter(|pattern| !pattern.starts_with("__")) {
        expand(String::new(), pattern, &mut names);
    }
    let mut seen = rustc_hash::FxHashSet::default();
    names.retain(|name| seen.insert(name.clone()));
    names
}

pub(super) fn row(name: &str) -> Option<&'static Row> {
    rows(name).next()
}

/// An extension may add overloads to a name, in a later row.
pub(super) fn rows(name: &str) -> impl Iterator<Item = &'static Row> {
    /// The patterns that a name with these low five bits in its first letter may match.
    static PATTERNS: LazyLock<[Vec<(&str, &Row)>; 32]> = LazyLock::new(|| {
        let mut lists = [const { Vec::new() }; 32];
        for row in ROWS {
            for pattern in row.names.split(' ') {
                let first = usize::from(pattern.as_bytes()[0]);
                for list in if pattern.starts_with('{') { 0..32 } else { first % 32..first % 32 + 1 } {
                    lists[list].push((pattern, row));
                }
            }
        }
        lists
    });
    let candidates = &PATTERNS[usize::from(name.bytes().next().unwrap_or(0)) % 32];
    candidates.iter().filter_map(|&(pattern, row)| matches(pattern.as_bytes(), name.as_bytes()).then_some(row))
}

/// Splits `before{a,b}after`.
fn first_choice(pattern: &str) -> Option<(&str, impl Iterator<Item = &str>, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let (choices, after) = rest.split_once('}')?;
    Some((before, choices.split(','), after))
}

/// Whether `name` is one of those that `pattern` expands to.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    loop {
        match (pattern, name) {
            ([b'{', rest @ ..], _) => {
                let end = rest.iter().position(|&letter| letter == b'}').expect("a choice has both braces");
                let mut choices = rest[..end].split(|&letter| letter == b',');
                return choices
                    .any(|choice| name.strip_prefix(choice).is_some_and(|name| matches(&rest[end + 1..], name)));
            }
            ([a, pattern_rest @ ..], [b, name_rest @ ..]) if a == b => (pattern, name) = (pattern_rest, name_rest),
            _ => return pattern.is_empty() && name.is_empty(),
        }
    }
}

/// Adds each name that `pattern`, such as `f{min,max}`, stands for, with `prefix` before it.
pub fn expand(prefix: String, pattern: &str, names: &mut Vec<String>) {
    match first_choice(pattern) {
        Some((before, choices, after)) => {
            choices.for_each(|choice| expand([&prefix, before, choice].concat(), after, names));
        }
        None => names.push(prefix + pattern),
    }
}
