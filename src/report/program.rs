//! From the bytes of a file to a report on one device, in three stages that a comparison of many devices can share:
//! a [`Program`] is read once, it is [`Compiled`] once for each family of devices, and its [`Kernels`] give the reports.

use std::borrow::Cow;
use std::error::Error;
use std::sync::Arc;

use super::inspector::OtherTools;
use super::kernel::{Context, KernelReport};
use super::options::{InvalidOption, Request};
use super::warnings::{self, MAX_ANALYZED_IN_FILE};
use super::{DeviceSummary, Inspector, REPORT_VERSION, Report};
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic};
use crate::compiler::opencl::limits::MAX_KERNELS;
use crate::compiler::preprocess::limits::MAX_DIAGNOSTICS;
use crate::compiler::source::SourceMap;
use crate::compiler::{Compilation, Includes, Input, Language, Target};
use crate::device::kernel::{Built, Declaration, Subject};
use crate::device::vendor::{self, Build, TextFormat};
use crate::device::{Overrides, Profile};
use crate::text;

pub(super) struct Program<'a> {
    inspector: &'a Inspector,
    request: &'a Request<'a>,
    content: Content<'a>,
    /// What a vendor's compiler said: the whole input, or the log that came with a source.
    builds: Vec<Build>,
}

enum Content<'a> {
    Source(Cow<'a, str>),
    /// A vendor's output, with the name of its format.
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

type Reading<'a> = Result<(Content<'a>, Vec<Build>), Box<dyn Error>>;

fn read_file<'a>(file: &'a [u8], request: &Request, inspector: &Inspector) -> Reading<'a> {
    let Some(OtherTools { read_text, read_binary, .. }) = inspector.tools else {
        return Ok((Content::Source(text::decode(file)?), Vec::new()));
    };
    if vendor::is_binary(file) {
        return Ok((Content::Vendor("amd-code-object"), read_binary(file)?));
    }
    let text = text::decode(file)?;
    if let Some(format) = TextFormat::of(&text) {
        return Ok((Content::Vendor(format.name()), read_text(&text, format)?));
    }
    let builds = match request.ptxas_log {
        Some(log) => read_text(log, TextFormat::of(log).unwrap_or(TextFormat::PtxasLog))?,
        None => Vec::new(),
    };
    Ok((Content::Source(text), builds))
}

