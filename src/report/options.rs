//! What the caller asks of a report.

use std::collections::BTreeMap;

use clscope_base::sort::collect_ordered;
use serde::Deserialize;

use crate::cl::{Code, Error};
use crate::compiler::options::with_cuda_fields;
use crate::compiler::{Input, Language};
use crate::device::{Profile, RegisterCounts};

/// Far above any device's limit, and low enough that the report's sums stay exact in JavaScript.
const MAX_SIZE: u64 = 1 << 40;

/// Which kernel to report on, and how it is built and launched.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ReportOptions", optional_fields))]
#[serde(rename_all = "camelCase", default)]
pub struct InspectOptions {
    /// The name of the kernel. By default, every kernel.
    pub kernel: Option<String>,
    /// Build options, as for `clBuildProgram`.
    pub options: Option<String>,
    /// The work-group's size. By default the kernel's required size, else its hint, else the device's usual size.
    pub local: Option<Vec<u64>>,
    /// The bytes of each `local` argument, by the argument's index.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<number, number>"))]
    pub local_args: Option<BTreeMap<String, u64>>,
    /// Instances of CUDA's template kernels to report on, such as `reduce<float, 256>`. By default, the one that `kernel`
    /// names.
    pub instantiate: Option<Vec<String>>,
    /// The bytes of CUDA's `extern __shared__`.
    pub shared: Option<u64>,
    /// What diagnostics call the source. Its folder is searched for headers.
    pub file_name: Option<String>,
    /// By default it follows from the file's name and text.
    pub language: Option<Language>,
    /// Register counts to use in place of the estimate.
    pub registers: Option<RegisterCounts>,
    /// One of the device's sub-group sizes, such as 64 for wave64.
    pub sub_group_size: Option<u64>,
    /// The output of `ptxas -v`, or clang's remarks or listing, whose figures replace the estimate.
    pub ptxas_log: Option<String>,
}

/// `CL_INVALID_VALUE`, with the reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidOption(pub String);

impl From<InvalidOption> for Error {
    fn from(InvalidOption(reason): InvalidOption) -> Self {
        Error::new(Code::INVALID_VALUE, reason)
    }
}

/// [`InspectOptions`], checked and with their defaults.
#[derive(Clone)]
pub(crate) struct Request<'a> {
    pub kernel: Option<&'a str>,
    pub build_options: String,
    pub local: Option<&'a [u64]>,
    pub local_arguments: BTreeMap<usize, u64>,
    file_name: Option<&'a str>,
    pub language: Option<Language>,
    pub registers: Option<RegisterCounts>,
    pub sub_group_size: Option<u64>,
    pub ptxas_log: Option<&'a str>,
}

impl InspectOptions {
    pub(crate) fn check(&self) -> Result<Request<'_>, InvalidOption> {
        let local_args = || self.local_args.iter().flatten();
        let sizes = self.local.iter().flatten().map(|size| ("local", size));
        if let Some((name, size)) =
            sizes.chain(local_args().map(|(_, size)| ("localArgs", size))).find(|(_, size)| **size > MAX_SIZE)
        {
            return Err(InvalidOption(format!("`{name}`: {size} is over the limit of {MAX_SIZE}")));
        }
        let indexed = local_args().map(|(key, &bytes)| match key.parse() {
            Ok(index) => Ok((index, bytes)),
            Err(_) => Err(InvalidOption(format!("`localArgs`: `{key}` is not the index of an argument"))),
        });
        Ok(Request {
            kernel: self.kernel.as_deref().filter(|name| !name.is_empty()),
            build_options: with_cuda_fields(
                self.options.as_deref().unwrap_or_default(),
                self.instantiate.as_deref(),
                self.kernel.as_deref().as_slice(),
                self.shared,
            ),
            local: self.local.as_deref(),
            local_arguments: collect_ordered(indexed.collect::<Result<Vec<_>, _>>()?),
            file_name: self.file_name.as_deref(),
            language: self.language,
            registers: self.registers,
            sub_group_size: self.sub_group_size,
            ptxas_log: self.ptxas_log.as_deref().filter(|log| !log.trim().is_empty()),
        })
    }
}

impl<'a> Request<'a> {
    /// The name of the file that holds `source`.
    pub fn file_name(&self, source: &str) -> &'a str {
        self.file_name.unwrap_or_else(|| Input::default_name(source, self.language))
    }

    /// The request without a sub-group size or a register count that `profile` cannot have.
    pub fn possible_on(&self, profile: &Profile) -> Self {
        let groups = &profile.sub_groups;
        let sub_group_size = self.sub_group_size.filter(|size| groups.sizes.contains(size));
        let file = profile.registers_at(sub_group_size.unwrap_or(groups.bounds()[0]));
        let registers = self.registers.filter(|counts| file.is_some_and(|file| counts.vector <= file.max));
        Self { sub_group_size, registers, ..self.clone() }
    }
}
