//! The option string of `clBuildProgram` (OpenCL 3.0 API, section 5.8.6).

use thiserror::Error;

use super::Language;
use crate::transfer::{Decode, Encode};

/// The language version when there is no `-cl-std`.
const DEFAULT_VERSION: u32 = 120;

const VERSIONS: [(&str, u32); 6] =
    [("CL", 100), ("CL1.0", 100), ("CL1.1", 110), ("CL1.2", 120), ("CL2.0", 200), ("CL3.0", 300)];

#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct BuildOptions {
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    /// `-I`, in order.
    pub include_directories: Vec<String>,
    /// `-include`, in order.
    pub forced_includes: Vec<String>,
    /// `-cl-std`, such as 120 or 300. See [`BuildOptions::language_version`].
    pub standard: Option<u32>,
    pub kernel_arg_info: bool,
    pub single_precision_constant: bool,
    pub denorms_are_zero: bool,
    pub correctly_rounded_divide_sqrt: bool,
    /// `-cl-opt-disable` or `-O0`.
    pub opt_disable: bool,
    pub mad_enable: bool,
    pub no_signed_zeros: bool,
    pub unsafe_math_optimizations: bool,
    pub finite_math_only: bool,
    pub fast_relaxed_math: bool,
    pub uniform_work_group_size: bool,
    /// `-wgpu-extensions`: WGSL may use what only wgpu's compiler accepts.
    pub wgpu_extensions: bool,
    /// `-shader`: the name of one of the shaders in a script.
    pub shader: Option<String>,
    /// `-instantiate`: instances of CUDA's template kernels, such as `reduce<float, 256>`.
    pub instances: Vec<String>,
    /// `-may-instantiate`: the same, but one that C++ cannot spell, such as an instance for a lambda, is passed over.
    pub possible_instances: Vec<String>,
    /// `-shared`: the bytes of CUDA's `extern __shared__`.
    pub dynamic_shared: Option<u32>,
    /// Asks for the debugger's table. See [`crate::ir::debug`].
    pub debug_info: bool,
    /// `-w`.
    pub inhibit_warnings: bool,
    /// `-Werror`.
    pub warnings_are_errors: bool,
    /// Vendors' options as written, for the device models: `-cl-nv-maxrregcount=32`, `-mwavefrontsize64`.
    pub vendor: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum MacroOption {
    /// `name` may have a parameter list. `-D name` has the value `1`.
    Define {
        name: String,
        value: String,
    },
    Undefine(String),
}

/// The reason for `CL_INVALID_BUILD_OPTIONS`.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum OptionError {
    #[error("unknown build option '{option}'{}", suggestion.map(|s| format!("; did you mean '{s}'?")).unwrap_or_default())]
    Unknown { option: String, suggestion: Option<&'static str> },
    #[error("the build option '{0}' needs a value")]
    MissingValue(String),
    #[error("'{0}' in the build options is not a macro name")]
    MacroName(String),
    #[error("'-cl-std={0}' is not supported: the versions are CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0")]
    Standard(String),
    #[error("the build options have a {0} that is never closed")]
    UnclosedQuote(char),
    #[error("the build option '{0}' begins with a typographic dash; type '-' instead")]
    TypographicDash(String),
    #[error("'{0}' in the build options is not a number of bytes")]
    Bytes(String),
    #[error("`instantiate` and `shared` are for CUDA, and this source is in another language")]
    OnlyForCuda,
}

type Setter = fn(&mut BuildOptions);

const FLAGS: [(&str, Setter); 17] = [
    ("-cl-kernel-arg-info", |o| o.kernel_arg_info = true),
    ("-cl-single-precision-constant", |o| o.single_precision_constant = true),
    ("-cl-denorms-are-zero", |o| o.denorms_are_zero = true),
    ("-cl-fp32-correctly-rounded-divide-sqrt", |o| o.correctly_rounded_divide_sqrt = true),
    ("-cl-opt-disable", |o| o.opt_disable = true),
    ("-O0", |o| o.opt_disable = true),
    ("-cl-mad-enable", |o| o.mad_enable = true),
    ("-cl-no-signed-zeros", |o| o.no_signed_zeros = true),
    ("-cl-unsafe-math-optimizations", |o| o.unsafe_math_optimizations = true),
    ("-cl-finite-math-only", |o| o.finite_math_only = true),
    ("-cl-fast-relaxed-math", |o| o.fast_relaxed_math = true),
    ("-cl-uniform-work-group-size", |o| o.uniform_work_group_size = true),
    ("-wgpu-extensions", |o| o.wgpu_extensions = true),
    ("-w", |o| o.inhibit_warnings = true),
    ("-Werror", |o| o.warnings_are_errors = true),
    // These two only permit optimisations that this compiler does not make.
    ("-cl-strict-aliasing", |_| {}),
    ("-cl-no-subgroup-ifp", |_| {}),
];

