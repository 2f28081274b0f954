//! The headers that host code has: C's library, C++'s, and the runtime of CUDA and HIP.
//!
//! They are in the format of the toolkit's (`cuda/declarations.rs` in the compiler), so a program gets only the
//! declarations that it names, whatever it includes. `c/primitives.h` and `cuda/primitives.h` list what is native.

use std::path::Path;
use std::sync::LazyLock;

use clscope::compiler::cuda::library::{Library, Role};

macro_rules! headers {
    ($($role:ident: $($path:literal)*;)*) => {
        &[$($(($path, include_str!($path), Role::$role),)*)*]
    };
}

/// A declaration uses only those before it.
const HEADERS: &[(&str, &str, Role)] = headers! {
    Adds: "c/primitives.h";
    ReplacesOnHost: "c/overrides.h" "std/atomic.h";
    Adds: "c/errno.h" "c/ctype.h" "c/string.h" "c/stdlib.h" "c/stdio.h" "c/scanf.h" "c/time.h" "c/unistd.h" "c/numbers.h"
        "c/in_std.h";
    Adds: "std/traits.h" "std/exception.h" "std/functional.h" "std/iterator.h" "std/memory.h" "std/algorithm.h"
        "std/sorting.h" "std/numeric.h" "std/vector.h" "std/deque.h" "std/list.h" "std/map.h" "std/comparisons.h"
        "std/string.h" "std/ios.h" "std/ostream.h" "std/istream.h" "std/streams.h" "std/optional.h" "std/bitset.h"
        "std/chrono.h" "std/literals.h" "std/thread.h" "std/engines.h" "std/distributions.h";
    Replaces: "cuda/types.h" "cuda/primitives.h" "cuda/errors.h" "cuda/device.h" "cuda/memory.h" "cuda/execution.h"
        "cuda/textures.h" "cuda/hip.h" "cuda/markers.h";
    Adds: "cuda/samples.h";
};

pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::new(&Vec::from_iter(HEADERS.iter().map(|&(_, text, role)| (text, role)))));

/// The library as it is in `folder` now, so that an edit to a header needs no build.
pub fn read_from(folder: &Path) -> std::io::Result<Library> {
    let texts = HEADERS.iter().map(|(path, ..)| std::fs::read_to_string(folder.join(path)));
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    Ok(Library::new(&Vec::from_iter(texts.iter().zip(HEADERS).map(|(text, &(.., role))| (&text[..], role)))))
}
