//! Inspection, with each reader as a function pointer. A wasm module names one of the [`Inspector`]s, so the linker leaves
//! the other readers out of it.

use std::sync::Arc;

use serde_json::Value;

use super::program::Program;
use super::{Comparison, InspectOptions, InvalidOption, REPORT_VERSION, Report, cuda, portability, shader};
use crate::compiler::{Compilation, Compiler, Includes, detect_language};
use crate::device::vendor::{self, Build, TextFormat, VendorError};
use crate::device::{DeviceError, DeviceFile, KernelModel, Profile, clinfo};
use crate::text;

type Builds = Result<Vec<Build>, VendorError>;

pub struct Inspector {
    pub compiler: Compiler,
    /// Adds to a report what only its language has.
    pub(super) complete: fn(&Compilation, &mut Report),
    pub(super) runtime_answers: fn(&KernelModel, u64) -> Option<Value>,
    pub(super) tools: Option<OtherTools>,
}

/// The formats of vendors' compilers and of clinfo, which few reports need.
pub(super) struct OtherTools {
    pub read_text: fn(&str, TextFormat) -> Builds,
    pub read_binary: fn(&[u8]) -> Builds,
    choose_from_clinfo: fn(&str, Option<&str>) -> Result<Profile, DeviceError>,
    import_clinfo: fn(&str) -> Result<Vec<Profile>, DeviceError>,
    print_clinfo: fn(&Profile, clinfo::Form) -> String,
}

impl Inspector {
    /// Reads every kind of input.
    pub const FULL: Self = Self::full(Compiler::ALL);

    /// As [`Self::FULL`], with other front ends.
    pub const fn full(compiler: Compiler) -> Self {
        Self {
            compiler,
            complete: |compilation, report| {
                shader::complete(compilation, report);
                cuda::complete(compilation, report);
            },
            runtime_answers: cuda::runtime_answers,
            tools: Some(OtherTools {
                read_text: vendor::read_text,
                read_binary: vendor::read_binary,
                choose_from_clinfo: clinfo::choose,
                import_clinfo: clinfo::import,
                print_clinfo: clinfo::print,
            }),
        }
    }

    /// Reads OpenCL C and profiles.
    pub const SMALL: Self =
        Self { compiler: Compiler::OPENCL, complete: |_, _| {}, runtime_answers: |_, _| None, tools: None };

    /// Reads WGSL and profiles.
    pub const WGSL: Self =
        Self { compiler: Compiler::WGSL, complete: shader::complete, runtime_answers: |_, _| None, tools: None };

    /// Reads CUDA and profiles.
    pub const CUDA: Self = Self {
        compiler: Compiler::CUDA,
        complete: cuda::complete,
        runtime_answers: cuda::runtime_answers,
        tools: None,
    };

    /// Whether this inspector has the readers for `file`. If not, its report would be wrong.
    pub fn can_read(&self, file: &[u8], options: &InspectOptions) -> bool {
        let has_tools = self.tools.is_some();
        if vendor::is_binary(file) || (!has_tools && options.ptxas_log.as_ref().is_some_and(|log| !log.is_empty())) {
            return has_tools;
        }
        let name = options.file_name.as_deref().unwrap_or_default();
        text::decode(file).ok().is_none_or(|text| match TextFormat::of(&text) {
            Some(_) => has_tools,
            None => (self.compiler.reads)(options.language.unwrap_or_else(|| detect_language(name, &text))),
        })
    }

    /// As [`Profile::from_file`]. `None` if this inspector lacks the reader.
    pub fn device_in(&self, file: &[u8], wanted: Option<&str>) -> Result<Option<Profile>, DeviceError> {
        match DeviceFile::decode(file)? {
            DeviceFile::Profile(json) => Profile::from_json_alone(&json, wanted).map(Some),
            DeviceFile::Clinfo(output) => {
                self.tools.as_ref().map(|tools| (tools.choose_from_clinfo)(&output, wanted)).transpose()
            }
        }
    }

    /// Every device of a file that [`Inspector::device_in`] reads.
    pub fn devices_in(&self, file: &[u8]) -> Result<Option<Vec<Profile>>, DeviceError> {
        match DeviceFile::decode(file)? {
            DeviceFile::Profile(json) => Ok(Some(vec![Profile::from_json(&json)?])),
            DeviceFile::Clinfo(output) => self.tools.as_ref().map(|tools| (tools.import_clinfo)(&output)).transpose(),
        }
    }

    /// As [`clinfo::print`]. `None` if this inspector lacks the writer.
    pub fn clinfo(&self, profile: &Profile, form: clinfo::Form) -> Option<String> {
        self.tools.as_ref().map(|tools| (tools.print_clinfo)(profile, form))
    }

    /// As [`super::inspect`].
    pub fn inspect(
        &self,
        file: &[u8],
        profile: &Arc<Profile>,
        options: &InspectOptions,
        includes: &dyn Includes,
    ) -> Result<Report, InvalidOption> {
        let request = options.check()?;
        let program = Program::load(file, &request, self);
        let profile = program.choose_device(profile);
        let compiled = program.compile(&profile, includes);
        let mut report = compiled.kernels().report(&profile, &request)?;
        for kernel in &mut report.kernels {
            kernel.advice.extend(portability::advice(kernel, &profile, report.language == Some("wgsl")));
        }
        Ok(compiled.complete(report))
    }

    /// As [`super::compare`].
    pub fn compare(
        &self,
        file: &[u8],
        profiles: &[Arc<Profile>],
        options: &InspectOptions,
        includes: &dyn Includes,
    ) -> Result<Comparison, InvalidOption> {
        let request = options.check()?;
        let program = Program::load(file, &request, self);
        let profiles = program.built_for(profiles).unwrap_or_else(|| profiles.to_vec());
        let (mut reports, mut rest) = (Vec::new(), &profiles[..]);
        while let [first, others @ ..] = rest {
            // Neighbours in a family compile alike, so they share the work of the front end and of the estimator.
            let compiled = program.compile(first, includes);
            let alike = 1 + others.iter().take_while(|other| compiled.also_serves(first, other)).count();
            let kernels = compiled.kernels();
            for profile in &rest[..alike] {
                reports.push(compiled.complete(kernels.report(profile, &request.possible_on(profile))?));
            }
            rest = &rest[alike..];
        }
        Ok(Comparison { version: REPORT_VERSION, reports })
    }
}