/// How the options of vendors' compilers begin. Projects pass them routinely, so they are kept rather than refused.
const VENDOR_PREFIXES: [&str; 13] = [
    "-cl-nv-",
    "-nv-",
    "-cl-intel-",
    "-ze-",
    "-cl-arm-",
    "-qcom-",
    "-cl-ext=",
    "-save-temps",
    "-O",
    "-W",
    "-f",
    "-g",
    "-m",
];

/// Vendors' options whose value is the next word.
const VENDOR_OPTIONS_WITH_VALUE: [&str; 4] = ["-mllvm", "-Xclang", "-s", "-x"];

/// nvcc's options that change nothing in the front end. The device, and not `-arch`, decides `__CUDA_ARCH__`.
const NVCC_FLAGS: &str =
    "expt-relaxed-constexpr expt-extended-lambda extended-lambda lineinfo G c cubin ptx shared res-usage";
const NVCC_OPTIONS_WITH_VALUE: &str =
    "std arch gpu-architecture code gencode offload-arch Xptxas ptxas-options Xcompiler rdc fmad maxrregcount";

impl BuildOptions {
    /// The options of an OpenCL C program.
    pub fn parse(options: &str) -> Result<Self, OptionError> {
        Self::parse_for(Language::OpenCl, options)
    }

    pub fn parse_for(language: Language, options: &str) -> Result<Self, OptionError> {
        let mut parsed = Self::default();
        let mut words = split(options)?.into_iter();
        while let Some(word) = words.next() {
            parsed.apply(language, word, &mut words)?;
        }
        parsed.finite_math_only |= parsed.fast_relaxed_math;
        parsed.unsafe_math_optimizations |= parsed.fast_relaxed_math;
        parsed.no_signed_zeros |= parsed.unsafe_math_optimizations;
        parsed.mad_enable |= parsed.unsafe_math_optimizations;
        Ok(parsed)
    }

    /// `__OPENCL_C_VERSION__`, such as 120 or 300.
    pub fn language_version(&self) -> u32 {
        self.standard.unwrap_or(DEFAULT_VERSION)
    }

    /// What follows `name=` in the last vendor option of that name, or `""` if it has no value.
    pub fn vendor_option(&self, name: &str) -> Option<&str> {
        self.vendor.iter().rev().find_map(|option| match option.strip_prefix(name)? {
            "" => Some(""),
            rest => rest.strip_prefix('='),
        })
    }

    fn apply(
        &mut self,
        language: Language,
        word: String,
        rest: &mut dyn Iterator<Item = String>,
    ) -> Result<(), OptionError> {
        let mut value = |attached: &str| match attached {
            "" => rest.next().ok_or_else(|| OptionError::MissingValue(word.clone())),
            _ => Ok(attached.to_owned()),
        };
        if let Some((_, set)) = FLAGS.iter().find(|(name, _)| *name == word) {
            set(self);
        } else if let Some(attached) = word.strip_prefix("-D") {
            let definition = value(attached)?;
            let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
            self.macros.push(MacroOption::Define { name: macro_name(language, name)?, value: value.to_owned() });
        } else if let Some(attached) = word.strip_prefix("-U") {
            self.macros.push(MacroOption::Undefine(macro_name(language, &value(attached)?)?));
        } else if let Some(attached) = word.strip_prefix("-I") {
            self.include_directories.push(value(attached)?);
        } else if word == crate::ir::debug::OPTION {
            self.debug_info = true;
        } else if word == "-include" {
            self.forced_includes.push(value("")?);
        } else if let Some(name) = word.strip_prefix("-shader=") {
            self.shader = Some(name.to_owned());
        } else if let Some(name) = word.strip_prefix("-cl-std=") {
            let version = VERSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            self.standard = Some(version.ok_or_else(|| OptionError::Standard(name.to_owned()))?.1);
        } else if let Some(instance) = word.strip_prefix("-may-instantiate=") {
            self.possible_instances.push(instance.to_owned());
        } else if language == Language::Cuda && self.apply_cuda(&word, &mut value)? {
        } else if word.starts_with("-instantiate=") || word.starts_with("-shared=") {
            return Err(OptionError::OnlyForCuda);
        } else if VENDOR_OPTIONS_WITH_VALUE.contains(&word.as_str()) {
            self.vendor.push(format!("{word}={}", value("")?));
        } else if VENDOR_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            self.vendor.push(word);
        } else {
            return Err(unknown(word));
        }
        Ok(())
    }

    /// Says whether `word` is an option of nvcc's, or one of ours for CUDA. `value` gives the value, attached or not.
    fn apply_cuda(
        &mut self,
        word: &str,
        value: &mut dyn FnMut(&str) -> Result<String, OptionError>,
    ) -> Result<bool, OptionError> {
        let (name, attached) = word.split_once('=').unwrap_or((word, ""));
        let Some(name) = name.strip_prefix('-').map(|name| name.trim_start_matches('-')) else { return Ok(false) };
        let is_in = |names: &str| names.split(' ').any(|known| known == name);
        match name {
            "instantiate" => self.instances.push(value(attached)?),
            "shared" if !attached.is_empty() => {
                self.dynamic_shared = Some(attached.parse().map_err(|_| OptionError::Bytes(attached.to_owned()))?);
            }
            "use_fast_math" | "ffast-math" => self.fast_relaxed_math = true,
            _ if is_in(NVCC_OPTIONS_WITH_VALUE) => drop(value(attached)?),
            _ => return Ok(is_in(NVCC_FLAGS)),
        }
        Ok(true)
    }
}

