//! Default arguments, chosen from a kernel's signature and its range so that most kernels do something visible.
//!
//! Buffers have one element for each work-item. Inputs count up from 0, and outputs start as zeros. An integer is taken
//! for a size, and is the range's width. For `k(global const float *x, global float *y, int n)` over 1,024 work-items,
//! `x` holds 0 to 1023, `y` holds 1,024 zeros, and `n` is 1024.

use serde::Serialize;

use super::image::{SamplerSpec, kind_name};
use super::values::{Pattern, product};
use crate::cl::{Number, Result, Scalar, require};
use crate::compiler::Includes;
use crate::compiler::builtins::{Access, ImageKind};
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, Kernel, Layout};
use crate::device::Profile;
use crate::report::InspectOptions;
use crate::single_kernel::SingleKernel;

/// The size that is assumed for what a `void` pointer points to.
const UNKNOWN_ELEMENT_BYTES: u64 = 4;
/// An image's size along an axis that the range does not have.
const IMAGE_SIDE: u64 = 16;
/// Neither 0 nor 1, so that both adding it and multiplying by it show.
const FLOAT_VALUE: f64 = 0.5;
/// Far above any device's limit on a value or a uniform. A larger struct would only fill the host's memory.
const MAX_VALUE_BYTES: u64 = 16 << 20;

/// A default argument. It is serialised as a launch spells it.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Suggestion {
    Buffer { buffer: Scalar, length: u64, fill: Pattern },
    Image { image: &'static str, size: Vec<u64>, order: &'static str, r#type: &'static str, fill: Pattern },
    Scalar { scalar: String, value: Vec<Number> },
    Bytes { bytes: String },
    Local { local: u64 },
    Sampler { sampler: SamplerSpec },
}

/// The default of each argument of one kernel of `file`, for the range `global` and the local size in `options`.
pub fn suggest_arguments(
    file: &[u8],
    profile: &Profile,
    options: &InspectOptions,
    global: &[u64],
    includes: &dyn Includes,
) -> Result<Vec<Suggestion>> {
    let request = options.check()?;
    require!(
        (1..=3).contains(&global.len()) && !global.contains(&0),
        INVALID_GLOBAL_WORK_SIZE,
        "`global` must be one to three sizes, each at least 1"
    );
    let built = SingleKernel::build(file, profile, &request, includes)?;
    let kernel = &built.module().kernels[built.index];
    let defaults = Defaults::new(kernel, profile, global, request.local);
    kernel.arguments.iter().map(|parameter| defaults.of(parameter)).collect()
}

/// What the defaults of one kernel's arguments depend on.
pub(super) struct Defaults<'a> {
    global: &'a [u64],
    /// The most work-items that a work-group of this launch can have.
    group_size: u64,
    /// Whether the kernel marks any buffer `const`. If not, nothing tells inputs from outputs, and all count as inputs.
    marks_inputs: bool,
}

impl<'a> Defaults<'a> {
    pub fn new(kernel: &Kernel, profile: &Profile, global: &'a [u64], local: Option<&[u64]>) -> Self {
        let items_of = |size: [u32; 3]| product(&size.map(u64::from));
        // Without a size, the runtime takes the kernel's hint or a size no larger than the usual one.
        let hinted = kernel.work_group_size_hint.map_or(0, items_of);
        let fixed = local.map(product).or(kernel.required_work_group_size.map(items_of));
        let is_buffer = |parameter: &&Parameter| match parameter.kind {
            ArgumentKind::Pointer { space, .. } => space != AddressSpace::Local,
            _ => false,
        };
        Self {
            global,
            group_size: fixed.unwrap_or(hinted.max(profile.limits.usual_local_size)),
            marks_inputs: kernel.arguments.iter().filter(is_buffer).any(is_read_only),
        }
    }

