//! A launch as it is written, and the checks that need no device.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::expect::{EXPECT_FIELDS, Expectation, Reference};
use super::given::{Attachment, Given, Path};
use super::json::{self, Json};
use super::linked_unit::LinkedUnit;
use super::tunable::{Settings, Tunable};
use super::{MAX_DISPATCHES, VERSION, malformed};
use crate::cl::{Files, Number, Result, Source, error};
use crate::compiler::Compiler;
use crate::compiler::Language;
use crate::compiler::kernel::DeclaredOverride;
use crate::compiler::options::with_cuda_fields;
use crate::text;

/// A launch that has been read. It has at least one step, whether or not its document has `steps`.
#[derive(Debug)]
pub struct Launch {
    pub(super) document: Document,
    pub(super) steps: Vec<Step>,
    pub(super) expectation: Option<Expectation>,
    /// What the document itself gives cause to warn of.
    pub(super) warnings: Vec<String>,
}

/// A program, its inputs and its NDRange, as plain data that `run` and `check` take and a JSON file can hold.
///
/// Give the program as `source` or `file`. To run one kernel, give `global` and `args`, and if needed `kernel`,
/// `local`, `offset` and `repeat`. To run several kernels in order, put those fields in each of `steps` instead, and
/// the memory that the steps share in `buffers`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Launch", optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a launch, which is an object")]
pub struct Document {
    /// The program's text, in OpenCL C, WGSL or CUDA.
    source: Option<String>,
    /// The path of the program, in place of `source`. It is relative to the launch.
    file: Option<String>,
    /// What diagnostics call `source`.
    file_name: Option<String>,
    /// By default it follows from the program's name and text.
    language: Option<Language>,
    /// Build options, as for `clBuildProgram`.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    options: String,
    /// The text of headers, by path.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, string>"))]
    includes: BTreeMap<String, String>,
    /// Further sources of OpenCL C, which are compiled apart and linked with the program.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<LinkedUnit>>", optional))]
    pub(super) link: Vec<LinkedUnit>,
    /// The values of WGSL's `override`s, by name or `@id`.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, number | boolean>"))]
    overrides: BTreeMap<String, serde_json::Value>,
    /// Instances of CUDA's template kernels, such as `reduce<float, 256>`. By default, those that the launch runs.
    instantiate: Option<Vec<String>>,
    /// The bytes of CUDA's `extern __shared__`.
    #[serde(default, deserialize_with = "json::optional_count")]
    shared: Option<u64>,
    /// Buffers and images, by the names that arguments give in `use`.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, BufferArgument | ImageArgument>"))]
    pub(super) buffers: Given,
    /// The contents of CUDA's `__device__` and `__constant__` variables, by name.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, NamedArgument>"))]
    pub(super) variables: Given,
    /// The kernels to run, in order.
    pub(super) steps: Option<Vec<Step>>,
    // These eight repeat the fields of `Step`, because `#[serde(flatten)]` would lose the path of an error.
    /// The kernel's name. It may be left out if the program has one kernel.
    kernel: Option<String>,
    /// The number of work-items in each of one to three dimensions.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    global: Option<Vec<u64>>,
    /// The work-group's size. By default the kernel's required size, or else a size that divides `global`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    local: Option<Vec<u64>>,
    /// The number of work-groups in each dimension, in place of `global`. It needs `block`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    grid: Option<Vec<u64>>,
    /// CUDA's name for `local`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    block: Option<Vec<u64>>,
    /// The global id of the first work-item. The default is 0.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    offset: Option<Vec<u64>>,
    /// A value for each of the kernel's arguments. In WGSL, for each binding in order of group and binding.
    #[cfg_attr(feature = "typescript", ts(optional, type = "LaunchArgument[]"))]
    args: Option<Given>,
    /// How many times to run the kernel. The default is 1. With 0, the result holds the inputs.
    #[serde(default, deserialize_with = "json::optional_count")]
    repeat: Option<u64>,
    // `read_document` reads this by itself.
    /// The version of this format.
    #[serde(rename = "version")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "1"))]
    _version: Option<IgnoredAny>,
    /// Free text for people.
    #[serde(rename = "about")]
    #[cfg_attr(feature = "typescript", ts(skip))]
    _about: Option<IgnoredAny>,
    /// For editors.
    #[serde(rename = "$schema")]
    #[cfg_attr(feature = "typescript", ts(skip))]
    _schema: Option<IgnoredAny>,
    /// What the launch should give. The result then has a `verdict`.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Expectation"))]
    expect: Option<Given>,
    /// The fields that `suggestLaunch` chose, such as `args.n`. The result repeats them.
    pub(super) guessed: Option<Vec<String>>,
    /// What `suggestLaunch` could not work out. Each becomes a warning.
    needs: Option<Vec<Need>>,
    // A launch that has this is read by `Tunable`, which sets `settings`.
    /// The parameters that `tune` searches. Anything else uses their baseline.
    #[serde(rename = "tune")]
    #[cfg_attr(feature = "typescript", ts(optional, as = "Option<super::tunable::Request>"))]
    _tune: Option<IgnoredAny>,
    #[serde(skip)]
    pub(super) settings: Settings,
}

