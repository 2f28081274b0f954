//! What the runtime says of the device and of a kernel. On a model the answers come from its profile. WebGPU and the
//! simulator answer as a CUDA device with one multiprocessor, since between them they can run what such a device can.

use std::rc::Rc;
use std::sync::Arc;

use super::Call;
use super::error::{Code, Status};
use crate::limits::MAX_MEMORY_BYTES;
use crate::stop::Stop;
use clscope::compiler::Language;
use clscope::compiler::diagnostic::{Diagnostic, Severity};
use clscope::device::kernel::{Declaration, LocalVariable};
use clscope::device::{Driver, Figure, KernelModel, Origin, Overrides, Profile};

pub const MAX_GRID: [u64; 3] = [i32::MAX as u64, 65_535, 65_535];
/// The length of a name in `cudaDeviceProp`, less its zero.
const MAX_NAME_BYTES: usize = 255;

pub struct Limits {
    pub threads: u64,
    pub block: [u64; 3],
    shared: u64,
    /// With `cudaFuncSetAttribute`.
    shared_on_request: u64,
}

impl Limits {
    pub fn of(profile: &Profile) -> Self {
        if profile.driver.is_ours() {
            return Self { threads: 1024, block: [1024, 1024, 64], shared: 48 << 10, shared_on_request: 64 << 10 };
        }
        let (limits, unit) = (&profile.limits, profile.unit.as_ref().filter(|_| profile.driver == Driver::Nvidia));
        let shared_on_request = unit.map_or(0, |unit| unit.local_memory.saturating_sub(unit.reserved_local_memory));
        Self {
            threads: limits.work_group_size,
            block: limits.work_item_sizes,
            shared: limits.local_memory,
            shared_on_request: shared_on_request.max(limits.local_memory),
        }
    }
}

/// The major and minor numbers. HIP gives an AMD device's own, so that gfx906 is 9.0 and gfx1030 is 10.3.
fn compute_capability(profile: &Profile) -> [u64; 2] {
    let amds =
        profile.architecture.as_ref().and_then(|name| name.strip_prefix("gfx")?.get(..name.len() - 4)?.parse().ok());
    let number: u64 = amds.unwrap_or_else(|| u64::from(profile.target().cuda_architecture()) / 10);
    [number / 10, number % 10]
}

/// Those that depend on the device. The numbers are `cudaDeviceAttr`'s, and ours from 1000 on.
pub fn attribute(profile: &Profile, number: u64, free_bytes: u64) -> Option<u64> {
    let (limits, unit, speed) = (Limits::of(profile), profile.unit.as_ref(), profile.speed.as_ref());
    let warp = u64::from(profile.target().warp_size());
    let registers = unit.zip(profile.registers.as_ref().and_then(|registers| registers.file));
    let total_bytes = if profile.driver.is_ours() { MAX_MEMORY_BYTES } else { profile.limits.global_memory };
    let reported = |query| profile.number(query).unwrap_or(0);
    Some(match number {
        1 => limits.threads,
        2..=4 => limits.block[number as usize - 2],
        5..=7 => MAX_GRID[number as usize - 5],
        8 => limits.shared,
        9 if profile.driver.is_ours() => 64 << 10,
        9 => profile.limits.constant_buffer.min(i32::MAX as u64),
        10 => warp,
        12 | 82 => registers.map_or(64 << 10, |(unit, file)| file * unit.simds * profile.sub_groups.size),
        13 => 1000 * speed.map_or_else(|| reported("CL_DEVICE_MAX_CLOCK_FREQUENCY"), |speed| speed.clock_mhz),
        16 => unit.map_or(1, |unit| unit.count),
        32 => reported("CL_DEVICE_ERROR_CORRECTION_SUPPORT"),
        // Memory moves its bus's width twice in each cycle. The answer is in kHz, and is whole MHz.
        36 => speed.and_then(|speed| Some((speed.memory_gbs * 4000).div_ceil(speed.bus_bits?) * 1000)).unwrap_or(0),
        37 => speed.and_then(|speed| speed.bus_bits).unwrap_or(0),
        38 => speed.map_or(0, |speed| speed.l2_bytes),
        39 => unit.map_or(limits.threads, |unit| unit.simds * unit.waves_per_simd * profile.sub_groups.size),
        40 => reported("CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV").max(1),
        75 | 76 => compute_capability(profile)[number as usize - 75],
        81 => unit.map_or(limits.shared_on_request, |unit| unit.local_memory),
        97 => limits.shared_on_request,
        106 => unit.map_or(1, |unit| unit.groups),
        111 => unit.map_or(0, |unit| unit.reserved_local_memory),
        1000 => total_bytes,
        1001 => total_bytes.saturating_sub(MAX_MEMORY_BYTES - free_bytes),
        _ => return None,
    })
}

