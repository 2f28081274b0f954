//! Inspection, with each reader as a function pointer. A wasm module names one of the [`Inspector`]s, so the linker leaves
//! the other readers out of it.

use std::sync::Arc;

use super::program::Program;
use super::{Comparison, InspectOptions, InvalidOption, REPORT_VERSION, Report, portability, shader};
use crate::compiler::{Compilation, Includes, Input, Language, Target};
use crate::compiler::{compile, compile_opencl, compile_wgsl, detect_language};
use crate::device::vendor::{self, Build, TextFormat, VendorError};
use crate::device::{DeviceError, DeviceFile, Profile, clinfo};
use crate::text;

type Builds = Result<Vec<Build>, VendorError>;

pub struct Inspector {
    /// The one language that `compile` reads, or `None` for all.
    language: Option<Language>,
    pub(super) compile: fn(&Input, &Target) -> Compilation,
    /// Adds to a report what only its language has.
    pub(super) complete: fn(&Compilation, &mut Report),
    /// What vendors' compilers print. It reads listings only if there is a `read_binary`.
    pub(super) read_text: Option<fn(&str, TextFormat) -> Builds>,
    pub(super) read_binary: Option<fn(&[u8]) -> Builds>,
    read_clinfo: Option<ClinfoReader>,
}

struct ClinfoReader {
    choose: fn(&str, Option<&str>) -> Result<Profile, DeviceError>,
    import: fn(&str) -> Result<Vec<Profile>, DeviceError>,
}

impl Inspector {
    /// Reads every kind of input.
    pub const FULL: Self = Self {
        language: None,
        compile,
        complete: shader::complete,
        read_text: Some(vendor::read_text),
        read_binary: Some(vendor::read_binary),
        read_clinfo: Some(ClinfoReader { choose: clinfo::choose, import: clinfo::import }),
    };

    /// Reads OpenCL C, compilers' logs and profiles.
    pub const SMALL: Self = Self {
        language: Some(Language::OpenCl),
        compile: compile_opencl,
        complete: |_, _| {},
        read_text: Some(vendor::read_log),
        read_binary: None,
        read_clinfo: None,
    };

    /// Reads WGSL and profiles.
    pub const WGSL: Self = Self {
        language: Some(Language::Wgsl),
        compile: compile_wgsl,
        complete: shader::complete,
        read_text: None,
        read_binary: None,
        read_clinfo: None,
    };

    /// Whether this inspector has the readers for `file`. If not, its report would be wrong.
    pub fn can_read(&self, file: &[u8], options: &InspectOptions) -> bool {
        let Some(own) = self.language else { return true };
        let reads = |format| self.read_text.is_some() && format != Some(TextFormat::Listing);
        let name = options.file_name.as_deref().unwrap_or_default();
        let reads_text = |text: &str| match TextFormat::of(text) {
            None => options.language.unwrap_or_else(|| detect_language(name, text)) == own,
            format => reads(format),
        };
        !vendor::is_binary(file)
            && text::decode(file).ok().is_none_or(|text| reads_text(&text))
            && options.ptxas_log.as_deref().is_none_or(|log| log.is_empty() || reads(TextFormat::of(log)))
    }

    /// As [`Profile::from_file`]. `None` if this inspector lacks the reader.
    pub fn device_in(&self, file: &[u8], wanted: Option<&str>) -> Result<Option<Profile>, DeviceError> {
        match DeviceFile::decode(file)? {
            DeviceFile::Profile(json) => Profile::from_json_alone(&json, wanted).map(Some),
            DeviceFile::Clinfo(output) => self.read_clinfo.as_ref().map(|it| (it.choose)(&output, wanted)).transpose(),
        }
    }

    /// Every device of a file that [`Inspector::device_in`] reads.
    pub fn devices_in(&self, file: &[u8]) -> Result<Option<Vec<Profile>>, DeviceError> {
        match DeviceFile::decode(file)? {
            DeviceFile::Profile(json) => Ok(Some(vec![Profile::from_json(&json)?])),
            DeviceFile::Clinfo(output) => self.read_clinfo.as_ref().map(|it| (it.import)(&output)).transpose(),
        }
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
