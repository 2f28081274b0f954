//! Building, compiling and linking. Each has finished when its call returns.

use std::sync::Arc;

use super::Runtime;
use crate::enumerants::*;
use crate::error::{Code, Error, Result};
use crate::handle::{Context, Device, Program};
use crate::object::binary::{Binary, BinaryKind};
use crate::object::built_kernel::BuiltKernel;
use crate::object::program::{Build, Origin};
use crate::object::source::{Source, Unit};
use crate::{error, require};
use clscope_compiler::diagnostic::{Diagnostic, LocatedDiagnostic};
use clscope_compiler::options::BuildOptions;
use clscope_compiler::{Compilation, Compiler, Language};
use clscope_device::Profile;

/// The linker's options other than `-create-library` (OpenCL 3.0 API, section 5.8.7). Each only allows an optimisation,
/// so we ignore them.
const LINK_OPTIONS: [&str; 7] = [
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-no-subgroup-ifp",
];

impl Build {
    /// The outcome of compiling `units` for `profile`.
    fn new(
        compilation: impl Into<Arc<Compilation>>,
        kind: BinaryKind,
        units: Vec<Unit>,
        profile: &Arc<Profile>,
        options: &str,
    ) -> Self {
        let compilation = compilation.into();
        let unit_options = units.iter().map(|unit| unit.options.as_str()).collect::<Vec<_>>().join(" ");
        let kernels = BuiltKernel::all(&compilation, profile, &unit_options).filter(|_| kind == BinaryKind::Executable);
        let refusals = kernels.iter().flatten().filter_map(|kernel| refusal(kernel));
        let mut diagnostics = compilation.located_diagnostics();
        diagnostics.extend(refusals.map(|refusal| refusal.locate(&compilation.sources)));
        let succeeded = !diagnostics.iter().any(LocatedDiagnostic::is_error);
        Self {
            status: if succeeded { BUILD_SUCCESS } else { BUILD_ERROR },
            options: options.to_owned(),
            diagnostics,
            binary: succeeded.then_some(Binary { kind, units }),
            kernels: kernels.filter(|_| succeeded),
            missing_kernel: compilation.missing_kernel().map(|reason| reason.locate(&compilation.sources)),
        }
    }

    fn linked(compiler: Compiler, units: Vec<Unit>, profile: &Arc<Profile>, options: &str) -> Self {
        let compilation = compiler.link(&units.iter().map(Unit::input).collect::<Vec<_>>(), &profile.target());
        Self::new(compilation, BinaryKind::Executable, units, profile, options)
    }

    fn outcome(&self, code: Code, device: &str) -> Result<()> {
        let has_errors = self.diagnostics.iter().any(LocatedDiagnostic::is_error);
        if has_errors { Err(Error::of_build(code, device, self.diagnostics.clone())) } else { Ok(()) }
    }
}

impl Runtime {
    /// `clBuildProgram`. No devices means all of the program's.
    pub fn build_program(&mut self, program: Program, devices: &[Device], options: &str) -> Result<()> {
        let devices = self.prepare_build(program, devices, options, Code::INVALID_BUILD_OPTIONS)?;
        require!(
            !matches!(self.objects[program].origin, Origin::Link),
            INVALID_OPERATION,
            "a program that the linker made cannot be built"
        );
        for &device in &devices {
            let (object, profile) = (&self.objects[program], &self.objects[device].profile);
            let build = match (&object.origin, &object.build_for(device).binary) {
                (Origin::Source(source), _) => {
                    let (compilation, unit) =
                        source.compile(options, |input| (self.compiler.compile)(input, &profile.target()));
                    Build::new(compilation, BinaryKind::Executable, vec![unit], profile, options)
                }
                (_, Some(binary)) => {
                    let build = Build::linked(self.compiler, binary.units.clone(), profile, options);
                    Build { binary: build.binary.or_else(|| Some(binary.clone())), ..build }
                }
                (_, None) => unreachable!("a program made from binaries keeps one for each device"),
            };
            self.store_build(program, device, build);
        }
        self.outcome_of(program, &devices, Code::BUILD_PROGRAM_FAILURE)
    }

