//! How a launch's sizes follow one parameter, read from the launches that are suggested for two of its values.

use serde_json::Value;

use crate::launch::tunable::entries_of;

/// Each size is proportional to the parameter raised to its power here.
#[derive(Debug, Default)]
pub struct Effect {
    /// By axis.
    pub global: Vec<i32>,
    pub local: Vec<i32>,
    /// An argument's name, which of `length` and `local` it has, and the power, which is not 0.
    pub args: Vec<(String, &'static str, i32)>,
}

impl Effect {
    /// `None` if anything else differs, as when the parameter is the size of the problem. `after` has `factor` times the
    /// value that `before` has.
    pub fn between(before: &Value, after: &Value, factor: f64) -> Option<Self> {
        let power = |before: &Value, after: &Value| {
            let ratio = after.as_f64()? / before.as_f64()?;
            [0, 1, -1, 2, -2].into_iter().find(|&power| factor.powi(power) == ratio)
        };
        let powers = |field: &str| -> Option<Vec<i32>> {
            let (before, after) = (before[field].as_array()?, after[field].as_array()?);
            (before.len() == after.len()).then(|| before.iter().zip(after).map(|(a, b)| power(a, b)).collect())?
        };
        let mut effect = Self { global: powers("global")?, local: powers("local")?, args: Vec::new() };
        for (name, argument) in entries_of(&before["args"]) {
            let other = &after["args"][&name];
            if argument == other {
                continue;
            }
            let key = ["local", "length"].into_iter().find(|key| argument[key] != other[key])?;
            // Only a result for each work-group may change its length, and it shrinks as the groups grow.
            let power =
                power(&argument[key], &other[key]).filter(|&it| key == "local" || it < 0 && effect.resizes_groups());
            effect.args.push((name, key, power?));
        }
        Some(effect)
    }

    pub fn resizes_groups(&self) -> bool {
        self.local.iter().any(|&power| power != 0)
    }

    /// Whether the outputs of two values cannot be compared.
    pub fn resizes_output(&self) -> bool {
        self.args.iter().any(|(_, key, _)| *key == "length")
    }
}

/// An expression that is `size` while each parameter has its current value. A factor is a name, that value and a power.
pub fn formula(size: u64, factors: &[(&str, u64, i32)]) -> Value {
    let (mut above, mut below, mut multiplied, mut divided) = (u128::from(size), 1_u128, Vec::new(), Vec::new());
    for &(name, current, power) in factors {
        let (number, names) = if power > 0 { (&mut below, &mut multiplied) } else { (&mut above, &mut divided) };
        *number = number.saturating_mul(u128::from(current).pow(power.unsigned_abs()));
        names.extend(std::iter::repeat_n(name.to_owned(), power.unsigned_abs() as usize));
    }
    if multiplied.is_empty() && divided.is_empty() {
        return size.into();
    }
    let common = greatest_common_divisor(above, below);
    if above != common || multiplied.is_empty() {
        multiplied.insert(0, (above / common).to_string());
    }
    divided.extend((below != common).then(|| (below / common).to_string()));
    [vec![multiplied.join(" * ")], divided].concat().join(" / ").into()
}

fn greatest_common_divisor(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