/// `options`, followed by those that stand for the `instantiate` and `shared` of a report or a launch. With no
/// `instantiate`, the names of its `kernels` ask for the instances that they need.
pub fn with_cuda_fields(
    options: &str,
    instantiate: Option<&[String]>,
    kernels: &[&str],
    shared: Option<u64>,
) -> String {
    let mut options = options.to_owned();
    let mut add = |option, instance: &str| options.extend([option, "=\"", &instance.replace(['"', '\\'], ""), "\""]);
    match instantiate {
        Some(instances) => instances.iter().for_each(|instance| add(" -instantiate", instance)),
        None => kernels.iter().filter(|name| name.contains('<')).for_each(|name| add(" -may-instantiate", name)),
    }
    options.extend(shared.map(|bytes| format!(" -shared={bytes}")));
    options
}

fn macro_name(language: Language, name: &str) -> Result<String, OptionError> {
    let identifier = name.split('(').next().unwrap_or(name);
    let starts_well = identifier.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$');
    let is_override_id = language == Language::Wgsl && name.parse::<u16>().is_ok();
    if starts_well || is_override_id { Ok(name.to_owned()) } else { Err(OptionError::MacroName(name.to_owned())) }
}

fn unknown(option: String) -> OptionError {
    if option.starts_with(['\u{2010}', '\u{2011}', '\u{2013}', '\u{2014}', '\u{2212}']) {
        return OptionError::TypographicDash(option);
    }
    // A short option is within a few edits of almost anything, and comparing a very long one takes time.
    let is_close = |name: &&str| name.len() > 4 && option.len() < 64 && strsim::levenshtein(name, &option) <= 3;
    let suggestion = FLAGS.iter().map(|(name, _)| *name).find(is_close);
    OptionError::Unknown { option, suggestion }
}

/// Splits at white space outside quotes. A backslash escapes only a quote or a space, so that Windows paths survive.
fn split(options: &str) -> Result<Vec<String>, OptionError> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    let mut chars = options.chars().peekable();
    while let Some(c) = chars.next() {
        // Whether this word is the folder of an `-I`.
        let is_path = word.starts_with("-I") || (word.len() > 1 && words.last().is_some_and(|last| last == "-I"));
        match c {
            '\\' if !(is_path && quote.is_some()) => {
                let escapes = |next: &char| matches!(next, '"' | '\'' | ' ');
                // In `-I C:\dir\ -D X`, the last backslash is part of the path.
                let ends_path = is_path && chars.clone().take(2).eq([' ', '-']);
                word.push(chars.next_if(|next| escapes(next) && !ends_path).unwrap_or('\\'));
            }
            _ if quote == Some(c) => quote = None,
            // After `=`, a single quote opens a character constant, as in -DSEPARATOR=','.
            '\'' if quote.is_none() && word.ends_with('=') && chars.clone().nth(1) == Some('\'') => {
                word.push(c);
                word.extend(chars.by_ref().take(2));
            }
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote.is_none() && (c.is_whitespace() || c == '\0') => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
            }
            _ => word.push(c),
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    quote.map_or(Ok(words), |quote| Err(OptionError::UnclosedQuote(quote)))
}
