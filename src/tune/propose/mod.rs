//! Proposes parameters for a launch that names none.
//!
//! Not every number in a source is free to change: a smaller radius is faster, and a larger tile needs a smaller range.
//! So each of the `knobs` is tried at another value. The launch that is suggested for that value shows its `effect` on
//! the sizes, and a small run on the simulator shows whether the result stays the same.

mod code;
mod effect;
mod knobs;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use self::effect::{Effect, formula};
use self::knobs::{Knob, MAX_VALUE, Role};
use super::{TuneOptions, unless_fatal};
use crate::cl::{Result, Runtime, Source};
use crate::compiler::Language;
use crate::device::Profile;
use crate::launch::tunable::entries_of;
use crate::launch::tunable::settings::language_of;
use crate::launch::{Json, Launch, Outcome, Path, Run, RunOptions, Settings, Tunable, first_difference};
use crate::report::InspectOptions;
use crate::single_kernel::SingleKernel;
use crate::suggest::{Chosen, suggest_launch};

/// Effects are read from launches of this size, in which rounding to whole groups hides nothing.
const PROBED_ELEMENTS: u64 = 1 << 20;
/// The usual sides of a work-group start here, by its number of dimensions and then by axis.
const LEAST_SIDES: [[u64; 2]; 2] = [[32, 1], [8, 1]];
const MAX_SIDE_OF_TILE: u64 = 128;
const LEAST_GROUP: u64 = 16;

/// A launch with `tune`.
#[derive(Debug, Serialize)]
pub struct Proposal {
    /// Its JSON, with any attachments still named by their index. Absent if nothing can be varied.
    pub launch: Option<String>,
    /// For each name that is not varied, a sentence that says why.
    pub notes: Vec<String>,
}

/// A knob that may be turned.
struct Accepted {
    knob: Knob,
    effect: Effect,
    values: Vec<u64>,
}

/// A proposal in progress. It holds no objects of the runtime.
pub struct Proposer {
    /// The launch's JSON.
    fields: Value,
    profile: Arc<Profile>,
    /// The most work-items that a group of this kernel may have.
    largest_group: u64,
    options: TuneOptions,
    /// What is suggested for the program as it is, at the probed size and at the usual one.
    large: Value,
    small: Value,
    /// What `small` gives, once that is needed.
    right: Option<Outcome>,
    /// The next one last.
    waiting: Vec<Knob>,
    accepted: Vec<Accepted>,
    notes: Vec<String>,
}

fn sizes(value: &Value) -> Vec<u64> {
    value.as_array().into_iter().flatten().filter_map(Value::as_u64).collect()
}

impl Proposer {
    /// The launch is one as `suggestLaunch` gives them: of one kernel, with `global`, `local` and arguments by name.
    pub fn start(launch: &[u8], profile: Arc<Profile>, options: TuneOptions) -> Result<Self> {
        let fields: Value = Json::decode(launch)?.read()?;
        let (global, local) = (sizes(&fields["global"]), sizes(&fields["local"]));
        if local.is_empty()
            || global.len() != local.len()
            || !fields["args"].is_object()
            || !fields["kernel"].is_string()
        {
            let needs =
                "a proposal needs `kernel`, `global`, `local` and `args` by name, as `suggestLaunch` gives them";
            return Err(Path::Root("").error(needs));
        }
        // One side of a group is probed at a time. The restrictions then keep whole groups within the usual limit.
        let (largest_group, usual_limit) = (profile.limits.work_group_size, profile.limits.default_work_group_size);
        let mut profile = Profile::clone(&profile);
        profile.limits.default_work_group_size = None;
        let profile = Arc::new(profile);
        let (waiting, accepted, notes) = Default::default();
        let (large, small) = Default::default();
        let mut proposer =
            Self { fields, profile, largest_group, options, large, small, right: None, waiting, accepted, notes };
        proposer.large = proposer.suggest(None, Some(PROBED_ELEMENTS), &Value::Null)?;
        proposer.small = proposer.suggest(None, None, &Value::Null)?;
        let (source, options) = proposer.program(None)?.program(proposer.options.files.clone())?;
        proposer.waiting = knobs::in_program(&source, &options, proposer.kernel());
        let probed = sizes(&proposer.large["local"]);
        let is_open = proposer.large["guessed"].as_array().is_some_and(|guessed| guessed.contains(&"local".into()));
        let is_limited = is_open && language_of(&source) == Language::OpenCl;
        proposer.largest_group = usual_limit.filter(|_| is_limited).unwrap_or(largest_group);
        if is_open && probed.len() == local.len() {
            proposer.waiting.extend(knobs::of_local_size(&source, &probed));
        }
        proposer.waiting.reverse();
        Ok(proposer)
    }

