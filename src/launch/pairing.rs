//! Pairs a step's arguments with its kernel's parameters, by position or by name.

use rustc_hash::FxHashSet;

use super::document::Step;
use super::given::{Given, Path};
use super::malformed;
use crate::cl::{Result, error};
use crate::compiler::kernel::{Argument as Parameter, Kernel};

/// What the launch gives for one parameter.
pub(super) struct Paired<'a> {
    pub given: &'a Given,
    /// Its path in the launch.
    pub field: String,
    /// The parameter's index in the launch's own kernel. That of a reference may be another.
    pub position: usize,
    /// Whether it takes its type from the parameter: it is given by name, or as `{ "value": … }` in a list.
    pub is_typed_by_kernel: bool,
}

/// What a step's kernel in the launch's own program was given, so that a reference can be given the same.
#[derive(Clone)]
pub(super) struct Signature {
    pub kernel: String,
    pub names: Vec<String>,
    /// The default seed of each argument.
    pub seeds: Vec<u64>,
}

/// One for each parameter of `kernel`. If that is a stand-in, `own` is what it stands in for.
pub(super) fn pair<'a>(step: &'a Step, kernel: &Kernel, own: Option<&Signature>) -> Result<Vec<Paired<'a>>> {
    let (parameters, prefix) = (&kernel.arguments, &step.prefix);
    let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let own_names = own.map_or(names.clone(), |own| own.names.iter().map(String::as_str).collect());
    check_complete(step, &own_names, parameters)?;
    // A stand-in takes the arguments by its own names if it can, and else in order.
    let position_of = |name: &&str| own_names.iter().position(|own| own == name);
    let by_name = own.filter(|_| step.args.is_object()).and_then(|_| names.iter().map(position_of).collect());
    let positions: Vec<usize> = match by_name {
        Some(positions) => positions,
        None if names.len() == own_names.len() => (0..names.len()).collect(),
        None => {
            let (takes, given) = (list(parameters), own_names.join(", "));
            return Err(malformed("", format!("the kernel takes ({takes}), and the launch gives ({given})")));
        }
    };
    let paired = positions.into_iter().map(|position| {
        let (given, field) = match &step.args {
            Given::List(items) => (items.get(position), format!("{prefix}args[{position}]")),
            named => (named.entry(own_names[position]), format!("{prefix}args.{}", own_names[position])),
        };
        match given.expect("the arguments are complete") {
            given if step.args.is_object() => Paired { given, field, position, is_typed_by_kernel: true },
            Given::Object(entries) if entries.len() == 1 && entries[0].0 == "value" => {
                Paired { given: &entries[0].1, field: field + ".value", position, is_typed_by_kernel: true }
            }
            given => Paired { given, field, position, is_typed_by_kernel: false },
        }
    });
    Ok(paired.collect())
}

/// Checks that the step has an argument for each of `names`, and no other.
fn check_complete(step: &Step, names: &[&str], parameters: &[Parameter]) -> Result<()> {
    let (field, count) = (format!("{}args", step.prefix), names.len());
    let given = match &step.args {
        Given::Null => 0,
        Given::List(items) => items.len(),
        Given::Object(_) => {
            let known: FxHashSet<&str> = names.iter().copied().collect();
            if let Some(unknown) = step.args.keys().find(|key| !known.contains(key)) {
                return Err(malformed(&format!("{field}.{unknown}"), no_such_argument(unknown, parameters)));
            }
            let missing: Vec<_> = names.iter().copied().filter(|name| step.args.entry(name).is_none()).collect();
            if !missing.is_empty() {
                let (missing, list) = (missing.join("`, `"), list(parameters));
                return Err(error!(
                    INVALID_KERNEL_ARGS,
                    "`{field}`: nothing is given for `{missing}`; the kernel takes ({list})"
                ));
            }
            count
        }
        other => {
            return Err(other.unexpected("an object keyed by the kernel's parameters, or a list", Path::Root(&field)));
        }
    };
    if given != count {
        let list = list(parameters);
        return Err(error!(INVALID_KERNEL_ARGS, "`{field}`: {given} given, and the kernel takes {count}: ({list})"));
    }
    Ok(())
}

pub(crate) fn no_such_argument(name: &str, parameters: &[Parameter]) -> String {
    let is_wgsl = parameters.iter().any(|parameter| parameter.binding.is_some());
    let note = if is_wgsl { "; a variable that the entry point does not use is no argument" } else { "" };
    format!("the kernel has no argument `{name}`; it takes ({}){note}", list(parameters))
}

fn list(parameters: &[Parameter]) -> String {
    let spelt = parameters.iter().map(|parameter| match parameter.binding {
        Some(_) => format!("{}: {}", parameter.name, parameter.type_name),
        None => format!("{} {}", parameter.type_name, parameter.name),
    });
    spelt.collect::<Vec<_>>().join(", ")
}