    /// A program that is built already, alike for all of the context's devices. It has no binary to give.
    pub fn create_program_with_compilation(&mut self, context: Context, built: Arc<Compilation>) -> Result<Program> {
        let devices = self.objects.get(context)?.devices.clone();
        let mut builds = Vec::new();
        for device in devices.iter().map(|&device| &self.objects[device]) {
            let build = Build::new(built.clone(), BinaryKind::Executable, Vec::new(), &device.profile, "");
            build.outcome(Code::BUILD_PROGRAM_FAILURE, device.id())?;
            builds.push(Build { binary: None, ..build });
        }
        self.add_program(context, Origin::Link, devices, builds)
    }

    /// `clCompileProgram`. Each header is a program with source, under the name by which it is included.
    pub fn compile_program(
        &mut self,
        program: Program,
        devices: &[Device],
        options: &str,
        headers: &[(String, Program)],
    ) -> Result<()> {
        let devices = self.prepare_build(program, devices, options, Code::INVALID_COMPILER_OPTIONS)?;
        let mut source = self.source_of(program)?.clone();
        // Of several headers with one name, the first counts.
        for (name, header) in headers.iter().rev() {
            source.headers.insert(name.clone(), self.source_of(*header)?.text.clone());
        }
        for &device in &devices {
            let profile = &self.objects[device].profile;
            let (compilation, unit) =
                source.compile(options, |input| self.compiler.compile_object(input, &profile.target()));
            let build = Build::new(compilation, BinaryKind::Object, vec![unit], profile, options);
            self.store_build(program, device, build);
        }
        self.outcome_of(program, &devices, Code::COMPILE_PROGRAM_FAILURE)
    }

    /// `clLinkProgram`. Once linking has begun there is a program, which holds the log; the inner result is the link's.
    pub fn link_program(
        &mut self,
        context: Context,
        devices: &[Device],
        options: &str,
        inputs: &[Program],
    ) -> Result<(Program, Result<()>)> {
        let devices = self.objects.choose_devices(devices, &self.objects.get(context)?.devices, "context")?;
        require!(!inputs.is_empty(), INVALID_VALUE, "name at least one program to link");
        for input in inputs {
            require!(
                self.objects.get(*input)?.context == context,
                INVALID_CONTEXT,
                "a program to link has another context"
            );
        }
        let is_library = creates_library(options)?;
        let mut builds = Vec::new();
        for &device in &devices {
            builds.push(match self.units_to_link(inputs, device)? {
                None => Build::unbuilt(None),
                Some(units) if is_library => Build {
                    status: BUILD_SUCCESS,
                    options: options.to_owned(),
                    ..Build::unbuilt(Some(Binary { kind: BinaryKind::Library, units }))
                },
                Some(units) => {
                    units.iter().try_for_each(|unit| require_reader(self.compiler, unit.input().language()))?;
                    Build::linked(self.compiler, units, &self.objects[device].profile, options)
                }
            });
        }
        require!(
            builds.iter().any(|build| build.status != BUILD_NONE),
            INVALID_OPERATION,
            "the programs to link are not compiled objects or libraries; compile them instead of building them"
        );
        let program = self.add_program(context, Origin::Link, devices.clone(), builds)?;
        Ok((program, self.outcome_of(program, &devices, Code::LINK_PROGRAM_FAILURE)))
    }

