//! Whether a kernel can launch with a local size, and if not, which limit it breaks.

use serde::Serialize;

use super::{BlockKind, KernelModel};
use crate::Origin;

/// Why the device would refuse to launch a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LaunchError {
    /// The C name of an OpenCL error, such as `CL_INVALID_WORK_GROUP_SIZE`.
    pub name: &'static str,
    pub message: String,
}

const BAD_GROUP_SIZE: &str = "CL_INVALID_WORK_GROUP_SIZE";

fn refuse(name: &'static str, message: String) -> Result<(), LaunchError> {
    Err(LaunchError { name, message })
}

/// The work-items in a group of this size, or `None` if the product overflows.
pub fn work_items(local: &[u64]) -> Option<u64> {
    local.iter().try_fold(1u64, |product, &size| product.checked_mul(size))
}

/// A local size as people write it, such as `16x16`.
pub fn shape(local: &[u64]) -> String {
    local.iter().map(u64::to_string).collect::<Vec<_>>().join("x")
}

impl KernelModel {
    /// `local_arguments` is as for [`KernelModel::local_layout`].
    pub fn check_launch(&self, local: &[u64], local_arguments: &[u64]) -> Result<(), LaunchError> {
        self.check_required_sub_group_size()?;
        self.check_local_size(local)?;
        self.check_local_memory(local_arguments)
    }

    /// A driver that knows `intel_reqd_sub_group_size` refuses to build a size that it lacks. Others ignore it.
    pub fn check_required_sub_group_size(&self) -> Result<(), LaunchError> {
        // No such driver builds CUDA, whose warps are emulated there.
        match self.declaration.required_sub_group_size.filter(|_| self.declaration.cuda.is_none()) {
            Some(size) if size != self.sub_group_size.value && self.obeys_required_sub_group_size() => {
                let sizes = super::resolve::list(&super::resolve::requirable_sizes(&self.profile));
                let message = format!("the kernel requires sub-groups of {size}, and {} has {sizes}", self.profile.id);
                refuse("CL_INVALID_PROGRAM_EXECUTABLE", message)
            }
            _ => Ok(()),
        }
    }

    fn check_local_size(&self, local: &[u64]) -> Result<(), LaunchError> {
        if !(1..=3).contains(&local.len()) {
            let message = format!("a local size has 1, 2 or 3 dimensions, and this one has {}", local.len());
            return refuse("CL_INVALID_WORK_DIMENSION", message);
        }
        if local.contains(&0) {
            return refuse(BAD_GROUP_SIZE, format!("the local size {} has no work-items", shape(local)));
        }
        let padded: [u64; 3] = std::array::from_fn(|axis| local.get(axis).copied().unwrap_or(1));
        if let Some(required) = self.declaration.required_work_group_size.filter(|&required| required != padded) {
            let message = format!("the kernel requires a local size of {}, not {}", shape(&required), shape(local));
            return refuse(BAD_GROUP_SIZE, message);
        }
        let count = work_items(local).unwrap_or(u64::MAX);
        if count > self.max_work_group_size.value {
            let (limit, reason) = (self.max_work_group_size.value, self.reason_for_limit(count));
            let message = format!(
                "a work-group of {} is over this kernel's limit of {limit} work-items on {} \
                 (CL_KERNEL_WORK_GROUP_SIZE){reason}",
                shape(local),
                self.profile.id
            );
            return refuse(BAD_GROUP_SIZE, message);
        }
        let limits = self.profile.limits.work_item_sizes;
        match (0..3).find(|&axis| padded[axis] > limits[axis]) {
            Some(axis) => refuse(
                "CL_INVALID_WORK_ITEM_SIZE",
                format!(
                    "the local size is {} in dimension {axis}, and {} allows {} there (CL_DEVICE_MAX_WORK_ITEM_SIZES)",
                    padded[axis], self.profile.id, limits[axis]
                ),
            ),
            None => Ok(()),
        }
    }

    /// The end of the message for a group that is too large: why the kernel's limit is below the device's, if it is.
    fn reason_for_limit(&self, work_items: u64) -> String {
        let limits = &self.profile.limits;
        match (&self.usage, self.register_limit) {
            _ if work_items > limits.work_group_size => String::new(),
            (Some(usage), Some(limit)) if limit.value == self.max_work_group_size.value => {
                let about = if limit.origin == Origin::Estimated { "an estimated " } else { "" };
                format!(", because each work-item takes {about}{} registers", usage.vector_registers.value)
            }
            _ if self.declaration.cuda.is_some() => ", which its `__launch_bounds__` set".to_owned(),
            _ if limits.default_work_group_size.is_some() => {
                format!("; a `reqd_work_group_size` attribute can raise it to {}", limits.work_group_size)
            }
            _ => String::new(),
        }
    }

    fn check_local_memory(&self, local_arguments: &[u64]) -> Result<(), LaunchError> {
        let (layout, limit) = (self.local_layout(local_arguments), self.local_memory_limit());
        if layout.total <= limit {
            return Ok(());
        }
        let own = match layout.bytes_of(BlockKind::Implementation) {
            0 => String::new(),
            bytes => format!(", {bytes} of them for synchronisation on WebGPU"),
        };
        let message = format!(
            "the kernel needs {} bytes of local memory{own}, and {} has {limit} (CL_DEVICE_LOCAL_MEM_SIZE)",
            layout.total, self.profile.id
        );
        refuse("CL_OUT_OF_RESOURCES", message)
    }
}
