//! What in a launch might be worth varying: the names that its program gives small integers, and its local size.

use clscope_base::sort::sort_by_key;

use crate::cl::Source;
use crate::launch::tunable::defined_by;
use crate::launch::tunable::definitions::{Definition, Kind, item_length, words};
use crate::launch::tunable::settings::definitions_in;

/// Each costs several suggestions and a trial.
const MAX_KNOBS: usize = 8;
/// A larger number is the size of a problem, and not of a tile.
pub const MAX_VALUE: u64 = 1024;

#[derive(Clone, Debug)]
pub struct Knob {
    pub name: String,
    pub current: u64,
    pub role: Role,
}

impl Knob {
    /// A small trial may never reach a limit on iterations, and so give the same result for any.
    pub fn seems_to_set_work(&self) -> bool {
        let name = self.name.to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        has(&["iter", "steps", "sample", "bounce", "rounds", "depth", "max"])
            && !has(&["unroll", "tile", "block", "group"])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Number,
    /// It is 0 or 1.
    Switch,
    /// The kernel's template argument at this position.
    Template(usize),
    /// The local size along this axis.
    Local(usize),
}

/// The name of a kernel such as `reduce<float, 256>`, and its template arguments.
pub fn split_name(kernel: &str) -> (&str, Vec<&str>) {
    let (base, list) = kernel.split_at(kernel.find('<').unwrap_or(kernel.len()));
    let (all, mut arguments) = (words(list), Vec::new());
    let mut rest = &all[..];
    while let [before, after @ ..] = rest
        && let Some(end) = after.get(item_length(after, ">"))
    {
        arguments.push(list[before.start + 1..end.start].trim());
        rest = &after[item_length(after, ">")..];
    }
    (base, arguments)
}

/// Those that are meant to be set from outside come first.
pub fn in_program(source: &Source, options: &str, kernel: &str) -> Vec<Knob> {
    let texts = std::iter::once(&source.text).chain(source.headers.values());
    let all: Vec<_> = texts.flat_map(|text| words(text)).map(|word| word.text).collect();
    let (base, arguments) = split_name(kernel);
    let own_name = base.rsplit("::").next().unwrap_or(base);
    let number = |text: &str| text.trim_end_matches(['u', 'l']).parse::<u64>().ok();
    let written = |definition: &Definition| {
        let value = || definition.literal().and_then(|(digits, _)| number(digits));
        let is_capitalised = !definition.name.contains(char::is_lowercase);
        match definition.kind {
            Kind::TemplateParameter(position, declaration) => {
                let is_kernels = words(declaration).iter().any(|word| word.text == own_name);
                Some((0, number(arguments.get(position).filter(|_| is_kernels)?)?, Role::Template(position)))
            }
            Kind::Override | Kind::DefaultMacro => Some((1, value()?, Role::Number)),
            Kind::Constant if !is_capitalised && !definition.name.to_lowercase().contains("size") => None,
            _ => Some((2, value()?, Role::Number)),
        }
    };
    let (given, defined) = (defined_by(options), definitions_in(source));
    let mut found: Vec<_> =
        given.0.iter().rev().filter_map(|(name, value)| Some((&**name, (1, value.as_u64()?, Role::Number)))).collect();
    found.extend(defined.iter().filter_map(|definition| Some((definition.name, written(definition)?))));
    found.retain(|(_, (_, current, _))| *current <= MAX_VALUE);
    sort_by_key(&mut found, |(_, (priority, ..))| *priority);

    let mut knobs = Vec::<Knob>::new();
    // The search for uses below reads the whole text, so a file of many macros must not have it for each.
    for (name, (_, current, role)) in found.into_iter().take(8 * MAX_KNOBS) {
        let uses = || (1..all.len()).filter(|&at| all[at] == name && !matches!(all[at - 1], "define" | "ifndef"));
        let is_tested = |at: usize| all[..at].iter().rfind(|word| !matches!(**word, "(" | "!")) == Some(&"if");
        let role = if role == Role::Number && (current == 0 || current == 1 && uses().any(is_tested)) {
            Role::Switch
        } else {
            role
        };
        if uses().next().is_some() && knobs.len() < MAX_KNOBS && knobs.iter().all(|knob| knob.name != name) {
            knobs.push(Knob { name: name.to_owned(), current, role });
        }
    }
    knobs
}

/// One for each of the first two axes, under a name that the source does not use.
pub fn of_local_size(source: &Source, local: &[u64]) -> Vec<Knob> {
    let knob = |(axis, (letter, &current)): (usize, (&str, &u64))| {
        let mut name = format!("LOCAL_{letter}");
        while std::iter::once(&source.text).chain(source.headers.values()).any(|text| text.contains(&name)) {
            name.push('_');
        }
        Knob { name, current, role: Role::Local(axis) }
    };
    ["X", "Y"].into_iter().zip(local).enumerate().map(knob).collect()
}
