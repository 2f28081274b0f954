//! Contents that are generated: zeros, a count, or random numbers.

use super::layout::{Members, Slot, for_each_run};
use crate::cl::{Number, Result, Scalar};
use crate::compiler::kernel::DataType;
use crate::launch::given::{Given, Path};

/// What the keys `fill`, `seed` and `range` say together.
#[derive(Clone, Copy, Default)]
pub(super) enum Fill<'a> {
    #[default]
    Zero,
    Iota,
    Random {
        seed: Option<u64>,
        range: Option<[Number; 2]>,
    },
    /// One number for all numbers, or one value for all items.
    Value(&'a Given),
}

impl<'a> Fill<'a> {
    pub fn read(object: &'a Given, path: Path) -> Result<Self> {
        let (seed, range) = (object.read("seed", path)?, object.read("range", path)?);
        match object.get("fill") {
            Some(Given::Text(word)) if word == "random" => Ok(Fill::Random { seed, range }),
            _ if seed.is_some() || range.is_some() => {
                Err(path.error(r#"`seed` and `range` go only with "fill": "random""#))
            }
            None => Ok(Fill::Zero),
            Some(Given::Text(word)) if word == "zero" => Ok(Fill::Zero),
            Some(Given::Text(word)) if word == "iota" => Ok(Fill::Iota),
            Some(word @ Given::Text(_)) if word.number().is_none() => {
                Err(word.unexpected(r#""zero", "iota", "random" or a value"#, path.key("fill")))
            }
            Some(value) => Ok(Fill::Value(value)),
        }
    }
}

/// Numbers the value's numbers from `first`, wrapping in a narrow type.
pub(super) fn iota(ty: &DataType, bytes: &mut [u8], first: u64) -> Result<()> {
    let mut next = i128::from(first) - 1;
    generate(ty, bytes, |slot| {
        next += 1;
        Ok(Number::Integer(if slot.is_bool { next % 2 } else { next }))
    })
}

/// Uniform numbers from the start of `range` to just below its end. The seed's first `skipped` are left out.
/// `path` is that of the range.
pub(super) fn random(
    ty: &DataType,
    bytes: &mut [u8],
    (seed, skipped): (u64, u64),
    range: Option<[Number; 2]>,
    path: Path,
) -> Result<()> {
    let (mut step, mut spreads) = (skipped, Vec::<(Slot, Spread)>::new());
    generate(ty, bytes, |slot| {
        let index = spreads.iter().position(|(known, _)| *known == slot).unwrap_or(spreads.len());
        if index == spreads.len() {
            spreads.push((slot, Spread::new(slot, range).map_err(|problem| path.error(problem))?));
        }
        step += 1;
        Ok(spreads[index].1.number(split_mix(seed, step)))
    })
}

fn generate(ty: &DataType, bytes: &mut [u8], mut next: impl FnMut(Slot) -> Result<Number>) -> Result<()> {
    for_each_run(ty, 0..bytes.len(), Members::First, &mut |run| {
        for place in bytes[run.range()].chunks_exact_mut(run.slot.size()) {
            run.slot.scalar.write_wrapping(next(run.slot)?, place);
        }
        Ok(())
    })
}

/// How random bits become a number of one type.
enum Spread {
    /// It takes as many bits as the type holds, so that no fraction rounds up to 1.
    Floats {
        low: f64,
        high: f64,
        fraction_bits: u32,
    },
    Integers {
        low: i128,
        high: i128,
    },
}

impl Spread {
    fn new(Slot { scalar, is_bool }: Slot, range: Option<[Number; 2]>) -> std::result::Result<Self, String> {
        let fraction_bits = match scalar {
            _ if is_bool => return Ok(Spread::Integers { low: 0, high: 2 }),
            Scalar::Half => Some(11),
            Scalar::Float => Some(f32::MANTISSA_DIGITS),
            Scalar::Double => Some(f64::MANTISSA_DIGITS),
            _ => None,
        };
        if let Some(fraction_bits) = fraction_bits {
            let [low, high] = range.map_or([0.0, 1.0], |range| range.map(Number::to_float));
            if !(low < high && (high - low).is_finite()) {
                return Err("expected two finite numbers, the lower first".into());
            }
            return Ok(Spread::Floats { low, high, fraction_bits });
        }
        let usual = [0, if scalar == Scalar::Char { 128 } else { 256 }];
        let [Some(low), Some(high)] = range.map_or(usual.map(Some), |range| range.map(Number::to_integer)) else {
            return Err("expected two whole numbers".into());
        };
        if low >= high {
            return Err("expected the lower number first; the higher is left out".into());
        }
        [low, high - 1].into_iter().try_for_each(|end| scalar.check(Number::Integer(end)))?;
        Ok(Spread::Integers { low, high })
    }

    fn number(&self, bits: u64) -> Number {
        match *self {
            Spread::Floats { low, high, fraction_bits } => {
                let fraction = (bits >> (64 - fraction_bits)) as f64 / (1_u64 << fraction_bits) as f64;
                Number::Float(low + (high - low) * fraction)
            }
            Spread::Integers { low, high } => Number::Integer(low + i128::from(bits) % (high - low)),
        }
    }
}

/// SplitMix64, whose steps count from 1. The format promises this sequence, so it cannot come from a library that may
/// change its own.
pub(crate) fn split_mix(seed: u64, step: u64) -> u64 {
    let state = seed.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}