fn check_kernel_count((content, builds): (Content<'_>, Vec<Build>)) -> Reading<'_> {
    if builds.iter().any(|build| build.kernels.len() > MAX_KERNELS) {
        return Err(format!("there are too many kernels: the limit is {MAX_KERNELS}").into());
    }
    Ok((content, builds))
}

impl<'a> Program<'a> {
    pub fn load(file: &'a [u8], request: &'a Request<'a>, inspector: &'a Inspector) -> Self {
        let (content, builds) = read_file(file, request, inspector)
            .and_then(check_kernel_count)
            .unwrap_or_else(|error| (Content::Unreadable(error.to_string()), Vec::new()));
        Self { inspector, request, content, builds }
    }

    /// The devices that a vendor's output was built for. If it names none, they are that vendor's among `known`.
    /// `None` for a source, which suits any device.
    pub fn built_for(&self, known: &[Arc<Profile>]) -> Option<Vec<Arc<Profile>>> {
        let devices = self.builds.iter().flat_map(|build| match &build.architecture {
            Some(name) => Vec::from_iter(Profile::for_architecture(name)),
            None => known.iter().filter(|profile| profile.driver == build.driver).cloned().collect(),
        });
        matches!(self.content, Content::Vendor(_)).then(|| devices.collect())
    }

    /// The device to report on: `wanted`, unless the vendor's output has code only for other devices.
    pub fn choose_device(&self, wanted: &Arc<Profile>) -> Arc<Profile> {
        let (Some(build), None) = (self.builds.first(), self.build_for(wanted)) else { return wanted.clone() };
        let target = match &build.architecture {
            Some(name) => Profile::for_architecture(name),
            None => Profile::of_unknown_architecture(build.driver),
        };
        target.unwrap_or_else(|| wanted.clone())
    }

    /// A build that names no architecture serves every GPU of its vendor.
    fn build_for(&self, profile: &Profile) -> Option<&Build> {
        let of_vendor = || self.builds.iter().filter(|build| build.driver == profile.driver);
        let named = of_vendor().find(|build| build.architecture == profile.architecture);
        named.or_else(|| of_vendor().find(|build| build.architecture.is_none()))
    }

    pub fn compile(&'a self, profile: &Profile, includes: &dyn Includes) -> Compiled<'a> {
        let Content::Source(source) = &self.content else { return Compiled { program: self, compilation: None } };
        let Request { language, build_options: ref options, .. } = *self.request;
        let input = Input { source, file_name: self.request.file_name(source), language, options, includes };
        Compiled { program: self, compilation: Some((self.inspector.compiler.compile)(&input, &profile.target())) }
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
            if compilation.language != Language::Cuda {
                (target.architecture, target.sub_group_size) = (None, 0);
            }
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

    pub fn complete(&self, mut report: Report) -> Report {
        if let Some(compilation) = &self.compilation {
            (self.program.inspector.complete)(compilation, &mut report);
        }
        report
    }

    fn language(&self) -> Option<&'static str> {
        match (&self.program.content, self.compilation.as_ref().map(|compilation| compilation.language)) {
            (Content::Vendor(format), _) => Some(format),
            (_, Some(Language::OpenCl)) => Some("opencl"),
            (_, Some(Language::Wgsl)) => Some("wgsl"),
            (_, Some(Language::Cuda)) => Some("cuda"),
            (_, None) => None,
        }
    }

    fn diagnostics(&self) -> Vec<LocatedDiagnostic> {
        if let Content::Unreadable(reason) = &self.program.content {
            return vec![self.error(reason.clone())];
        }
        let Some(compilation) = &self.compilation else { return Vec::new() };
        let mut diagnostics = compilation.located_diagnostics();
        // A program needs no kernel, unless one is there and lacks something.
        let is_wanted = |reason: &Diagnostic| !compilation.has_main || !reason.span.is_none();
        let others = compilation.missing_kernel().filter(is_wanted).into_iter().chain(warnings::recursion(compilation));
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
        let is_found = |wanted: &&str| subjects.iter().any(|subject| subject.declaration.answers_to(wanted));
        let unfound = request.kernel.filter(|wanted| !is_found(wanted));
        let mut diagnostics = self.program_diagnostics(profile, request, unfound, &names, sources);
        let (kernels, warnings) = self.kernel_reports(subjects, profile, request, sources)?;
        diagnostics.extend(warnings.iter().map(|warning| warning.locate(sources)));
        let (device, language) = (DeviceSummary::of(profile), self.compiled.language());
        Ok(Report {
            version: REPORT_VERSION,
            device,
            language,
            diagnostics,
            kernel_names: names,
            kernels,
            has_main: false,
            shaders: None,
        })
    }

    /// The compiler's diagnostics, and what is wrong with the request as a whole. `names` are those of all kernels.
    fn program_diagnostics(
        &self,
        profile: &Profile,
        request: &Request,
        unfound_kernel: Option<&str>,
        names: &[String],
        sources: &SourceMap,
    ) -> Vec<LocatedDiagnostic> {
        let Compiled { program, compilation } = self.compiled;
        let mut diagnostics = self.compiled.diagnostics();
        // A kernel that was left out is only a warning, unless it is the one that is asked for.
        if let Some(error) = request.kernel.and_then(|name| compilation.as_ref()?.why_left_out(name)) {
            diagnostics.retain(|warning| warning.message != error.message);
            diagnostics.push(error.locate(sources));
        }
        let is_host_only = names.is_empty() && compilation.as_ref().is_some_and(|compilation| compilation.has_main);
        if !is_host_only && !diagnostics.iter().any(LocatedDiagnostic::is_error) {
            diagnostics.extend(warnings::no_such_kernel(unfound_kernel, names).map(|why| self.compiled.error(why)));
        }
        if request.registers.is_some() && profile.registers.is_none() {
            diagnostics.push(warnings::registers_ignored(profile).locate(sources));
        }
        if program.build_for(profile).is_some() && profile.architecture.is_none() {
            diagnostics.push(warnings::no_architecture().locate(sources));
        }
        diagnostics
    }

    /// A report on each kernel that `request` asks for, and warnings about what those reports lack.
    fn kernel_reports(
        &self,
        subjects: &[Subject],
        profile: &Arc<Profile>,
        request: &Request,
        sources: &SourceMap,
    ) -> Result<(Vec<KernelReport>, Vec<Diagnostic>), InvalidOption> {
        let (build, is_source) = (self.compiled.program.build_for(profile), self.compiled.compilation.is_some());
        let is_chosen = |kernel: &Declaration| request.kernel.is_none_or(|wanted| kernel.answers_to(wanted));
        let chosen = || subjects.iter().enumerate().filter(|(_, subject)| is_chosen(&subject.declaration));
        let context = Context::new(request, sources, chosen().map(|(_, subject)| &*subject.declaration));
        let is_only_choice = chosen().nth(1).is_none();

        let (mut kernels, mut notices, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        let mut analyzed_size = 0;
        for (index, subject) in chosen() {
            let Declaration { name, span, .. } = &*subject.declaration;
            let built = match build {
                Some(build) if is_source => log_entry(build, &subject.declaration, is_only_choice),
                Some(build) => build.kernels.get(index).map(|(_, built)| built),
                None => None,
            };
            if built.is_none() && build.is_some() {
                notices.push(warnings::not_in_log(name, *span));
            }
            let needs_analysis = is_source && subject.needs_analysis(profile);
            let is_skipped = needs_analysis && analyzed_size > MAX_ANALYZED_IN_FILE;
            let subject = if is_skipped { &subject.without_code() } else { subject };
            let overrides = self.overrides(request, built.map(|built| built.on(profile)));
            let kernel = KernelReport::new(subject, profile, overrides, &context, self.compiled.program.inspector)
                .map_err(InvalidOption)?;
            notices.extend(built.and_then(|built| warnings::other_occupancy(built, &kernel, profile)));
            if is_skipped {
                skipped.push(*span);
            } else if kernel.registers.is_none() && profile.registers.is_some() {
                notices.push(warnings::not_estimated(name, *span));
            } else if needs_analysis && subject.code.is_none() {
                notices.push(warnings::too_large(name, *span));
            }
            if needs_analysis {
                analyzed_size += subject.analyzed_size();
            }
            kernels.push(kernel);
        }
        notices.truncate(MAX_DIAGNOSTICS);
        notices.extend(skipped.first().map(|&first| warnings::past_file_limit(first, skipped.len())));
        Ok((kernels, notices))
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

/// What the log that came with a source says of one of its kernels.
fn log_entry<'a>(log: &'a Build, own: &Declaration, is_only_choice: bool) -> Option<&'a Built> {
    match &log.kernels[..] {
        // A single line of a log names no kernel, so it applies only if there is no doubt which is meant.
        [(kernel, built)] if kernel.is_unnamed => is_only_choice.then_some(built),
        kernels => kernels.iter().find(|(kernel, _)| own.answers_to(&kernel.name)).map(|(_, built)| built),
    }
}