impl Call<'_> {
    /// Stores the device's name, and that of its architecture.
    pub(super) fn names(&mut self, name: u64, architecture: u64) -> Status {
        let profile = &self.cuda.gpu.profile;
        for (to, text) in [(name, &profile.name[..]), (architecture, profile.architecture.as_deref().unwrap_or(""))] {
            self.memory.write(to, &[&text.as_bytes()[..text.floor_char_boundary(MAX_NAME_BYTES)], &[0]].concat())?;
        }
        if profile.driver.is_ours() {
            let message = format!(
                "`{}` is no CUDA device, so its properties are stand-ins: choose a model for a GPU's own",
                profile.id
            );
            self.memory.mistakes.remark(Diagnostic::new(Severity::Note, self.memory.mistakes.here, message));
        } else if profile.speed.as_ref().is_none_or(|speed| speed.bus_bits.is_none())
            && ["memoryBusWidth", "memoryClockRate"]
                .iter()
                .any(|name| self.cuda.gpu.compilation.source().contains(name))
        {
            self.memory
                .mistakes
                .warn(format!("the memory's clock and bus on `{}` are unknown, and are given as 0", profile.id));
        }
        Ok(())
    }

    pub(super) fn model(&mut self, address: u64) -> Status<Rc<KernelModel>> {
        let (index, known) = self.kernel(address).map(|kernel| (kernel.index, kernel.model.clone()))?;
        let gpu = &self.cuda.gpu;
        let overrides =
            Overrides { language: Some(Language::Cuda), build_options: gpu.options.clone(), ..Overrides::default() };
        let model =
            known.map_or_else(|| KernelModel::new(&gpu.profile, gpu.module(), index, &overrides).map(Rc::new), Ok);
        Ok(self.kernel(address)?.model.insert(model.map_err(Stop::limit)?).clone())
    }

    pub(super) fn launch_bound(&mut self, address: u64) -> Status<Option<u64>> {
        let index = self.kernel(address)?.index;
        Ok(self.cuda.gpu.module().kernels[index].cuda.as_ref().and_then(|cuda| cuda.max_threads).map(u64::from))
    }

    /// The bytes of `__shared__`, as declared.
    fn static_shared(&mut self, address: u64) -> Status<u64> {
        let index = self.kernel(address)?.index;
        let (module, kernel) = (self.cuda.gpu.module(), &self.cuda.gpu.module().kernels[index]);
        let is_last_dynamic = kernel.cuda.as_ref().is_some_and(|cuda| cuda.has_dynamic_shared);
        let variables = kernel.local_variables.iter().rev().skip(is_last_dynamic.into());
        Ok(variables.map(|&id| u64::from(module.global(id).size)).sum())
    }

    /// The most bytes of `extern __shared__` that a launch may ask for.
    pub(super) fn allowed_shared(&mut self, address: u64) -> Status<u64> {
        let usual = Limits::of(&self.cuda.gpu.profile).shared.saturating_sub(self.static_shared(address)?);
        Ok(self.kernel(address)?.allowed_shared.unwrap_or(usual))
    }

    pub(super) fn allow_shared(&mut self, address: u64, bytes: u64) -> Status {
        if bytes.saturating_add(self.static_shared(address)?) > Limits::of(&self.cuda.gpu.profile).shared_on_request {
            return Err(Code::InvalidValue.into());
        }
        self.kernel(address)?.allowed_shared = Some(bytes);
        Ok(())
    }

    fn explain_estimate(&mut self, model: &KernelModel, what: &str, figure: Option<Figure>) {
        if let Some(figure) = figure.filter(|figure| figure.origin == Origin::Estimated)
            && let [low, high] = figure.bounds()
            && low != high
        {
            let message =
                format!("{what} of `{}` are an estimate: nvcc's may be from {low} to {high}", model.declaration.name);
            self.memory.mistakes.remark(Diagnostic::new(Severity::Note, self.memory.mistakes.here, message));
        }
    }

    /// Stores the static and the most dynamic shared bytes, the local bytes, the most threads and the registers.
    pub(super) fn kernel_facts(&mut self, to: u64, address: u64, is_asked: bool) -> Status {
        let (model, limits) = (self.model(address)?, Limits::of(&self.cuda.gpu.profile));
        let registers = model.usage.as_ref().map(|usage| usage.vector_registers);
        let threads = match self.cuda.gpu.profile.driver.is_ours() {
            true => self.launch_bound(address)?.unwrap_or(limits.threads),
            false => model.max_work_group_size.value,
        };
        let [local, count] = [model.private_bytes(), registers].map(|figure| figure.map_or(0, |figure| figure.value));
        let facts = [model.static_local_bytes().value, self.allowed_shared(address)?, local, threads, count];
        self.memory.write(to, facts.map(u64::to_le_bytes).as_flattened())?;
        self.explain_estimate(&model, "the registers", registers.filter(|_| is_asked));
        Ok(())
    }

    /// `cudaOccupancyMaxActiveBlocksPerMultiprocessor`
    pub(super) fn active_blocks(&mut self, to: u64, address: u64, threads: u64, shared: u64, is_asked: bool) -> Status {
        if threads as i32 <= 0 {
            return Err(Code::InvalidValue.into());
        }
        let mut model = KernelModel::clone(&*self.model(address)?);
        let dynamic = LocalVariable { name: String::new(), size: shared, align: 1, span: model.declaration.span };
        model.declaration =
            Arc::new(Declaration { dynamic_shared: Some(dynamic), ..Declaration::clone(&model.declaration) });
        let fits = threads <= Limits::of(&self.cuda.gpu.profile).threads && shared <= self.allowed_shared(address)?;
        let blocks = fits.then(|| model.active_blocks(threads)).flatten();
        self.memory.store(to, 4, blocks.map_or(fits.into(), |blocks| blocks.value))?;
        self.explain_estimate(&model, "the resident blocks", blocks.filter(|_| is_asked));
        Ok(())
    }
}