/// A field of a suggested launch that the user must choose.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LaunchNeed"))]
pub struct Need {
    /// Such as `args.indices` or `local`.
    pub field: String,
    pub message: String,
}

/// One kernel of a launch, with its NDRange and arguments.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LaunchStep", optional_fields))]
#[serde(deny_unknown_fields, expecting = "a step, which is an object")]
pub(super) struct Step {
    /// The kernel's name. It may be left out if the program has one kernel.
    pub kernel: Option<String>,
    /// The number of work-items in each of one to three dimensions.
    #[serde(default, deserialize_with = "json::sizes")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Vec<u64>>", optional))]
    pub global: Vec<u64>,
    /// The work-group's size. By default the kernel's required size, or else a size that divides `global`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    pub local: Option<Vec<u64>>,
    /// The number of work-groups in each dimension, in place of `global`. It needs `block`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    pub grid: Option<Vec<u64>>,
    /// CUDA's name for `local`.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    pub block: Option<Vec<u64>>,
    /// The global id of the first work-item. The default is 0.
    #[serde(default, deserialize_with = "json::optional_sizes")]
    pub offset: Option<Vec<u64>>,
    /// A value for each of the kernel's arguments. In WGSL, for each binding in order of group and binding.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "LaunchArgument[]"))]
    pub args: Given,
    /// How many times to run the kernel. The default is 1. With 0, the step is only validated.
    #[serde(default, deserialize_with = "json::optional_count")]
    pub repeat: Option<u64>,
    /// What stands before the names of its fields in a message: nothing, or `steps[2].`.
    #[serde(skip)]
    pub prefix: String,
}

impl Step {
    pub fn without_arguments(&self) -> Self {
        let Self { kernel, global, local, offset, repeat, prefix, .. } = self;
        let (kernel, global, local, offset) = (kernel.clone(), global.clone(), local.clone(), offset.clone());
        let (grid, block, prefix) = (None, None, prefix.clone());
        Self { kernel, global, local, grid, block, offset, args: Given::Null, repeat: *repeat, prefix }
    }

