//! Fuzz targets, one for each parser. `CLSCOPE_FUZZ_TARGET` chooses one, so that they share a build.
//!
//! An input is a plain file of the target's format. What parses is also used, since a value that a parser should have
//! refused does its harm later. The targets are built with debug assertions, so the IR is verified after every pass.

#![no_main]

mod devices;
mod runs;
mod sources;

use std::sync::{Arc, LazyLock};

use clscope::device::Profile;

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 11] = [
    ("preprocessor", sources::preprocessor),
    ("c", sources::opencl),
    ("wgsl", sources::wgsl),
    ("cuda", sources::cuda),
    ("dialects", sources::dialects),
    ("options", sources::options),
    ("launches", runs::launch),
    ("binaries", runs::binary),
    ("profiles", devices::profile),
    ("clinfo", devices::clinfo),
    ("code-objects", devices::vendor_output),
];

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("CLSCOPE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("CLSCOPE_FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHOSEN(bytes));

/// One of the built-in devices. The input's length chooses, so an input needs no header.
fn device_for(bytes: &[u8]) -> Arc<Profile> {
    let id = Profile::model_ids().nth(bytes.len() % Profile::model_ids().count()).unwrap();
    Profile::model(id).unwrap()
}

fn no_files(_: &str) -> Option<Vec<u8>> {
    None
}
