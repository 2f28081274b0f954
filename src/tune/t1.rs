//! Reads a tuning problem in the T1 format, version 1.0.0, as a launch with `tune`.
//!
//! Where the schema leaves a meaning open, this follows Kernel Tuner: `ProblemSize` and `GridDivX` come before
//! `GlobalSize`, and in an argument's `Size` a parameter stands for the list of its values.

use serde_json::{Map, Value, json};

use crate::cl::{Error, Files, Result, Scalar, error};
use crate::launch::tunable::definitions::words;
use crate::launch::tunable::evaluate::evaluate;
use crate::launch::{Json, Settings, VERSION};

const AXES: [&str; 3] = ["X", "Y", "Z"];
const BLOCK_MACROS: [&str; 3] = ["block_size_x", "block_size_y", "block_size_z"];
const TYPES: [(&str, Scalar); 12] = [
    ("bool", Scalar::UChar),
    ("int8", Scalar::Char),
    ("uint8", Scalar::UChar),
    ("int16", Scalar::Short),
    ("uint16", Scalar::UShort),
    ("int32", Scalar::Int),
    ("uint32", Scalar::UInt),
    ("int64", Scalar::Long),
    ("uint64", Scalar::ULong),
    ("half", Scalar::Half),
    ("float", Scalar::Float),
    ("double", Scalar::Double),
];

