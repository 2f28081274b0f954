//! Inspection, with the compiler and the readers of vendors' files as function pointers. The small wasm module names
//! only [`Inspector::SMALL`], so the linker leaves the other readers out of it.

use std::sync::Arc;

use super::program::Program;
use super::{Comparison, InspectOptions, InvalidOption, REPORT_VERSION, Report, portability};
use crate::compiler::{Compilation, Includes, Input, Language, Target, compile, compile_opencl, detect_language};
use crate::device::Profile;
use crate::device::vendor::{self, Build, TextFormat, VendorError};
use crate::text;

type Builds = Result<Vec<Build>, VendorError>;

pub struct Inspector {
    pub(super) compile: fn(&Input, &Target) -> Compilation,
    pub(super) read_text: fn(&str, TextFormat) -> Builds,
    pub(super) read_binary: Option<fn(&[u8]) -> Builds>,
}

impl Inspector {
    /// Reads every kind of input.
    pub const FULL: Self = Self { compile, read_text: vendor::read_text, read_binary: Some(vendor::read_binary) };

    /// Reads OpenCL C and compilers' logs, but not WGSL, code objects or listings.
    pub const SMALL: Self = Self { compile: compile_opencl, read_text: vendor::read_log, read_binary: None };

    /// Whether this inspector has the readers for `file`. If not, its report would be wrong.
    pub fn can_read(&self, file: &[u8], options: &InspectOptions) -> bool {
        let has_every_reader = self.read_binary.is_some();
        has_every_reader || !needs_full_inspector(file, options)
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
            kernel.advice.extend(portability::advice(kernel, &profile));
        }
        Ok(report)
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
                reports.push(kernels.report(profile, &request.possible_on(profile))?);
            }
            rest = &rest[alike..];
        }
        Ok(Comparison { version: REPORT_VERSION, reports })
    }
}

fn needs_full_inspector(file: &[u8], options: &InspectOptions) -> bool {
    let name = options.file_name.as_deref().unwrap_or_default();
    let is_listing = |text: &str| TextFormat::of(text) == Some(TextFormat::Listing);
    let is_wgsl = |text: &str| options.language.unwrap_or_else(|| detect_language(name, text)) == Language::Wgsl;
    vendor::is_binary(file)
        || text::decode(file).is_ok_and(|text| is_wgsl(&text) || is_listing(&text))
        || options.ptxas_log.as_deref().is_some_and(is_listing)
}
