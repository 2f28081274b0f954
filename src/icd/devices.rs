//! The platform and the devices that `CLSCOPE_DEVICES` chooses.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use super::c::{Pointer, put_list};
use super::call::{say, status};
use super::driver::Driver;
use clscope::cl::{Device, Kind, Platform, Runtime, error, require};
use clscope::device::{LIVE_ID, Profile};

/// The list of devices that the user gave, if any.
pub fn named() -> Option<String> {
    std::env::var("CLSCOPE_DEVICES").ok().filter(|list| !list.trim().is_empty())
}

/// Adds each device that can be had, and says why not for the others.
pub fn add_chosen(runtime: &mut Runtime) -> Vec<Device> {
    if let Ok(steps) = std::env::var("CLSCOPE_STEPS") {
        match steps.parse::<f64>() {
            Ok(steps) if steps >= 1.0 => runtime.set_step_budget(steps as u64),
            _ => say(format!("CLSCOPE_STEPS: '{steps}' is not a number of steps, such as 1e12")),
        }
    }
    let Some(chosen) = named() else {
        return add(runtime, LIVE_ID).or_else(|_| add(runtime, "simulator")).into_iter().collect();
    };
    let names = chosen.split(',').map(str::trim).filter(|name| !name.is_empty());
    names
        .filter_map(|name| add(runtime, name).map_err(|reason| say(format!("CLSCOPE_DEVICES: {name}: {reason}"))).ok())
        .collect()
}

fn add(runtime: &mut Runtime, name: &str) -> std::result::Result<Device, Box<dyn Error>> {
    if name == LIVE_ID {
        let (profile, backend) = super::webgpu::open()?;
        return Ok(runtime.add_live_device(Arc::new(profile), Box::new(backend))?);
    }
    let is_path = name.contains(['/', '\\', '.']);
    let profile = if is_path { Arc::new(read_profile(name)?) } else { Profile::model(name)? };
    Ok(runtime.add_model(profile)?)
}

/// `name` is a path, which `#` and one of the file's GPUs may follow.
fn read_profile(name: &str) -> std::result::Result<Profile, Box<dyn Error>> {
    let (path, wanted) = name.rsplit_once('#').filter(|_| !Path::new(name).exists()).unzip();
    let profile = Profile::from_file(&std::fs::read(path.unwrap_or(name))?, wanted)?;
    if let (None, Some(choice)) = (wanted, &profile.choice) {
        say(format!("CLSCOPE_DEVICES: {choice}. To choose, add its number: {name}#N"));
    }
    Ok(profile)
}

impl Driver {
    /// A null platform is ours.
    pub fn platform(&self, pointer: Pointer) -> Platform {
        self.handles.optional(pointer).unwrap_or(self.runtime.platform())
    }
}

pub unsafe extern "C" fn clGetPlatformIDs(room: u32, output: *mut Pointer, count: *mut u32) -> i32 {
    status(|driver| {
        require!(!(output.is_null() && count.is_null()), INVALID_VALUE, "both outputs are NULL");
        put_list(vec![driver.handles.pointer(driver.runtime.platform())], room, output, count)
    })
}

pub unsafe extern "C" fn clGetDeviceIDs(
    platform: Pointer,
    device_type: u64,
    room: u32,
    output: *mut Pointer,
    count: *mut u32,
) -> i32 {
    status(|driver| {
        require!(!(output.is_null() && count.is_null()), INVALID_VALUE, "both outputs are NULL");
        // Callers read the count even after CL_DEVICE_NOT_FOUND.
        put_list(Vec::new(), room, output, count)?;
        let devices = driver.runtime.devices(driver.platform(platform), device_type)?;
        put_list(devices.into_iter().map(|device| driver.handles.pointer(device)).collect(), room, output, count)
    })
}

pub extern "C" fn clCreateSubDevices(device: Pointer, _: *const isize, _: u32, _: *mut Pointer, _: *mut u32) -> i32 {
    status(|driver| {
        driver.runtime.check(Kind::Device, driver.handles.get(device))?;
        Err(error!(INVALID_VALUE, "no device can be partitioned"))
    })
}

pub extern "C" fn clUnloadCompiler() -> i32 {
    0
}

pub extern "C" fn clUnloadPlatformCompiler(platform: Pointer) -> i32 {
    status(|driver| driver.runtime.check(Kind::Platform, driver.handles.get(platform)))
}
