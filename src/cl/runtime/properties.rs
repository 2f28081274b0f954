//! Lists of properties, as the calls that end in `WithProperties` take them.

use crate::constants::value_of;
use crate::error::Result;
use crate::{error, require};

/// The values in a list of properties, in the order of `names`. Any other name, or a repeat, is an error.
pub(super) fn pick_properties<const N: usize>(properties: &[(u64, u64)], names: [&str; N]) -> Result<[Option<u64>; N]> {
    let mut values = [None; N];
    for &(code, value) in properties {
        let index = names.iter().position(|name| value_of(name) == Some(code as i64));
        let index =
            index.ok_or_else(|| error!(INVALID_VALUE, "{code:#x} is not among the properties {}", names.join(", ")))?;
        require!(values[index].replace(value).is_none(), INVALID_VALUE, "{} is given twice", names[index]);
    }
    Ok(values)
}