    /// Turns `grid` and `block` into `global` and `local`. As in CUDA, one may have more dimensions than the other.
    pub fn resolve_grid(&mut self) -> Result<()> {
        let refuse = |field: &str, problem: &str| Err(malformed(&format!("{}{field}", self.prefix), problem));
        match (&self.grid, &self.block) {
            (_, Some(_)) if self.local.is_some() => return refuse("block", "give `block` or `local`, not both"),
            (Some(_), _) if !self.global.is_empty() => return refuse("grid", "give `grid` or `global`, not both"),
            (Some(_), None) => return refuse("block", "`grid` needs the threads in a block, such as [256]"),
            (Some(grid), Some(block)) => {
                let axes = 0..grid.len().max(block.len());
                let side = |sizes: &[u64], axis| sizes.get(axis).copied().unwrap_or(1);
                self.global = axes.clone().map(|axis| side(grid, axis).saturating_mul(side(block, axis))).collect();
                self.local = Some(axes.map(|axis| side(block, axis)).collect());
            }
            (None, _) => self.local = self.local.take().or(self.block.take()),
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Outline {
    version: Option<serde_json::Value>,
    tune: Option<IgnoredAny>,
}

impl Launch {
    /// The build options, as the document gives them.
    pub fn options_mut(&mut self) -> &mut String {
        &mut self.document.options
    }

    /// Reads a launch file, in any encoding that a source may have.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::with_attachments(bytes, None, Vec::new())
    }

    /// As [`Launch::parse`]. `expect` is JSON that replaces the launch's own. Any array in either may be an attachment,
    /// which spares it a trip through text.
    pub fn with_attachments(bytes: &[u8], expect: Option<&[u8]>, attachments: Vec<Attachment>) -> Result<Self> {
        let Some(mut document) = read_document(bytes)? else {
            return Tunable::parse(bytes, attachments)?.plain(expect);
        };
        let mut steps = document.take_steps()?;
        steps.iter_mut().try_for_each(Step::resolve_grid)?;
        check_steps(&steps)?;
        let mut warnings: Vec<_> =
            document.needs.iter().flatten().map(|Need { field, message }| format!("`{field}`: {message}")).collect();
        let mut expect = match (expect, document.expect.take()) {
            (Some(json), _) => Some(Json::decode(json)?.read()?),
            (None, Some(note)) if !Expectation::is_stated(&note) => {
                warnings
                    .push(format!("`expect` has none of the keys {}, so nothing is checked", EXPECT_FIELDS.join(", ")));
                None
            }
            (None, own) => own,
        };
        if !attachments.is_empty() {
            let mut attachments: Vec<_> = attachments.into_iter().map(Some).collect();
            let named = [&mut document.buffers, &mut document.variables];
            let places = steps.iter_mut().map(|step| &mut step.args).chain(named).chain(&mut expect);
            places.for_each(|given| given.attach(&mut attachments));
        }
        Ok(Self { document, steps, expectation: expect.map(Expectation::read).transpose()?, warnings })
    }
}

/// `None` for a launch with `tune`, whose sizes may be expressions.
fn read_document(bytes: &[u8]) -> Result<Option<Document>> {
    let json = Json::decode(bytes)?;
    json.require_object()?;
    // The version is read by itself, so that a newer launch is reported as such, and not by its first unknown field.
    let outline = json.read::<Outline>().ok();
    if let Some(Outline { version: Some(version), .. }) = &outline
        && version.as_f64() != Some(VERSION.into())
    {
        return Err(malformed("version", format!("this release reads version {VERSION}, and found {version}")));
    }
    if outline.is_some_and(|outline| outline.tune.is_some()) {
        return Ok(None);
    }
    let document: Document = json.read()?;
    if !matches!(document.variables, Given::Null | Given::Object(_)) {
        return Err(document.variables.unexpected("an object keyed by name", Path::Root("variables")));
    }
    match (&document.source, &document.file, &document.buffers) {
        (None, None, _) => Err(malformed("source", "give the program's text, or its path as `file`")),
        (Some(_), Some(_), _) => Err(malformed("file", "give `source` or `file`, not both")),
        (.., Given::Null | Given::Object(_)) => Ok(Some(document)),
        (.., other) => Err(other.unexpected("an object keyed by name", Path::Root("buffers"))),
    }
}

pub(super) fn check_steps(steps: &[Step]) -> Result<()> {
    let mut dispatches = 0_u64;
    for Step { global, repeat, prefix, .. } in steps {
        if let Some(axis) = global.iter().position(|size| *size == 0) {
            return Err(error!(INVALID_GLOBAL_WORK_SIZE, "`{prefix}global[{axis}]`: a size is at least 1"));
        }
        dispatches = dispatches.saturating_add(repeat.unwrap_or(1));
        if dispatches > MAX_DISPATCHES {
            let problem = format!("a launch has at most {MAX_DISPATCHES} dispatches");
            return Err(malformed(&format!("{prefix}repeat"), problem));
        }
    }
    Ok(())
}

impl Document {
    /// Moves out the steps, or makes one of the top-level fields. `self.steps` stays `Some` for a sequence.
    fn take_steps(&mut self) -> Result<Vec<Step>> {
        let Some(steps) = &mut self.steps else {
            let global = self.global.take().or_else(|| self.grid.is_some().then(Vec::new));
            let global = global.ok_or_else(|| malformed("global", "give the number of work-items, such as [1024]"))?;
            let (grid, block) = (self.grid.take(), self.block.take());
            let (kernel, local, offset) = (self.kernel.take(), self.local.take(), self.offset.take());
            let args = self.args.take().unwrap_or_default();
            return Ok(vec![Step {
                kernel,
                global,
                local,
                grid,
                block,
                offset,
                args,
                repeat: self.repeat,
                prefix: String::new(),
            }]);
        };
        let step_fields = [
            ("kernel", self.kernel.is_some()),
            ("global", self.global.is_some()),
            ("local", self.local.is_some()),
            ("grid", self.grid.is_some()),
            ("block", self.block.is_some()),
            ("offset", self.offset.is_some()),
            ("args", self.args.is_some()),
            ("repeat", self.repeat.is_some()),
        ];
        if let Some((field, _)) = step_fields.into_iter().find(|(_, is_given)| *is_given) {
            return Err(malformed(field, "with `steps`, this belongs in each step"));
        }
        if steps.is_empty() {
            return Err(malformed("steps", "give at least one step"));
        }
        if let Some(index) = steps.iter().position(|step| step.global.is_empty() && step.grid.is_none()) {
            return Err(malformed(&format!("steps[{index}]"), "missing field `global`"));
        }
        Ok(steps
            .drain(..)
            .enumerate()
            .map(|(index, step)| Step { prefix: format!("steps[{index}]."), ..step })
            .collect())
    }

    /// The program's source, or that of a `reference` in its place. `files` reads paths that are relative to the launch.
    pub(super) fn source(&self, files: Option<Files>, reference: Option<&Reference>) -> Result<Source> {
        let own_name = self.file.as_ref().or(self.file_name.as_ref());
        let (text, file_name, language) = match reference {
            None => (self.source.as_ref(), own_name.cloned(), self.language),
            Some(Reference { source, file_name: name @ Some(_) }) => (source.as_ref(), name.clone(), None),
            Some(Reference { source, .. }) => {
                // It finds the same headers, and its errors must not seem to be in the launch's own file.
                let renamed = own_name.map(|name| match name.rsplit_once('.') {
                    Some((stem, extension)) => format!("{stem}.reference.{extension}"),
                    None => name.clone(),
                });
                (source.as_ref(), renamed, self.language)
            }
        };
        let text = match text {
            Some(text) => text.clone(),
            None => read_source(file_name.as_deref().unwrap_or_default(), files.as_ref())?,
        };
        let file_name = file_name.map(|name| name.replace('\\', "/"));
        let source = Source { headers: self.includes.clone(), files, ..Source::named(text, file_name, language) };
        Ok(self.settings.applied_to(source))
    }

    /// `options`, and a `-D` for each of `overrides`.
    pub(super) fn build_options(&self, source: &Source, steps: &[Step]) -> Result<String> {
        let kernels = Vec::from_iter(steps.iter().filter_map(|step| step.kernel.as_deref()));
        let mut options = with_cuda_fields(&self.options, self.instantiate.as_deref(), &kernels, self.shared);
        for (name, value) in &self.overrides {
            let field = format!("overrides.{name}");
            if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
                return Err(malformed(&field, "this is not the name of an override"));
            }
            let value = match value.as_bool() {
                Some(flag) => flag.to_string(),
                None => Number::deserialize(value)
                    .map_err(|_| malformed(&field, "expected a number, true or false"))?
                    .to_string(),
            };
            options.push_str(&format!(" -D{name}={value}"));
        }
        options.push_str(&self.settings.options(source));
        Ok(options)
    }

    /// Refuses an override that the shader lacks. The compiler would only warn of it, and the results would be wrong.
    pub(super) fn check_overrides(&self, source: &Source, options: &str, compiler: Compiler) -> Result<()> {
        if self.overrides.is_empty() {
            return Ok(());
        }
        let Some(declared) = (compiler.declared_overrides)(&source.input(options, source)) else { return Ok(()) };
        let mut keys_by_name = BTreeMap::new();
        for key in self.overrides.keys() {
            let field = format!("overrides.{key}");
            let Some(meant) = declared.iter().find(|it| it.answers_to(key)) else {
                let spell =
                    |it: &DeclaredOverride| it.id.map_or(it.name.clone(), |id| format!("{} (@id {id})", it.name));
                let known: Vec<_> = declared.iter().map(spell).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                return Err(malformed(&field, format!("the shader has no override '{key}'; it has {known}")));
            };
            if let Some(earlier) = keys_by_name.insert(&meant.name, key) {
                return Err(malformed(&field, format!("`overrides.{earlier}` sets the same override")));
            }
        }
        Ok(())
    }
}

fn read_source(path: &str, files: Option<&Files>) -> Result<String> {
    let files = files.ok_or_else(|| malformed("file", "there are no files to read here; give the text as `source`"))?;
    let bytes = files.read(&path.replace('\\', "/")).ok_or_else(|| malformed("file", format!("cannot read {path}")))?;
    text::decode(&bytes).map(Into::into).map_err(|binary| malformed("file", binary))
}
