//! Creating contexts.

use rustc_hash::FxHashSet;

use super::Runtime;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Device};
use crate::object::context::{ContextObject, ContextOptions};
use crate::require;

impl Runtime {
    /// `clCreateContext`
    pub fn create_context(&mut self, devices: &[Device], options: ContextOptions) -> Result<Context> {
        check_properties(options.properties.as_deref().unwrap_or_default())?;
        require!(!devices.is_empty(), INVALID_VALUE, "a context needs at least one device");
        let devices = self.objects.choose_devices(devices, &self.devices, "platform")?;
        self.objects.insert(
            ContextObject { devices, options, observed: FxHashSet::default(), addresses: Default::default() },
            None,
        )
    }
}

fn check_properties(properties: &[(u64, u64)]) -> Result<()> {
    for (index, &(name, value)) in properties.iter().enumerate() {
        let is_known = name == CONTEXT_PLATFORM || (name == CONTEXT_INTEROP_USER_SYNC && value <= 1);
        require!(is_known, INVALID_PROPERTY, "{name:#x} with the value {value:#x} is not a property of a context");
        let is_repeated = properties[..index].iter().any(|(earlier, _)| *earlier == name);
        require!(!is_repeated, INVALID_PROPERTY, "the property {name:#x} is given twice");
    }
    Ok(())
}
