//! Compares the type of a launch's numbers with the type that the kernel reads them as.
//!
//! OpenCL passes bytes, so it would give the bits of a `double` to two `float`s. Mixing floating types is never meant,
//! and is an error. Mixing integers with anything else can be a trick with bits, and gets a warning.

use crate::cl::{Result, Scalar, error};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::kernel::{Argument, ArgumentKind};

/// The warning, if any, for giving `parameter` a buffer or a value of `given`s. `field` is its path in the launch.
pub(super) fn compare(given: Scalar, parameter: &Argument, field: &str) -> Result<Option<Diagnostic>> {
    let (layout, is_value) = match parameter.kind {
        ArgumentKind::Pointer { pointee, .. } => (pointee, false),
        ArgumentKind::Value(layout) => (layout, true),
        _ => return Ok(None),
    };
    let declared: Vec<_> = parameter.data_type.number_types().iter().filter_map(Scalar::from_element).collect();
    let is_scalar_value = is_value && layout.numeric.is_some();
    // Bytes stand for a struct, and a kernel may look at the bytes of anything.
    let is_bytes = match layout.numeric {
        Some(_) => !is_value && declared.iter().all(|scalar| scalar.size() == 1),
        None => given.size() == 1,
    };
    let fits = |scalar: &Scalar| match (given.is_float(), scalar.is_float()) {
        (true, true) => given == *scalar,
        (false, false) => given.size() == scalar.size(),
        // Hosts without a `half` keep its bits in a `ushort`.
        _ => !is_scalar_value && given.size() == 2 && scalar.size() == 2,
    };
    if declared.is_empty() || is_bytes || declared.iter().any(fits) {
        return Ok(None);
    }
    let names = declared.iter().map(|scalar| scalar.name()).collect::<Vec<_>>().join(" and ");
    let (name, type_name, given_name) = (&parameter.name, &parameter.type_name, given.name());
    let has_floats = declared.iter().any(|scalar| scalar.is_float());
    if (given.is_float() && has_floats) || (is_scalar_value && given.is_float() != has_floats) {
        let bits = if is_value { "use `bytes`" } else { "use a buffer of `uchar`" };
        return Err(error!(
            INVALID_ARG_VALUE,
            "`{field}`: the kernel takes {type_name} {name}, whose type is {names}, not {given_name}; to pass bits, {bits}"
        ));
    }
    let message = format!("`{field}` holds {given_name}, and the kernel takes its bits for {names}");
    let hint = format!("nothing converts the numbers; give `{name}` the kernel's type, unless the bits are meant");
    Ok(Some(Diagnostic::warning(parameter.span, message).with_hint(hint)))
}
