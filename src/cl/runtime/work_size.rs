//! The sizes of an NDRange: checking them, and choosing a local size where the caller gives none.

use crate::error::Result;
use crate::require;
use clscope_backend::NdRange;
use clscope_device::KernelModel;
use clscope_device::kernel::shape;

/// The version from which an empty range is a command that does nothing, rather than an error.
const EMPTY_RANGE_VERSION: u32 = 210;

/// Groups of fewer work-items leave most lanes of any GPU idle.
const TINY_GROUP: u64 = 8;
/// In a smaller range, that costs no time that anyone would notice.
const NOTICEABLE_RANGE: u64 = 256;

/// The number of dimensions is the length of `global`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkSize<'a> {
    pub offset: Option<&'a [u64]>,
    pub global: &'a [u64],
    pub local: Option<&'a [u64]>,
}

impl WorkSize<'_> {
    /// That of `clEnqueueTask`.
    pub const TASK: Self = Self { offset: None, global: &[1], local: Some(&[1]) };

    /// `None` for a range with no work-items.
    pub(super) fn resolve(self, model: &KernelModel, local_arguments: &[u64]) -> Result<Option<NdRange>> {
        self.check_dimensions()?;
        let (global, offset) = (padded(self.global, 1), padded(self.offset.unwrap_or_default(), 0));
        if global.contains(&0) {
            let is_allowed = model.profile.language.opencl_version >= EMPTY_RANGE_VERSION;
            require!(is_allowed, INVALID_GLOBAL_WORK_SIZE, "the global size {:?} has no work-items", self.global);
            return Ok(None);
        }
        check_width(model, global, offset)?;
        let local = self.local.map_or_else(|| choose_local(model, global).to_vec(), <[u64]>::to_vec);
        model.check_launch(&local, local_arguments)?;
        let local = padded(&local, 1);
        for (axis, (global, local)) in global.into_iter().zip(local).enumerate() {
            require!(
                global.is_multiple_of(local),
                INVALID_WORK_GROUP_SIZE,
                "the global size in dimension {axis}, {global}, is not a multiple of the local size, {local}; \
                 round it up to {} and let the kernel skip the extra work-items",
                global.checked_next_multiple_of(local).unwrap_or(u64::MAX)
            );
        }
        Ok(Some(NdRange { dimensions: self.global.len() as u32, offset, global, local: local.map(|size| size as u32) }))
    }

    fn check_dimensions(self) -> Result<()> {
        let count = self.global.len();
        require!((1..=3).contains(&count), INVALID_WORK_DIMENSION, "a range has 1, 2 or 3 dimensions, not {count}");
        let (local, offset) = (self.local.map_or(count, <[u64]>::len), self.offset.map_or(count, <[u64]>::len));
        require!(
            local == count,
            INVALID_WORK_GROUP_SIZE,
            "the local size has {local} dimensions, and the global size {count}"
        );
        require!(
            offset == count,
            INVALID_GLOBAL_OFFSET,
            "the offset has {offset} dimensions, and the global size {count}"
        );
        Ok(())
    }
}

fn padded(sizes: &[u64], rest: u64) -> [u64; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(rest))
}

/// Ids must fit the device's `size_t`, which may be narrower than the host's.
fn check_width(model: &KernelModel, global: [u64; 3], offset: [u64; 3]) -> Result<()> {
    let bits = 8 * model.profile.language.pointer_bytes;
    let (most, id) = (u64::MAX >> (64 - bits), &model.profile.id);
    for (size, offset) in global.into_iter().zip(offset) {
        require!(
            size <= most,
            INVALID_GLOBAL_WORK_SIZE,
            "a global size of {size} does not fit the {bits}-bit size_t of {id}"
        );
        require!(
            offset <= most - size,
            INVALID_GLOBAL_OFFSET,
            "{offset} + {size} does not fit the {bits}-bit size_t of {id}"
        );
    }
    let total = global.into_iter().try_fold(1, u64::checked_mul);
    require!(total.is_some(), INVALID_GLOBAL_WORK_SIZE, "the global size {global:?} has 2^64 work-items or more");
    Ok(())
}

/// The local size for a launch that gives none: the kernel's required size, else its hint if that fits, else the largest
/// divisors of the global size that fit the device's usual size, starting with x.
fn choose_local(model: &KernelModel, global: [u64; 3]) -> [u64; 3] {
    let (declaration, limits) = (&model.declaration, &model.profile.limits);
    let fits = |hint: &[u64; 3]| {
        model.check_launch(hint, &[]).is_ok()
            && global.iter().zip(hint).all(|(global, local)| global.is_multiple_of(*local))
    };
    declaration.required_work_group_size.or(declaration.work_group_size_hint.filter(fits)).unwrap_or_else(|| {
        let mut room = limits.usual_local_size.min(model.max_work_group_size.value);
        std::array::from_fn(|axis| {
            let sizes = 1..=room.min(limits.work_item_sizes[axis]);
            let size = sizes.rev().find(|size| global[axis].is_multiple_of(*size)).unwrap_or(1);
            room /= size;
            size
        })
    })
}

/// What to tell someone who left the local size to us, if dividing the range has made it tiny.
///
/// No device here has non-uniform work-groups, and only the kernel's author knows whether extra work-items are harmless.
pub fn tiny_groups(global: [u64; 3], local: [u64; 3]) -> Option<String> {
    let count = |size: [u64; 3]| size.into_iter().fold(1, u64::saturating_mul);
    if count(local) >= TINY_GROUP || count(global) < NOTICEABLE_RANGE {
        return None;
    }
    let dimensions = global.iter().rposition(|&size| size > 1)? + 1;
    let side = [64, 16, 4][dimensions - 1];
    let better = global.map(|size| if size > 1 { side } else { 1 });
    let rounded: [u64; 3] =
        std::array::from_fn(|axis| global[axis].checked_next_multiple_of(better[axis]).unwrap_or(u64::MAX));
    let [global, local, better, rounded] = [global, local, better, rounded].map(|size| shape(&size[..dimensions]));
    Some(format!(
        "the range of {global} runs in work-groups of {local}, which leave most of a GPU idle, because the local size \
         must divide it; round it up to {rounded} with a local size of {better}, and let the kernel skip the extra work-items"
    ))
}