    fn kernel(&self) -> &str {
        self.fields["kernel"].as_str().unwrap_or_default()
    }

    /// The kernel's name, with each template argument among `knobs` under its parameter's name.
    fn kernel_pattern<'a>(&self, knobs: impl Iterator<Item = &'a Knob>) -> String {
        let (base, arguments) = knobs::split_name(self.kernel());
        let mut arguments: Vec<_> = arguments.into_iter().map(str::to_owned).collect();
        for knob in knobs {
            if let Role::Template(position) = knob.role {
                arguments[position].clone_from(&knob.name);
            }
        }
        if arguments.is_empty() { base.to_owned() } else { format!("{base}<{}>", arguments.join(", ")) }
    }

    /// A launch that has only the program, with one knob turned.
    fn program(&self, turned: Option<(&Knob, u64)>) -> Result<Launch> {
        let names =
            ["source", "file", "fileName", "language", "includes", "options", "overrides", "instantiate", "shared"];
        let own = names.into_iter().filter_map(|name| Some((name.to_owned(), self.fields.get(name)?.clone())));
        let mut program: Value = own.collect();
        program["global"] = json!([1]);
        let Some((knob, value)) = turned else { return Launch::parse(program.to_string().as_bytes()) };
        program["kernel"] = self.kernel_pattern([knob].into_iter()).into();
        program["tune"] = json!({ "parameters": { &knob.name: [value] } });
        let tunable = Tunable::parse(program.to_string().as_bytes(), Vec::new())?;
        tunable.launch(&Settings(vec![(knob.name.clone(), value.into())]), None)
    }

    /// What to build with one knob turned.
    fn build(&self, turned: Option<(&Knob, u64)>) -> Result<(Source, InspectOptions)> {
        let (mut kernel, mut local) = (self.kernel().to_owned(), None);
        match turned {
            Some((&Knob { role: Role::Local(axis), .. }, value)) => {
                local.insert(sizes(&self.large["local"]))[axis] = value
            }
            Some((knob, value)) => {
                let settings = Settings(vec![(knob.name.clone(), value.into())]);
                kernel = settings.in_name(&self.kernel_pattern([knob].into_iter()));
            }
            None => {}
        }
        let (source, options) = self.program(turned)?.program(self.options.files.clone())?;
        let (file_name, language) = (Some(source.file_name.clone()), source.language);
        let options = InspectOptions {
            kernel: Some(kernel),
            options: Some(options),
            local,
            file_name,
            language,
            ..Default::default()
        };
        Ok((source, options))
    }

    fn code(&self, turned: Option<(&Knob, u64)>) -> Result<String> {
        let (source, options) = self.build(turned)?;
        let (compiler, text) = (self.options.compiler, source.text.as_bytes());
        let kernel = SingleKernel::build(compiler, text, &self.profile, &options.check()?, &source)?;
        Ok(code::fingerprint(kernel.module(), kernel.index))
    }

    /// Whether the kernel is the same at all `values`, as when the name is for another kernel or for the host.
    fn ignores(&self, knob: &Knob, values: &[u64]) -> Result<bool> {
        let own = self.code(None)?;
        Ok(values.iter().all(|&value| self.code(Some((knob, value))).is_ok_and(|code| code == own)))
    }

    /// The launch that is suggested with one knob turned. `args` are fixed, and null in the result.
    fn suggest(&self, turned: Option<(&Knob, u64)>, elements: Option<u64>, args: &Value) -> Result<Value> {
        let (source, options) = self.build(turned)?;
        let given = json!({ "args": args, "elements": elements }).to_string();
        let chosen = Chosen { json: given.as_bytes(), attachments: Vec::new() };
        let json =
            suggest_launch(self.options.compiler, source.text.as_bytes(), &self.profile, &options, chosen, &source)?;
        Json::decode(json.as_bytes())?.read()
    }

    /// The large launch for another value, if the kernel builds and stays in bounds with it.
    fn probe(&self, knob: &Knob, value: u64) -> Result<Option<Value>> {
        let needs = |launch: &Value| launch["needs"].as_array().map_or(0, Vec::len);
        match self.suggest(Some((knob, value)), Some(PROBED_ELEMENTS), &Value::Null) {
            Ok(launch) => Ok((needs(&launch) <= needs(&self.large)).then_some(launch)),
            Err(error) => unless_fatal(error).map(|_| None),
        }
    }

    fn simulate(&self, runtime: &mut Runtime, launch: &Value) -> Result<Outcome> {
        let launch = Launch::parse(launch.to_string().as_bytes())?;
        Run::to_end(runtime, launch, self.options.simulator, RunOptions::default())
    }

    /// Whether a small launch gives the same result for another value.
    fn keeps_result(&mut self, runtime: &mut Runtime, knob: &Knob, value: u64) -> Result<bool> {
        if self.right.is_none() {
            self.right = Some(self.simulate(runtime, &self.small)?);
        }
        let inputs = entries_of(&self.small["args"]).into_iter().filter(|(_, argument)| argument["local"].is_null());
        let inputs: Value = inputs.map(|(name, argument)| (name, argument.clone())).collect();
        let mut launch = self.suggest(Some((knob, value)), None, &inputs)?;
        entries_of(&inputs).into_iter().for_each(|(name, argument)| launch["args"][name] = argument.clone());
        let right = self.right.as_ref().expect("it was set above");
        Ok(first_difference(&self.simulate(runtime, &launch)?, right, None)?.is_none())
    }

    /// Tries the next knob, and tells whether it was the last.
    pub fn advance(&mut self, runtime: &mut Runtime) -> Result<bool> {
        let Some(knob) = self.waiting.last().cloned() else { return Ok(true) };
        let is_tied = |it: &Accepted| it.effect.resizes_groups() && !matches!(it.knob.role, Role::Local(_));
        if !(matches!(knob.role, Role::Local(_)) && self.accepted.iter().any(is_tied)) {
            match self.try_knob(runtime, &knob)? {
                Ok(accepted) => self.accepted.push(accepted),
                Err(reason) if matches!(knob.role, Role::Local(0)) => {
                    self.notes.push(format!("The local size is not varied: {reason}."));
                }
                Err(_) if matches!(knob.role, Role::Local(_)) => {}
                Err(reason) => self.notes.push(format!("`{}` is not varied: {reason}.", knob.name)),
            }
        }
        self.waiting.pop();
        Ok(self.waiting.is_empty())
    }

    /// The inner error says why the knob must stay as it is.
    fn try_knob(&mut self, runtime: &mut Runtime, knob: &Knob) -> Result<std::result::Result<Accepted, &'static str>> {
        if knob.seems_to_set_work() {
            return Ok(Err("by its name, it says how much work there is"));
        }
        let current = knob.current;
        let (mut values, higher) = self.values_around(knob);
        let mut probed = None;
        for value in higher {
            let Some(launch) = self.probe(knob, value)? else { break };
            probed.get_or_insert((value, launch));
            values.push(value);
        }
        if let (None, Some(&lower)) = (&probed, values.iter().rfind(|&&value| value < current)) {
            probed = self.probe(knob, lower)?.map(|launch| (lower, launch));
        }
        let Some((value, launch)) = probed else { return Ok(Err("no other value builds and stays in bounds")) };
        let factor = if knob.role == Role::Switch { 1.0 } else { value as f64 / current as f64 };
        let Some(effect) = Effect::between(&self.large, &launch, factor) else {
            return Ok(Err("it changes the size of the problem"));
        };
        // A name that only CUDA's host code uses may still give the launch its block.
        if !effect.resizes_groups() && self.ignores(knob, &values)? {
            return Ok(Err("the kernel does not use it"));
        }
        if !effect.resizes_output() {
            match self.keeps_result(runtime, knob, value) {
                Ok(true) => {}
                Ok(false) => return Ok(Err("it changes the result")),
                Err(error) => {
                    return unless_fatal(error).map(|_| Err("its result could not be tried on the simulator"));
                }
            }
        }
        Ok(Ok(Accepted { knob: knob.clone(), effect, values }))
    }

    /// The rising values up to the current one, and those above it, which may not fit.
    fn values_around(&self, &Knob { current, role, .. }: &Knob) -> (Vec<u64>, Vec<u64>) {
        let is_tile = sizes(&self.large["local"]).len() > 1;
        let (least, most) = match role {
            Role::Switch => return ((0..=current).collect(), (current + 1..=1).collect()),
            Role::Local(axis) => {
                (LEAST_SIDES[usize::from(is_tile)][axis], if is_tile { MAX_SIDE_OF_TILE } else { self.largest_group })
            }
            _ => (current / 4, (4 * current).clamp(8, MAX_VALUE)),
        };
        let half = |value: &u64| Some(value / 2).filter(|half| value.is_multiple_of(2) && *half >= least.max(1));
        let mut lower: Vec<_> = std::iter::successors(Some(current), half).collect();
        lower.reverse();
        (lower, (1..10).map(|doublings| current << doublings).take_while(|&value| value <= most && value > 0).collect())
    }

    /// `size`, as it follows the parameters whose power on it `power` gives.
    fn following(&self, size: u64, power: &dyn Fn(&Effect) -> i32) -> Value {
        let factors = self.accepted.iter().map(|it| (&*it.knob.name, self.current(&it.knob), power(&it.effect)));
        formula(size, &factors.filter(|(.., power)| *power != 0).collect::<Vec<_>>())
    }

    /// The launch's own local size may be another than the one that was probed.
    fn current(&self, knob: &Knob) -> u64 {
        if let Role::Local(axis) = knob.role { sizes(&self.fields["local"])[axis] } else { knob.current }
    }

    pub fn finish(self) -> Proposal {
        let mut launch = self.fields.clone();
        let (global, local) = (sizes(&self.fields["global"]), sizes(&self.fields["local"]));
        let on_axis = |powers: &[i32], axis: usize| powers.get(axis).copied().unwrap_or(0);
        let text = |size: &Value| size.as_str().map_or_else(|| size.to_string(), str::to_owned);
        let (mut restrictions, mut sides) = (Vec::new(), Vec::new());
        for axis in 0..global.len() {
            let items = self.following(global[axis], &|effect| on_axis(&effect.global, axis));
            let side = self.following(local[axis], &|effect| on_axis(&effect.local, axis));
            if items.is_string() || side.is_string() {
                let divisor = if text(&side).contains(' ') { format!("({})", text(&side)) } else { text(&side) };
                restrictions.push(format!("{} % {divisor} == 0", text(&items)));
            }
            sides.push(text(&side));
            (launch["global"][axis], launch["local"][axis]) = (items, side);
        }
        restrictions.dedup();
        let group: u64 = local.iter().product();
        if self.accepted.iter().any(|it| it.effect.resizes_groups()) {
            restrictions.push(format!(
                "{} <= {} <= {}",
                LEAST_GROUP.min(group),
                sides.join(" * "),
                self.largest_group.max(group)
            ));
            if let Some(bytes) = self.fields["shared"].as_u64().filter(|bytes| bytes.is_multiple_of(group)) {
                launch["shared"] = self.following(bytes, &|effect| effect.local.iter().sum());
            }
        }
        for (name, argument) in entries_of(&self.fields["args"]) {
            for key in ["length", "local"] {
                let Some(size) = argument[key].as_u64().filter(|_| argument["data"].is_null()) else { continue };
                let power = |effect: &Effect| {
                    effect.args.iter().find(|(own, own_key, _)| *own == name && *own_key == key).map_or(0, |it| it.2)
                };
                if let Value::String(formula) = self.following(size, &power) {
                    launch["args"][&name][key] = format!("ceil({formula})").into();
                }
            }
        }
        launch["kernel"] = self.kernel_pattern(self.accepted.iter().map(|it| &it.knob)).into();

        let (mut parameters, mut baseline) = (Settings::default(), json!({}));
        for Accepted { knob, values, .. } in &self.accepted {
            let (mut values, current) = (values.clone(), self.current(knob));
            if let Err(place) = values.binary_search(&current) {
                values.insert(place, current);
            }
            parameters.0.push((knob.name.clone(), values.into()));
            baseline[&knob.name] = current.into();
        }
        let mut tune = json!({ "restrictions": restrictions, "baseline": baseline });
        if self.accepted.iter().any(|it| it.effect.resizes_output()) {
            tune["verify"] = false.into();
        }
        let launch = (!self.accepted.is_empty()).then(|| super::with_space(&launch, &parameters, &tune));
        Proposal { launch, notes: self.notes }
    }
}