    /// The checks that building and compiling share. Gives the devices to work for.
    fn prepare_build(
        &mut self,
        program: Program,
        devices: &[Device],
        options: &str,
        bad_options: Code,
    ) -> Result<Vec<Device>> {
        let object = self.objects.get(program)?;
        let devices = self.objects.choose_devices(devices, &object.devices, "program")?;
        require!(object.kernel_count == 0, INVALID_OPERATION, "release the program's kernels before building it again");
        let language = match &object.origin {
            Origin::Source(source) => source.input("", source).language(),
            _ => {
                let unit = object.builds.iter().find_map(|build| build.binary.as_ref()?.units.first());
                unit.map_or(Language::OpenCl, |unit| unit.input().language())
            }
        };
        require_reader(self.compiler, language)?;
        let Err(reason) = BuildOptions::parse_for(language, options) else { return Ok(devices) };
        let file = if let Origin::Source(source) = &object.origin { &source.file_name } else { "binary" };
        let diagnostics = vec![LocatedDiagnostic::about_file(file, reason.to_string())];
        for device in devices {
            let object = &self.objects[program];
            let binary =
                object.build_for(device).binary.clone().filter(|_| !matches!(object.origin, Origin::Source(_)));
            let failed = Build {
                status: BUILD_ERROR,
                options: options.to_owned(),
                diagnostics: diagnostics.clone(),
                ..Build::unbuilt(binary)
            };
            self.store_build(program, device, failed);
        }
        Err(Error::new(bad_options, reason.to_string()).with_diagnostics(diagnostics))
    }

    fn source_of(&self, program: Program) -> Result<&Source> {
        match &self.objects.get(program)?.origin {
            Origin::Source(source) => Ok(source),
            _ => Err(error!(INVALID_OPERATION, "only a program made from source can be compiled or included")),
        }
    }

    /// `None` if no input has been compiled for `device`, which is then left out.
    fn units_to_link(&self, inputs: &[Program], device: Device) -> Result<Option<Vec<Unit>>> {
        let programs =
            inputs.iter().map(|input| &self.objects[*input]).filter(|program| program.devices.contains(&device));
        let binaries = programs.filter_map(|program| program.build_for(device).binary.as_ref());
        let linkable: Vec<_> = binaries.filter(|binary| binary.kind != BinaryKind::Executable).collect();
        require!(
            [0, inputs.len()].contains(&linkable.len()),
            INVALID_OPERATION,
            "only some of the programs to link are compiled objects or libraries for {}",
            self.objects[device].id()
        );
        Ok((!linkable.is_empty()).then(|| linkable.iter().flat_map(|binary| binary.units.clone()).collect()))
    }

    fn store_build(&mut self, program: Program, device: Device, build: Build) {
        let program = &mut self.objects[program];
        let position = program.position(device);
        program.builds[position] = build;
    }

    fn outcome_of(&self, program: Program, devices: &[Device], code: Code) -> Result<()> {
        devices
            .iter()
            .try_for_each(|device| self.objects[program].build_for(*device).outcome(code, self.objects[*device].id()))
    }
}

/// The error tells the package to load the front end, and to call again.
pub fn require_reader(compiler: Compiler, language: Language) -> Result<()> {
    require!((compiler.reads)(language), COMPILER_NOT_AVAILABLE, "the front end for this language is not loaded");
    Ok(())
}

/// Why a driver would not build a kernel that is valid OpenCL C.
fn refusal(kernel: &BuiltKernel) -> Option<Diagnostic> {
    let declaration = kernel.declaration();
    declaration.required_sub_group_size?;
    let error = kernel.model().ok()?.check_required_sub_group_size().err()?;
    Some(Diagnostic::error(declaration.span, error.message))
}

/// Checks the linker's options, and tells whether they ask for a library.
fn creates_library(options: &str) -> Result<bool> {
    let is_library = options.split_whitespace().any(|option| option == "-create-library");
    for option in options.split_whitespace() {
        let is_known = LINK_OPTIONS.contains(&option)
            || (is_library && ["-create-library", "-enable-link-options"].contains(&option));
        require!(is_known, INVALID_LINKER_OPTIONS, "'{option}' is not an option of the linker here");
    }
    Ok(is_library)
}
