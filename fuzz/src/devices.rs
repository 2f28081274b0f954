//! What describes a device, and what vendors' compilers write.

use std::sync::Arc;

use clscope::compiler::Compiler;
use clscope::device::Profile;
use clscope::device::clinfo::{self, Form};
use clscope::emit::emit;
use clscope::report::{InspectOptions, compare, inspect};
use clscope::text;

use crate::{device_for, no_files, runs};

const KERNEL: &str = "kernel void k(global int *p) {
    local int tile[64];
    tile[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = tile[p[0]];
}";

pub fn profile(bytes: &[u8]) {
    if let Ok(profile) = Profile::from_file(bytes, None) {
        use_device(Arc::new(profile));
    }
}

pub fn clinfo(bytes: &[u8]) {
    if let Ok(text) = text::decode(bytes)
        && let Ok(profiles) = clinfo::import(&text)
    {
        profiles.into_iter().map(Arc::new).for_each(use_device);
    }
}

/// A code object, an offload bundle or a `ptxas` log.
pub fn vendor_output(bytes: &[u8]) {
    let device = device_for(bytes);
    let _ = inspect(bytes, &device, &InspectOptions::default(), &no_files);
    let _ = compare(bytes, std::slice::from_ref(&device), &InspectOptions::default(), &no_files);
    if let Ok(log) = str::from_utf8(bytes) {
        let options = InspectOptions { ptxas_log: Some(log.into()), ..Default::default() };
        let _ = inspect(KERNEL.as_bytes(), &device, &options, &no_files);
    }
}

fn use_device(profile: Arc<Profile>) {
    for form in [Form::Human, Form::Raw, Form::Json] {
        clinfo::print(&profile, form);
    }
    let _ = inspect(KERNEL.as_bytes(), &profile, &InspectOptions::default(), &no_files);
    let _ = emit(Compiler::ALL, KERNEL.as_bytes(), &profile, &InspectOptions::default(), &no_files);
    let launch = serde_json::json!({ "source": KERNEL, "global": [8], "args": [{ "buffer": "int", "length": 8 }] });
    runs::run(launch.to_string().as_bytes(), profile, true);
}