/// A value of the file, with its path for messages.
struct Field<'a> {
    value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    fn at(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: [&self.path, key].join(".").trim_start_matches('.').to_owned() }
    }

    fn error(&self, problem: impl std::fmt::Display) -> Error {
        error!(INVALID_VALUE, "bad T1 file: `{}`: {problem}", self.path)
    }

    fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.error("expected a string"))
    }

    /// None, if it is left out.
    fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, value)| Self { value, path: format!("{}[{index}]", self.path) };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.error("expected a list")),
        }
    }

    /// A number or an expression, as the text of an expression.
    fn formula(&self) -> Result<String> {
        match self.value {
            Value::Number(number) => Ok(number.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    fn formula_or_one(&self) -> Result<String> {
        if self.value.is_null() { Ok("1".to_owned()) } else { self.formula() }
    }
}

/// The JSON of the launch, whose `file` is relative to the T1 file. `files` only helps to find that.
pub fn launch_from_t1(bytes: &[u8], files: Option<&Files>) -> Result<String> {
    let json = Json::decode(bytes)?;
    json.require_object()?;
    let value: Value = json.read()?;
    let root = Field { value: &value, path: String::new() };
    let (space, kernel) = (root.at("ConfigurationSpace"), root.at("KernelSpecification"));
    let (parameters, baseline) = parameters(&space)?;
    let language = match kernel.at("Language").text()? {
        "OpenCL" => "opencl",
        "CUDA" | "HIP" => "cuda",
        other => return Err(kernel.at("Language").error(format!("{other} is not supported; OpenCL and CUDA are"))),
    };
    let mut launch = json!({
        "version": VERSION,
        "file": source_path(kernel.at("KernelFile").text()?, files),
        "language": language,
        "kernel": kernel.at("KernelName").text()?,
    });
    let block = add_sizes(&mut launch, &kernel, language == "cuda")?;
    launch["options"] = options(&kernel, &parameters, &block, language == "cuda")?.into();
    if language == "cuda" && kernel.value["SharedMemory"].as_u64().is_some_and(|bytes| bytes > 0) {
        launch["shared"] = kernel.value["SharedMemory"].clone();
    }
    let named = |name: &str| parameters.get(name).or(kernel.value.get(name).filter(|_| name == "ProblemSize")).cloned();
    let arguments = kernel.at("Arguments").items()?;
    if language == "cuda" {
        let source = files.and_then(|files| files.read(launch["file"].as_str()?)).unwrap_or_default();
        add_variables(&mut launch, &arguments, &String::from_utf8_lossy(&source))?;
    }
    let arguments = arguments.iter().filter(|given| given.value["MemoryType"] != "Symbol");
    launch["args"] = arguments.map(|given| argument(given, &named)).collect::<Result<Vec<_>>>()?.into();

    let conditions = space.at("Conditions").items()?;
    let restrictions = conditions.iter().map(|it| it.at("Expression").text()).collect::<Result<Vec<_>>>()?;
    let mut tune = json!({ "restrictions": restrictions, "baseline": baseline });
    add_budget(&mut tune, &root, &parameters)?;
    Ok(super::with_space(&launch, &parameters, &tune))
}

/// Each parameter's list of values, and the defaults.
fn parameters(space: &Field) -> Result<(Settings, Map<String, Value>)> {
    let (mut parameters, mut defaults) = (Settings::default(), Map::new());
    for parameter in space.at("TuningParameters").items()? {
        let (name, given) = (parameter.at("Name").text()?.to_owned(), parameter.at("Values"));
        let values = match given.value {
            Value::Array(_) => given.value.clone(),
            _ => evaluate(given.text()?, &|_| None).map_err(|problem| given.error(problem))?,
        };
        let default = parameter.value.get("Default").filter(|default| !default.is_array());
        defaults.extend(default.map(|default| (name.clone(), default.clone())));
        parameters.0.push((name, if values.is_array() { values } else { vec![values].into() }));
    }
    if parameters.0.is_empty() {
        return Err(space.at("TuningParameters").error("expected at least one parameter"));
    }
    Ok((parameters, defaults))
}

/// Kernel Tuner also looks in the folder above the T1 file's.
fn source_path(path: &str, files: Option<&Files>) -> String {
    let (above, exists) = (format!("../{path}"), |path: &str| files.is_some_and(|files| files.read(path).is_some()));
    if !exists(path) && exists(&above) { above } else { path.to_owned() }
}

/// Gives the sides of the work-group.
fn add_sizes(launch: &mut Value, kernel: &Field, is_cuda: bool) -> Result<Vec<String>> {
    let sides = |name| -> Result<Vec<String>> {
        kernel.at(name).at("X").formula()?;
        AXES.iter().map(|axis| kernel.at(name).at(axis).formula_or_one()).collect()
    };
    let (block, problem) = (sides("LocalSize")?, kernel.at("ProblemSize"));
    let (range, counts_groups) = if problem.value.is_null() {
        (sides("GlobalSize")?, kernel.value["GlobalSizeType"].as_str().map_or(is_cuda, |kind| kind != "OpenCL"))
    } else {
        let sizes = if problem.value.is_array() { problem.items()? } else { vec![problem] };
        let groups = |axis: usize| -> Result<String> {
            let Some(size) = sizes.get(axis) else { return Ok("1".to_owned()) };
            let divisors = kernel.at(&format!("GridDiv{}", AXES[axis])).items()?;
            let divisors = divisors.iter().map(Field::formula).collect::<Result<Vec<_>>>()?;
            let divisors = if divisors.is_empty() { &block[axis..=axis] } else { &divisors };
            let divisors: Vec<_> = divisors.iter().map(|divisor| operand(divisor)).collect();
            Ok(format!("ceil({} / {})", operand(&size.formula()?), operand(&divisors.join(" * "))))
        };
        ((0..3).map(groups).collect::<Result<_>>()?, true)
    };
    let is_flat = |axis: usize| block[axis] == "1" && matches!(&*range[axis], "1" | "ceil(1 / 1)");
    let dimensions = (1..3).rfind(|&axis| !is_flat(axis)).map_or(1, |axis| axis + 1);
    let [range_field, block_field] = if counts_groups { ["grid", "block"] } else { ["global", "local"] };
    (launch[range_field], launch[block_field]) = (json!(range[..dimensions]), json!(block[..dimensions]));
    Ok(block)
}

fn operand(formula: &str) -> String {
    let is_one_word = formula.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_one_word { formula.to_owned() } else { format!("({formula})") }
}

/// The file's own options, and the macros that kernels for Kernel Tuner count on.
fn options(kernel: &Field, parameters: &Settings, block: &[String], is_cuda: bool) -> Result<String> {
    let mut options = vec!["-Dkernel_tuner=1".to_owned()];
    for (name, side) in BLOCK_MACROS.into_iter().zip(block).filter(|(name, _)| parameters.get(name).is_none()) {
        options.push(format!("-D{name}={}", operand(side).replace(' ', "")));
    }
    for option in kernel.at("CompilerOptions").items()? {
        // Kernel Tuner passes none of them on, so its files give nvcc's standard for OpenCL C too.
        options.extend(Some(option.text()?.to_owned()).filter(|option| is_cuda || !option.starts_with("-std=")));
    }
    Ok(options.join(" "))
}

/// A `Symbol` is a variable of the program. With `MemType`, Kernel Tuner also copies an argument to the `__constant__` of
/// its name, which some files ask for where there is none.
fn add_variables(launch: &mut Value, arguments: &[Field], source: &str) -> Result<()> {
    let is_constant = |name: &str| {
        let mut declarations = source.lines().filter(|line| line.contains("__constant__"));
        declarations.any(|line| words(line).iter().any(|word| word.text == name))
    };
    for given in arguments {
        let is_copied = given.value["MemType"] == "Constant" && given.value["Name"].as_str().is_some_and(is_constant);
        if is_copied || given.value["MemoryType"] == "Symbol" {
            launch["variables"][given.at("Name").text()?] = contents(given)?;
        }
    }
    Ok(())
}

fn fill_value(given: &Field) -> Value {
    given.value.get("FillValue").cloned().unwrap_or(0.into())
}

/// What a buffer or a variable holds.
fn contents(given: &Field) -> Result<Value> {
    match (given.value["FillType"].as_str().unwrap_or("Constant"), given.value.get("RandomSeed")) {
        ("Constant", _) => Ok(json!({ "fill": fill_value(given) })),
        ("Random", None) => Ok(json!({ "fill": "random" })),
        ("Random", Some(seed)) => Ok(json!({ "fill": "random", "seed": seed })),
        ("BinaryRaw", _) => Ok(json!({ "file": given.at("DataSource").text()? })),
        (other, _) => {
            Err(given.at("FillType").error(format!("{other} is not supported; Constant, Random and BinaryRaw are")))
        }
    }
}

fn argument(given: &Field, named: &dyn Fn(&str) -> Option<Value>) -> Result<Value> {
    let type_name = given.at("Type").text()?;
    let typed = TYPES.into_iter().find_map(|(name, scalar)| match type_name.strip_prefix(name)? {
        "" => Some((scalar, 1)),
        lanes => lanes.parse::<u8>().ok().filter(|_| scalar.is_float()).map(|lanes| (scalar, u64::from(lanes))),
    });
    let custom = given.value["TypeSize"].as_u64().filter(|_| type_name == "custom").map(|bytes| (Scalar::UChar, bytes));
    let unknown = || given.at("Type").error("expected a type of the schema, or `custom` with a `TypeSize`");
    let (scalar, lanes) = typed.or(custom).ok_or_else(unknown)?;
    // An expression that takes a parameter for a number is left for each candidate.
    let size_times = |factor: u64| -> Result<Value> {
        let size = given.at("Size").formula()?;
        let formula = if factor == 1 { size } else { format!("{} * {factor}", operand(&size)) };
        Ok(evaluate(&format!("int({formula})"), named).unwrap_or(formula.into()))
    };
    let fill = fill_value(given);
    match given.at("MemoryType").text()? {
        "Scalar" if lanes == 1 => Ok(json!({ "scalar": scalar.name(), "value": fill })),
        "Scalar" => Ok(json!({ "scalar": format!("{}{lanes}", scalar.name()), "value": fill })),
        "Local" => Ok(json!({ "local": size_times(lanes.saturating_mul(scalar.size() as u64))? })),
        "Vector" => {
            let mut buffer = contents(given)?;
            if buffer["file"].is_null() {
                (buffer["buffer"], buffer["length"]) = (scalar.name().into(), size_times(lanes)?);
            }
            Ok(buffer)
        }
        _ => Err(given.at("MemoryType").error("expected Scalar, Vector, Local or Symbol")),
    }
}

fn add_budget(tune: &mut Value, root: &Field, parameters: &Settings) -> Result<()> {
    let product: f64 = parameters.0.iter().map(|(_, values)| values.as_array().map_or(1, Vec::len) as f64).product();
    let count = |count: f64| Value::from((count.ceil() as u64).min(super::MAX_BUDGET));
    for budget in root.at("Budget").items()? {
        let value =
            budget.value["BudgetValue"].as_f64().ok_or_else(|| budget.at("BudgetValue").error("expected a number"))?;
        match budget.at("Type").text()? {
            "ConfigurationCount" => tune["budget"] = count(value),
            "ConfigurationFraction" => tune["budget"] = count(value * product),
            "TuningDuration" => tune["seconds"] = value.into(),
            _ => {
                return Err(budget
                    .at("Type")
                    .error("expected ConfigurationCount, ConfigurationFraction or TuningDuration"));
            }
        }
    }
    Ok(())
}
