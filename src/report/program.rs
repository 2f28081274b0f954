//! From the bytes of a file to its kernels, and from those to a report on one device.

use std::borrow::Cow;
use std::error::Error;
use std::sync::Arc;

use super::kernel::{Context, KernelReport};
use super::options::{InvalidOption, Request};
use super::{DeviceSummary, Inspector, REPORT_VERSION, Report};
use crate::compiler::analysis::call_order;
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic, Severity};
use crate::compiler::opencl::limits::MAX_KERNELS;
use crate::compiler::passes::{MAX_ANALYZED_SIZE, MAX_INLINED_DEPTH};
use crate::compiler::preprocess::limits::MAX_DIAGNOSTICS;
use crate::compiler::source::{SourceMap, Span};
use crate::compiler::{Compilation, Includes, Input, Language, Target};
use crate::device::kernel::{Built, Declaration, Subject, shape};
use crate::device::vendor::{self, Build, TextFormat};
use crate::device::{Overrides, Profile};
use crate::text;
use clscope_base::sort::sort_by_key;

/// How many kernels a message lists.
const MAX_LISTED: usize = 12;
/// Once the kernels of one report have taken this many instructions to analyse, the rest are not analysed.
const MAX_ANALYZED_IN_FILE: usize = 2_000_000;
/// What a kernel's report lacks if it is not analysed.
const UNANALYZED: &str = "the report has no register estimate and no advice on barriers, and leaves out the local memory \
                          that translation to WGSL adds for them";

pub(super) struct Program<'a> {
    inspector: &'a Inspector,
    request: &'a Request<'a>,
    content: Content<'a>,
    /// What a vendor's compiler said: the whole input, or the log that came with a source.
    builds: Vec<Build>,
}

enum Content<'a> {
    Source(Cow<'a, str>),
    /// With the name of its format.
    Vendor(&'static str),
    Unreadable(String),
}

/// A program, compiled for one target if it is a source.
pub(super) struct Compiled<'a> {
    program: &'a Program<'a>,
    compilation: Option<Compilation>,
}

/// The kernels of a source, which keep what has been worked out about them from one device to the next.
pub(super) struct Kernels<'a> {
    compiled: &'a Compiled<'a>,
    subjects: Vec<Subject<'a>>,
}

impl<'a> Program<'a> {
    pub fn load(file: &'a [u8], request: &'a Request<'a>, inspector: &'a Inspector) -> Self {
        let read = || -> Result<_, Box<dyn Error>> {
            if let Some(read_binary) = inspector.read_binary.filter(|_| vendor::is_binary(file)) {
                return Ok((Content::Vendor("amd-code-object"), read_binary(file)?));
            }
            let text = text::decode(file)?;
            if let Some(format) = TextFormat::of(&text) {
                return Ok((Content::Vendor(format.name()), (inspector.read_text)(&text, format)?));
            }
            let read_log = |log| (inspector.read_text)(log, TextFormat::of(log).unwrap_or(TextFormat::PtxasLog));
            Ok((Content::Source(text), request.ptxas_log.map(read_log).transpose()?.unwrap_or_default()))
        };
        let within_limit =
            |(content, builds): (_, Vec<Build>)| match builds.iter().any(|it| it.kernels.len() > MAX_KERNELS) {
                true => Err(format!("there are too many kernels: the limit is {MAX_KERNELS}").into()),
                false => Ok((content, builds)),
            };
        let unreadable = |error: Box<dyn Error>| (Content::Unreadable(error.to_string()), Vec::new());
        let (content, builds) = read().and_then(within_limit).unwrap_or_else(unreadable);
        Self { inspector, request, content, builds }
    }

