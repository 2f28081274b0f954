//! An exercise's further inputs. Each is written as changes to the launch, and becomes a launch of its own.

use std::sync::Arc;

use super::{Expectation, read_model};
use crate::cl::Result;
use crate::device::Profile;
use crate::launch::Launch;
use crate::launch::document::{Step, check_steps};
use crate::launch::given::{Given, Path};

/// The most further inputs of one expectation.
const MAX_INPUTS: usize = 64;

const STEP_FIELDS: [&str; 7] = ["global", "local", "grid", "block", "offset", "repeat", "args"];
const LAUNCH_FIELDS: [&str; 2] = ["buffers", "steps"];
const INPUT_FIELDS: [&str; 3] = ["about", "device", "expect"];
/// What an input's own `expect` may say. The rest is the launch's.
const EXPECTED_OF_INPUT: [&str; 5] = ["args", "printf", "stdout", "budget", "tolerance"];

/// Other sizes and arguments for a launch.
#[derive(Clone, Debug)]
pub(in crate::launch) struct Changes {
    given: Given,
    /// Where they are, such as `expect.inputs[1]`.
    pub field: String,
}

#[derive(Clone, Debug)]
pub(in crate::launch) struct Input {
    /// What a failure calls it.
    pub name: String,
    pub device: Option<Arc<Profile>>,
    pub changes: Changes,
    expectation: Expectation,
}

impl Input {
    /// Reads `expect.inputs`. `outer` is the expectation that they belong to.
    pub(super) fn read_all(given: &Given, outer: &Expectation, path: Path) -> Result<Vec<Self>> {
        let Given::List(items) = given else { return Err(given.unexpected("a list of inputs", path)) };
        if items.is_empty() || items.len() > MAX_INPUTS {
            return Err(path.error(format!("give from 1 to {MAX_INPUTS} inputs")));
        }
        // The launch's own input is the first.
        items.iter().enumerate().map(|(index, item)| Self::read(item, index + 2, outer, path.index(index))).collect()
    }

    fn read(given: &Given, number: usize, outer: &Expectation, path: Path) -> Result<Self> {
        let changes = Changes::read(given, &INPUT_FIELDS, path)?;
        let device = read_model(given, path)?;
        let own = given.get("expect").cloned().unwrap_or(Given::Object(Vec::new()));
        own.check_keys(&EXPECTED_OF_INPUT, path.key("expect"))?;
        let own = Expectation::read_keys(own, device.clone().or(outer.device.clone()), path.key("expect"))?;
        if outer.states_output() && outer.reference.is_none() && !own.states_output() {
            return Err(
                path.error("nothing says what it should give; give it an `expect`, or the launch a `reference`")
            );
        }
        let expectation = Expectation {
            reference: outer.reference.clone(),
            tolerance: own.tolerance.or(outer.tolerance),
            intended_races: outer.intended_races,
            // A fault that the exercise asks for need not show on every input.
            clean: if outer.findings.is_some() { Some(false) } else { outer.clean },
            ..own
        };
        let about = given.read::<String>("about", path)?.map(|about| format!(", {about}")).unwrap_or_default();
        let details: Vec<_> = changes.numbers().chain(device.iter().map(|model| format!("on {}", model.id))).collect();
        let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
        Ok(Self { name: format!("Input {number}{about}{details}"), device, changes, expectation })
    }

    pub fn launch(&self, original: &Launch) -> Result<Launch> {
        Ok(Launch { expectation: Some(self.expectation.clone()), ..self.changes.applied_to(original)? })
    }
}

impl Changes {
    /// `others` are the keys that the caller reads.
    pub(super) fn read(given: &Given, others: &[&str], path: Path) -> Result<Self> {
        given.check_keys(&[others, &STEP_FIELDS, &LAUNCH_FIELDS].concat(), path)?;
        Ok(Self { given: given.clone(), field: path.to_string() })
    }

    /// The arguments that are set to a number, each as `n = 97`.
    pub(super) fn numbers(&self) -> impl Iterator<Item = String> {
        let arguments = self.given.get("args").map_or(&[][..], Given::entries);
        arguments.iter().filter_map(|(name, value)| Some(format!("{name} = {}", value.number()?)))
    }

    /// The changed launch, with no expectation.
    pub fn applied_to(&self, original: &Launch) -> Result<Launch> {
        let (given, path) = (&self.given, Path::Root(&self.field));
        let (mut document, mut steps) = (original.document.clone(), original.steps.clone());
        if let Some(buffers) = given.get("buffers") {
            replace_entries(&mut document.buffers, buffers, path.key("buffers"))?;
        }
        let step_field = STEP_FIELDS.into_iter().find(|field| given.get(field).is_some());
        match (document.steps.is_some(), given.get("steps"), step_field) {
            (false, None, _) => change_step(&mut steps[0], given, path)?,
            (false, Some(_), _) => return Err(path.key("steps").error("the launch has no `steps`")),
            (true, _, Some(field)) => return Err(path.key(field).error("with `steps`, this belongs in each step")),
            (true, None, None) => {}
            (true, Some(Given::List(changes)), None) if changes.len() == steps.len() => {
                let path = path.key("steps");
                for (index, (step, changes)) in steps.iter_mut().zip(changes).enumerate() {
                    changes.check_keys(&STEP_FIELDS, path.index(index))?;
                    change_step(step, changes, path.index(index))?;
                }
            }
            (true, Some(_), None) => {
                return Err(path
                    .key("steps")
                    .error(format!("give a list of {}, with {{}} for no change", steps.len())));
            }
        }
        check_steps(&steps).map_err(|error| error.within(&format!("`{path}`")))?;
        Ok(Launch { document, steps, expectation: None, warnings: Vec::new() })
    }
}

fn change_step(step: &mut Step, given: &Given, path: Path) -> Result<()> {
    let sizes = |field: &str| given.read::<Vec<u64>>(field, path);
    step.local = sizes("local")?.or(sizes("block")?).or(step.local.take());
    step.offset = sizes("offset")?.or(step.offset.take());
    step.repeat = given.read("repeat", path)?.or(step.repeat);
    match (sizes("grid")?, sizes("global")?) {
        (Some(_), Some(_)) => return Err(path.key("grid").error("give `grid` or `global`, not both")),
        (Some(grid), None) => {
            (step.grid, step.block, step.global) = (Some(grid), step.local.take(), Vec::new());
            step.resolve_grid().map_err(|error| error.within(&format!("`{path}`")))?;
        }
        (None, Some(global)) => step.global = global,
        (None, None) => {}
    }
    given.get("args").map_or(Ok(()), |args| replace_entries(&mut step.args, args, path.key("args")))
}

/// An object replaces the entries that it names, by name or by index in a list. A list replaces them all.
fn replace_entries(entries: &mut Given, changes: &Given, path: Path) -> Result<()> {
    match changes {
        Given::List(_) => entries.clone_from(changes),
        Given::Object(changes) => {
            for (key, value) in changes {
                let place = match &mut *entries {
                    Given::Object(own) => own.iter_mut().find(|(name, _)| name == key).map(|(_, place)| place),
                    Given::List(own) => key.parse().ok().and_then(|index: usize| own.get_mut(index)),
                    _ => None,
                };
                let missing = || path.key(key).error("the launch has no such entry; one in a list goes by its index");
                place.ok_or_else(missing)?.clone_from(value);
            }
        }
        other => return Err(other.unexpected("an object with the entries to replace", path)),
    }
    Ok(())
}
