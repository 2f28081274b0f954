//! A launch with `tune`: a pattern that gives a plain launch for each candidate. `docs/tuning.md` has the format.
//!
//! `space` has the candidates, and `settings` hands one's values to the program. Sizes that are expressions (`syntax`,
//! `evaluate`) become numbers in the launch's JSON, so the rest of `launch` sees none.

pub(crate) mod definitions;
pub(crate) mod evaluate;
pub(crate) mod settings;
pub(crate) mod space;
pub(crate) mod syntax;
#[cfg(test)]
mod tests;

use clscope_base::sort::collect_ordered;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::evaluate::{Evaluator, MAX_STEPS};
pub use self::settings::Settings;
use self::space::{LONG_WALK, Point, Space};
use self::syntax::Expression;
use super::json::{self, Json};
use super::{Attachment, EXPECT_FIELDS, Launch, malformed};
use crate::cl::{Code, Files, Number, Result, Source};
use crate::compiler::Language;
use crate::compiler::options::{BuildOptions, MacroOption};

/// The fields of a launch or a step whose numbers may be expressions.
const SIZE_FIELDS: [&str; 7] = ["global", "local", "grid", "block", "offset", "shared", "repeat"];

/// What `tune` searches.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TuningSpace", optional_fields))]
#[serde(deny_unknown_fields, expecting = "an object with `parameters`")]
pub struct Request {
    /// The values to try, by the name of a macro, a constant, an override or a template argument. A string in place of
    /// the list is an expression, such as `range(32, 257, 32)`.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, readonly (number | boolean | string)[] | string>"))]
    parameters: Settings,
    /// Expressions of the parameters that must all hold, such as `BX * TX <= 128`.
    restrictions: Option<Vec<String>>,
    /// The values that `run` and `predict` use, and whose output is taken to be right.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, number | boolean | string>"))]
    baseline: Option<Settings>,
    /// The most candidates to try. The default is 500.
    #[serde(default, deserialize_with = "json::optional_count")]
    pub budget: Option<u64>,
    /// The search starts no candidate after this long.
    pub seconds: Option<f64>,
    /// Decides which part of a space above the budget is tried. The default is 0.
    #[serde(default, deserialize_with = "json::optional_count")]
    pub seed: Option<u64>,
    /// With `false`, a measured candidate is kept even if its output differs from the baseline's.
    pub verify: Option<bool>,
}

#[derive(Deserialize)]
struct WithRequest {
    tune: Option<Request>,
}

/// An expression that stands for a number of the launch.
struct Formula {
    /// Its place as a JSON pointer, and as messages name it.
    pointer: String,
    field: String,
    expression: Expression,
    is_size: bool,
}

pub struct Tunable {
    /// The launch without `tune`. It is an object.
    fields: Value,
    attachments: Vec<Attachment>,
    formulas: Vec<Formula>,
    pub(crate) space: Space,
    pub(crate) request: Request,
}