    /// The devices that a vendor's output was built for or, if it does not say, those of `known` that it may have been.
    /// `None` for a source.
    pub fn own_devices(&self, known: &[Arc<Profile>]) -> Option<Vec<Arc<Profile>>> {
        let devices = self.builds.iter().flat_map(|build| match &build.architecture {
            Some(name) => Vec::from_iter(Profile::for_architecture(name)),
            None => known.iter().filter(|profile| profile.driver == build.driver).cloned().collect(),
        });
        matches!(self.content, Content::Vendor(_)).then(|| devices.collect())
    }

    /// `wanted`, unless there are builds and none is for it.
    pub fn device_near(&self, wanted: &Arc<Profile>) -> Arc<Profile> {
        let own = |build: &Build| match &build.architecture {
            Some(name) => Profile::for_architecture(name),
            None => Profile::of_unknown_architecture(build.driver),
        };
        self.builds.first().filter(|_| self.build_for(wanted).is_none()).and_then(own).unwrap_or_else(|| wanted.clone())
    }

    /// A build that names no architecture serves every GPU of its vendor.
    fn build_for(&self, profile: &Profile) -> Option<&Build> {
        let of_vendor = || self.builds.iter().filter(|build| build.driver == profile.driver);
        let named = of_vendor().find(|build| build.architecture == profile.architecture);
        named.or_else(|| of_vendor().find(|build| build.architecture.is_none()))
    }

    pub fn compile(&'a self, profile: &Profile, includes: &dyn Includes) -> Compiled<'a> {
        let Content::Source(source) = &self.content else { return Compiled { program: self, compilation: None } };
        let Request { language, build_options: options, .. } = *self.request;
        let input = Input { source, file_name: self.request.file_name(source), language, options, includes };
        Compiled { program: self, compilation: Some((self.inspector.compile)(&input, &profile.target())) }
    }
}

impl<'a> Compiled<'a> {
    /// Whether `other` would compile the source as `first` did: they differ only in macros that it never names.
    pub fn also_serves(&self, first: &Profile, other: &Profile) -> bool {
        let Some(compilation) = &self.compilation else { return true };
        let is_named = |name: &str| {
            let mut texts = compilation.sources.files().iter().map(|file| &*file.text);
            self.program.request.build_options.contains(name) || texts.any(|text| text.contains(name))
        };
        let seen = |profile: &Profile| -> Target {
            let mut target = profile.target();
            target.macros.retain(|(name, _)| is_named(name));
            target
        };
        seen(first) == seen(other)
    }

    pub fn kernels(&'a self) -> Kernels<'a> {
        let module = self.compilation.as_ref().and_then(|compilation| compilation.module.as_ref());
        let subjects =
            module.into_iter().flat_map(|module| (0..module.kernels.len()).map(|at| Subject::new(module, at)));
        Kernels { compiled: self, subjects: subjects.collect() }
    }

    fn language(&self) -> Option<&'static str> {
        match (&self.program.content, self.compilation.as_ref().map(|compilation| compilation.language)) {
            (Content::Vendor(format), _) => Some(format),
            (_, Some(Language::OpenCl)) => Some("opencl"),
            (_, Some(Language::Wgsl)) => Some("wgsl"),
            (_, None) => None,
        }
    }

    fn diagnostics(&self) -> Vec<LocatedDiagnostic> {
        if let Content::Unreadable(reason) = &self.program.content {
            return vec![self.error(reason.clone())];
        }
        let Some(compilation) = &self.compilation else { return Vec::new() };
        let mut diagnostics = compilation.located_diagnostics();
        let others = compilation.missing_kernel().into_iter().chain(recursion(compilation));
        diagnostics.extend(others.map(|other| other.locate(&compilation.sources)));
        diagnostics
    }