    pub fn of(&self, parameter: &Parameter) -> Result<Suggestion> {
        let is_input = !self.marks_inputs || is_read_only(parameter);
        Ok(match parameter.kind {
            ArgumentKind::Pointer { space: AddressSpace::Local, pointee } => {
                Suggestion::Local { local: bytes_of(pointee).saturating_mul(self.group_size) }
            }
            ArgumentKind::Pointer { pointee, .. } if is_single_uniform(parameter) => self.value(parameter, pointee)?,
            ArgumentKind::Pointer { pointee, .. } => self.buffer(parameter, pointee, is_input),
            ArgumentKind::Value(layout) => self.value(parameter, layout)?,
            ArgumentKind::Image { kind, .. } => self.image(kind, is_input),
            ArgumentKind::Sampler => Suggestion::Sampler { sampler: SamplerSpec::default() },
        })
    }

    fn buffer(&self, parameter: &Parameter, pointee: Layout, is_input: bool) -> Suggestion {
        let least_bytes = parameter.binding.map_or(0, |binding| u64::from(binding.min_size));
        let count = product(self.global).max(least_bytes.div_ceil(bytes_of(pointee)));
        let Some((element, lanes)) = numbers_of(pointee) else {
            let length = bytes_of(pointee).saturating_mul(count);
            return Suggestion::Buffer { buffer: Scalar::UChar, length, fill: Pattern::Zero };
        };
        // Three lanes take the room of four.
        let length = u64::from(lanes.next_power_of_two()).saturating_mul(count);
        Suggestion::Buffer { buffer: element, length, fill: if is_input { Pattern::Iota } else { Pattern::Zero } }
    }

    fn value(&self, parameter: &Parameter, layout: Layout) -> Result<Suggestion> {
        let Some((element, lanes)) = numbers_of(layout) else {
            let (name, size) = (&parameter.name, bytes_of(layout));
            require!(size <= MAX_VALUE_BYTES, INVALID_ARG_SIZE, "'{name}' has {size} bytes, too many for a default");
            return Ok(Suggestion::Bytes { bytes: "00".repeat(size as usize) });
        };
        let number = if element.is_float() {
            Number::Float(FLOAT_VALUE)
        } else {
            // The largest value of the signed type of this width, or of `int` if that is narrower.
            let largest = (1 << (8 * element.size().min(4) - 1)) - 1;
            Number::Integer(self.global.first().map_or(1, |&width| width.min(largest)).into())
        };
        let suffix = if lanes > 1 { lanes.to_string() } else { String::new() };
        Ok(Suggestion::Scalar { scalar: format!("{}{suffix}", element.name()), value: vec![number; lanes.into()] })
    }

    fn image(&self, kind: ImageKind, is_input: bool) -> Suggestion {
        let image = kind_name(kind);
        let axes = usize::from(kind.dimensions()) + usize::from(kind.is_array());
        let size = (0..axes).map(|axis| self.global.get(axis).copied().unwrap_or(IMAGE_SIDE)).collect();
        let (order, r#type) = if kind.is_depth() { ("DEPTH", "FLOAT") } else { ("RGBA", "UNORM_INT8") };
        Suggestion::Image { image, size, order, r#type, fill: if is_input { Pattern::Random } else { Pattern::Zero } }
    }
}

fn bytes_of(layout: Layout) -> u64 {
    if layout.size == 0 { UNKNOWN_ELEMENT_BYTES } else { layout.size.into() }
}

/// The element and the lanes of a scalar or vector of numbers.
fn numbers_of(layout: Layout) -> Option<(Scalar, u8)> {
    let (element, lanes) = layout.numeric?;
    Some((Scalar::from_element(element)?, lanes))
}

fn is_read_only(parameter: &Parameter) -> bool {
    match parameter.kind {
        ArgumentKind::Pointer { space, .. } => parameter.qualifiers.is_const || space == AddressSpace::Constant,
        ArgumentKind::Image { access, .. } => access == Access::ReadOnly,
        _ => false,
    }
}

/// Whether it is a WGSL uniform that holds one value, which plays the part of an argument passed by value.
fn is_single_uniform(parameter: &Parameter) -> bool {
    let name = &parameter.type_name;
    let is_matrix = name.strip_prefix("mat").is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
    let is_constant = matches!(parameter.kind, ArgumentKind::Pointer { space: AddressSpace::Constant, .. });
    parameter.binding.is_some() && is_constant && !is_matrix && !name.starts_with("array")
}