impl Tunable {
    /// As [`Launch::with_attachments`].
    pub fn parse(bytes: &[u8], attachments: Vec<Attachment>) -> Result<Self> {
        let json = Json::decode(bytes)?;
        json.require_object()?;
        let missing = || malformed("tune", r#"give what to search, such as { "parameters": { "TILE": [8, 16, 32] } }"#);
        let mut request = json.read::<WithRequest>()?.tune.ok_or_else(missing)?;
        let parameters = std::mem::take(&mut request.parameters).0;
        let space = Space::new(parameters, request.restrictions.as_deref().unwrap_or_default())?;
        let mut fields: Value = json.read()?;
        fields.as_object_mut().and_then(|fields| fields.remove("tune"));
        let mut tunable = Self { fields: Value::Null, attachments, formulas: Vec::new(), space, request };
        tunable.find_formulas(&fields, "", "")?;
        for (index, step) in fields["steps"].as_array().into_iter().flatten().enumerate() {
            tunable.find_formulas(step, &format!("/steps/{index}"), &format!("steps[{index}]."))?;
        }
        Ok(Self { fields, ..tunable })
    }

    fn find_formulas(&mut self, step: &Value, pointer: &str, prefix: &str) -> Result<()> {
        for name in SIZE_FIELDS {
            self.add_formula(&step[name], format!("{pointer}/{name}"), format!("{prefix}{name}"), true)?;
            for (axis, size) in step[name].as_array().into_iter().flatten().enumerate() {
                self.add_formula(size, format!("{pointer}/{name}/{axis}"), format!("{prefix}{name}[{axis}]"), true)?;
            }
        }
        for holder in ["args", "buffers"] {
            for (key, argument) in entries_of(&step[holder]) {
                let escaped = key.replace('~', "~0").replace('/', "~1");
                let (pointer, field) = (format!("{pointer}/{holder}/{escaped}"), format!("{prefix}{holder}.{key}"));
                for (part, is_size) in [("length", true), ("local", true), ("value", false)] {
                    self.add_formula(&argument[part], format!("{pointer}/{part}"), format!("{field}.{part}"), is_size)?;
                }
                self.add_formula(argument, pointer, field, false)?;
            }
        }
        Ok(())
    }

    fn add_formula(&mut self, value: &Value, pointer: String, field: String, is_size: bool) -> Result<()> {
        if let Some(text) = value.as_str().filter(|text| is_size || Number::from_text(text).is_none()) {
            let expression = self.space.expression(text, &field)?;
            self.formulas.push(Formula { pointer, field, expression, is_size });
        }
        Ok(())
    }

    /// The launch's JSON with numbers for its expressions. Its program does not have the values yet.
    fn fields_for(&self, settings: &Settings) -> Result<Value> {
        let (mut fields, named) = (self.fields.clone(), |name: &str| settings.get(name).cloned());
        for Formula { pointer, field, expression, is_size } in &self.formulas {
            let fail = |problem: String| malformed(field, format!("with {settings}, {problem}"));
            let value = Evaluator::new(&named, MAX_STEPS).value(expression).map_err(|it| fail(it.to_string()))?;
            let whole = value.as_f64().and_then(|number| Number::Float(number).to_whole());
            let not_whole = || fail(format!("it is {value}, which is no size; round it with `//` or `ceil()`"));
            let value = if *is_size { whole.ok_or_else(not_whole)?.into() } else { value };
            *fields.pointer_mut(pointer).expect("the formula was found there") = value;
        }
        let mut instances: Vec<Value> = Vec::new();
        let mut instantiate = |kernel: Option<&mut Value>| {
            if let Some(Value::String(name)) = kernel {
                *name = settings.in_name(name);
                instances.extend(name.contains('<').then(|| name.as_str().into()));
            }
        };
        items_mut(&mut fields, "instantiate").for_each(|instance| instantiate(Some(instance)));
        items_mut(&mut fields, "steps").for_each(|step| instantiate(step.get_mut("kernel")));
        instantiate(fields.get_mut("kernel"));
        instances.dedup();
        if !instances.is_empty() {
            fields["instantiate"] = instances.into();
        }
        if let Some(Value::String(options)) = fields.get_mut("options") {
            *options = settings.removed_from(options);
        }
        if let Some(Value::Object(overrides)) = fields.get_mut("overrides") {
            overrides.retain(|name, _| settings.get(name).is_none());
        }
        Ok(fields)
    }

    /// The plain launch for some values. `expect` is as for [`Launch::with_attachments`].
    pub fn launch(&self, settings: &Settings, expect: Option<&[u8]>) -> Result<Launch> {
        let json = self.fields_for(settings)?.to_string();
        let mut launch =
            Launch::with_attachments(json.as_bytes(), expect, self.attachments.clone()).map_err(|mut error| {
                // That is a place in the JSON that was written above.
                error.message.truncate(error.message.find(" at line 1 column ").unwrap_or(error.message.len()));
                error
            })?;
        launch.document.settings = settings.clone();
        Ok(launch)
    }

    /// Refuses a launch that is malformed whatever its values. A size that is not whole is one candidate's own fault.
    pub(crate) fn check_format(&self, settings: &Settings) -> Result<()> {
        if self.fields_for(settings).is_err() {
            return Ok(());
        }
        let error = self.launch(settings, None).err();
        error.filter(|error| error.code == Code::INVALID_VALUE).map_or(Ok(()), Err)
    }

    /// The program as it is written, with no values applied.
    pub(crate) fn source(&self, files: Option<Files>) -> Result<Source> {
        let names = ["source", "file", "fileName", "language", "includes"];
        let given = names.into_iter().filter_map(|name| Some((name.to_owned(), self.fields.get(name)?.clone())));
        let mut program: Map<_, _> = collect_ordered(given);
        program.insert("global".to_owned(), vec![1].into());
        Launch::parse(Value::Object(program).to_string().as_bytes())?.document.source(files, None)
    }

    /// The JSON of a plain launch that stands by itself, with `chosen` in place of the baseline's values.
    pub fn configured(&self, chosen: &Settings, files: Option<Files>) -> Result<Value> {
        if let Some((name, _)) = chosen.0.iter().find(|(name, _)| self.space.index_of(name).is_none()) {
            return Err(malformed("tune.parameters", self.space.no_such_parameter(name)));
        }
        let written = self.source(files)?;
        let mut settings = self.own_settings(Some(&written))?;
        settings.0.iter_mut().for_each(|(name, value)| *value = chosen.get(name).unwrap_or(value).clone());
        let (mut fields, source) = (self.fields_for(&settings)?, settings.applied_to(written.clone()));
        let options = format!("{}{}", fields["options"].as_str().unwrap_or_default(), settings.options(&source));
        if !options.is_empty() {
            fields["options"] = options.trim_start().into();
        }
        if source.headers != written.headers {
            fields["includes"] = source.headers.into_iter().collect();
        }
        if source.text != written.text {
            fields["source"] = source.text.into();
            if let Some(path) = fields.as_object_mut().and_then(|fields| fields.remove("file")) {
                fields["fileName"] = path;
            }
        }
        Ok(fields)
    }

    /// What the launch's `options` and `overrides` say of a name.
    fn stated(&self, name: &str) -> Option<Value> {
        let defined = defined_by(self.fields["options"].as_str().unwrap_or_default());
        self.fields["overrides"].get(name).or(defined.get(name)).cloned()
    }

    /// The allowed candidate that is nearest to what the launch, and then its source, say of each parameter.
    pub(crate) fn baseline(&self, source: Option<&Source>) -> Result<Point> {
        let named = self.request.baseline.clone().unwrap_or_default();
        if let Some((name, _)) = named.0.iter().find(|(name, _)| self.space.index_of(name).is_none()) {
            return Err(malformed("tune.baseline", self.space.no_such_parameter(name)));
        }
        let defined = source.map(settings::definitions_in).unwrap_or_default();
        let preferred = |parameter: &space::Parameter| {
            let own = defined.iter().filter(|definition| definition.name == parameter.name);
            let written = own.map(|it| value_in(it.literal().map_or(it.value, |(digits, _)| digits)));
            let mut wishes =
                self.stated(&parameter.name).into_iter().chain(named.get(&parameter.name).cloned()).chain(written);
            wishes.find_map(|value| parameter.position(&value)).unwrap_or(0)
        };
        let start = self.space.parameters.iter().map(preferred).collect();
        let mut found = None;
        let has_seen_all = self.space.walk(&start, LONG_WALK, &mut |point| found.replace(point.clone()).is_none())?;
        let problem = match has_seen_all {
            true => "they allow no candidate",
            false => "they allow too few candidates to find one; name one in `tune.baseline`",
        };
        found.ok_or_else(|| malformed("tune.restrictions", problem))
    }

    /// The baseline, but with what the launch's options say, even if that is not among the values to try.
    fn own_settings(&self, source: Option<&Source>) -> Result<Settings> {
        let mut settings = self.space.settings(&self.baseline(source)?);
        settings.0.iter_mut().for_each(|(name, value)| *value = self.stated(name).unwrap_or(value.take()));
        Ok(settings)
    }

    /// What the launch means to all but `tune`.
    pub(super) fn plain(&self, expect: Option<&[u8]>) -> Result<Launch> {
        let settings = self.own_settings(self.source(None).ok().as_ref())?;
        let mut launch = self.launch(&settings, expect)?;
        launch.warnings.push(format!("only `tune` searches the launch's parameters; here they are {settings}"));
        Ok(launch)
    }

    /// The launch's `expect`, or null.
    pub(crate) fn expectation(&self) -> &Value {
        &self.fields["expect"]
    }

    /// Spares later candidates the run of `expect.reference`.
    pub(crate) fn drop_reference(&mut self) {
        let Some(Value::Object(expect)) = self.fields.get_mut("expect") else { return };
        if expect.remove("reference").is_some() {
            expect.remove("inputs");
        }
        if !EXPECT_FIELDS.iter().any(|key| expect.get(*key).is_some_and(|value| value != false)) {
            self.fields["expect"] = Value::Null;
        }
    }
}

/// The macros that build options define.
pub(crate) fn defined_by(options: &str) -> Settings {
    let macros = BuildOptions::parse_for(Language::Cuda, options).map(|options| options.macros).unwrap_or_default();
    let defined = macros.into_iter().rev().filter_map(|option| match option {
        MacroOption::Define { name, value } => Some((name, value_in(&value))),
        MacroOption::Undefine(_) => None,
    });
    Settings(defined.collect())
}

/// A macro's text as a parameter's value.
fn value_in(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(|it: &Value| it.is_number() || it.is_boolean()).unwrap_or(text.into())
}

/// Of an object, or of a list by index.
pub(crate) fn entries_of(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        _ => Vec::new(),
    }
}

fn items_mut<'a>(fields: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    fields.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
}

impl Launch {
    /// The program's source and its build options.
    pub(crate) fn program(&self, files: Option<Files>) -> Result<(Source, String)> {
        let source = self.document.source(files, None)?;
        self.document.build_options(&source, &self.steps).map(|options| (source, options))
    }

    /// In all steps.
    pub(crate) fn work_items(&self) -> f64 {
        self.steps.iter().map(|step| step.global.iter().map(|&size| size as f64).product::<f64>()).sum()
    }
}