    fn error(&self, message: String) -> LocatedDiagnostic {
        let source = self.compilation.as_ref().map_or("", Compilation::source);
        LocatedDiagnostic::about_file(self.program.request.file_name(source), message)
    }
}

impl Kernels<'_> {
    pub fn report(&self, profile: &Arc<Profile>, request: &Request) -> Result<Report, InvalidOption> {
        let Compiled { program, compilation } = self.compiled;
        let build = program.build_for(profile);
        let built_kernels = build.map_or(&[][..], |build| &build.kernels);
        let from_vendor = built_kernels.iter().filter(|_| compilation.is_none());
        let from_vendor: Vec<_> = from_vendor.map(|(kernel, _)| Subject::declared(kernel.clone())).collect();
        let subjects = if compilation.is_some() { &self.subjects } else { &from_vendor };
        let names: Vec<_> = subjects.iter().map(|subject| subject.declaration.name.clone()).collect();

        let no_sources = SourceMap::default();
        let sources = compilation.as_ref().map_or(&no_sources, |compilation| &compilation.sources);
        let mut diagnostics = self.compiled.diagnostics();
        if let Some(error) = request.kernel.and_then(|name| compilation.as_ref()?.why_left_out(name)) {
            diagnostics.retain(|warning| warning.message != error.message);
            diagnostics.push(error.locate(sources));
        }
        if !diagnostics.iter().any(LocatedDiagnostic::is_error) {
            diagnostics.extend(absence(request.kernel, &names).map(|message| self.compiled.error(message)));
        }
        if request.registers.is_some() && profile.registers.is_none() {
            let message = format!("the register counts are ignored, since the registers of {} are unknown", profile.id);
            diagnostics.push(Diagnostic::warning(Span::NONE, message).locate(sources));
        }
        if build.is_some() && profile.architecture.is_none() {
            diagnostics.push(no_architecture().locate(sources));
        }
        let is_chosen = |name: &str| request.kernel.is_none_or(|wanted| wanted == name);
        let chosen = || subjects.iter().enumerate().filter(|(_, subject)| is_chosen(&subject.declaration.name));
        let context = Context::new(request, sources, chosen().map(|(_, subject)| &*subject.declaration));
        let (mut kernels, mut warnings, mut analyzed) = (Vec::new(), Vec::new(), 0);
        let mut unanalyzed = Vec::new();
        for (index, subject) in chosen() {
            let Declaration { name, span, .. } = &*subject.declaration;
            let built = match compilation {
                // One line of a log is about the only kernel that is asked for.
                Some(_) if matches!(built_kernels, [(only, _)] if only.is_unnamed) => {
                    built_kernels.first().filter(|_| chosen().nth(1).is_none())
                }
                Some(_) => built_kernels.iter().find(|(kernel, _)| kernel.name == *name),
                None => built_kernels.get(index),
            };
            if built.is_none() && build.is_some() {
                warnings.push(not_in_log(name, *span));
            }
            let needs_analysis = compilation.is_some() && subject.needs_analysis(profile);
            let is_skipped = needs_analysis && analyzed > MAX_ANALYZED_IN_FILE;
            let subject = if is_skipped { &subject.without_code() } else { subject };
            let overrides = self.overrides(request, built.map(|(_, built)| built.on(profile)));
            let kernel = KernelReport::new(subject, profile, overrides, &context).map_err(InvalidOption)?;
            warnings.extend(built.and_then(|(_, built)| other_occupancy(built, &kernel, profile)));
            if is_skipped {
                unanalyzed.push(*span);
            } else if kernel.registers.is_none() && profile.registers.is_some() {
                warnings.push(not_estimated(name, *span));
            } else if needs_analysis && subject.code.is_none() {
                warnings.push(too_large(name, *span));
            }
            analyzed += if needs_analysis { subject.analyzed_size() } else { 0 };
            kernels.push(kernel);
        }
        warnings.truncate(MAX_DIAGNOSTICS);
        warnings.extend(unanalyzed.first().map(|&first| past_file_limit(first, unanalyzed.len())));
        diagnostics.extend(warnings.iter().map(|warning| warning.locate(sources)));
        let (device, language) = (DeviceSummary::of(profile), self.compiled.language());
        Ok(Report { version: REPORT_VERSION, device, language, diagnostics, kernel_names: names, kernels })
    }

    fn overrides(&self, request: &Request, built: Option<Built>) -> Overrides {
        Overrides {
            build_options: request.build_options.to_owned(),
            language: self.compiled.compilation.as_ref().map(|compilation| compilation.language),
            registers: request.registers,
            sub_group_size: request.sub_group_size,
            built,
            ..Overrides::default()
        }
    }
}

/// Only a warning, since clang accepts recursion and some drivers run it. A launch here refuses it.
fn recursion(compilation: &Compilation) -> Option<Diagnostic> {
    let module = compilation.module.as_ref().filter(|_| !compilation.options.inhibit_warnings)?;
    let error = call_order(module, module.kernels.iter().map(|kernel| kernel.function)).recursion?;
    Some(Diagnostic { severity: Severity::Warning, ..error })
}

/// Why there is no kernel to report on, if there is none.
fn absence(wanted: Option<&str>, names: &[String]) -> Option<String> {
    if names.is_empty() {
        return Some("this code object has no kernel".to_owned());
    }
    let wanted = wanted.filter(|wanted| !names.iter().any(|name| name == wanted))?;
    let mut listed: Vec<_> = names.iter().map(String::as_str).collect();
    if listed.len() > MAX_LISTED {
        sort_by_key(&mut listed, |name| strsim::levenshtein(name, wanted));
        listed.truncate(MAX_LISTED);
    }
    let which = if listed.len() < names.len() { "nearest names" } else { "kernels" };
    Some(format!("there is no kernel named '{wanted}'; the {which} are: {}", listed.join(", ")))
}

fn not_in_log(name: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(span, format!("the log has no entry for '{name}', so its registers are estimated"))
}

fn no_architecture() -> Diagnostic {
    Diagnostic::warning(Span::NONE, "the compiler's output names no architecture, so there is no occupancy")
        .with_hint("choose the GPU that it was compiled for as the device")
}

/// LLVM's own figure shows when remarks, which name no GPU, are read as those of the wrong one. Local memory makes it
/// depend on the size of a group, which remarks do not give either.
fn other_occupancy(built: &Built, kernel: &KernelReport, profile: &Profile) -> Option<Diagnostic> {
    let (printed, occupancy) = (built.llvm_waves_per_simd?, kernel.occupancy.as_ref()?);
    let expected = occupancy.llvm_waves_per_simd?;
    let is_odd = printed > occupancy.max_waves_per_simd || printed != expected && kernel.local_memory.r#static == 0;
    let message = format!(
        "the compiler printed an occupancy of {printed} waves for '{}', and would print {expected} on {} with a local \
         size of {}",
        kernel.name,
        profile.id,
        shape(&kernel.launch.local)
    );
    let hint = "choose the device, sub-group size and local size that it was compiled for";
    is_odd.then(|| Diagnostic::warning(Span::NONE, message).with_hint(hint))
}

fn not_estimated(name: &str, span: Span) -> Diagnostic {
    let limits = format!("{MAX_ANALYZED_SIZE} instructions or {MAX_INLINED_DEPTH} nested blocks");
    Diagnostic::warning(
        span,
        format!(
            "the registers of '{name}' are not estimated: it recurses, or once inlined is past the limit of {limits}"
        ),
    )
}

fn too_large(name: &str, span: Span) -> Diagnostic {
    let message = format!("'{name}' is not analysed: it is past the limit of {MAX_ANALYZED_SIZE} instructions");
    Diagnostic::warning(span, message).with_hint(UNANALYZED)
}

fn past_file_limit(first: Span, count: usize) -> Diagnostic {
    let message = format!(
        "{count} of the kernels, from this one on, are not analysed: the limit is {MAX_ANALYZED_IN_FILE} instructions \
         in a report"
    );
    Diagnostic::warning(first, message).with_hint(format!("{UNANALYZED}; choose one kernel to get them"))
}
