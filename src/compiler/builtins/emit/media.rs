//! `cl_amd_media_ops` and `cl_amd_media_ops2`.

use smallvec::smallvec;

use super::Call;
use crate::ir::{Conversion, Type, Value, Values};

impl Call<'_, '_> {
    pub(super) fn media(&mut self) -> Values {
        match self.name {
            "amd_sad4" => {
                let pairs = self.arguments[0].iter().zip(self.arguments[1]);
                smallvec![pairs.fold(self.scalar(2), |sum, (&a, &b)| self.add_differences(a, b, sum, 8))]
            }
            "amd_pack" => {
                let bytes: Values = (self.arguments[0].iter())
                    .map(|&x| {
                        let whole = self.builder.convert(Conversion::FloatToUnsigned, x, Type::I32);
                        self.builder.resize(whole, Type::I8, false)
                    })
                    .collect();
                self.builder.reinterpret(&bytes, Type::I32)
            }
            _ => self.each_lane(Self::media_lane),
        }
    }

    fn media_lane(&mut self, [a, b, c]: [Value; 3]) -> Value {
        match &self.name["amd_".len()..] {
            "bitalign" => self.funnel_shift(a, b, c),
            "bytealign" => {
                let count = self.shl(c, 3);
                self.funnel_shift(a, b, count)
            }
            "bfe" => self.extract_field(a, b, c),
            "bfm" => {
                let one = self.builder.constant(Type::I32, 1);
                let bit = self.shl(one, a);
                let ones = self.sub(bit, 1);
                self.shl(ones, b)
            }
            "min3" => [b, c].into_iter().fold(a, |least, x| self.min(least, x)),
            "max3" => [b, c].into_iter().fold(a, |greatest, x| self.max(greatest, x)),
            "median3" => {
                let (low, high) = (self.min(a, b), self.max(a, b));
                self.clamp(c, low, high)
            }
            "lerp" => self.average_bytes(a, b, c),
            "sad" | "msad" => self.add_differences(a, b, c, 8),
            "sadw" => self.add_differences(a, b, c, 16),
            "sadd" => self.add_differences(a, b, c, 32),
            "sadhi" => {
                let zero = self.builder.constant(Type::I32, 0);
                let sum = self.add_differences(a, b, zero, 8);
                let sum = self.shl(sum, 16);
                self.add(sum, c)
            }
            "qsad" | "mqsad" => {
                let sums = [0, 1, 2, 3].map(|position| {
                    let (window, start) = (self.lshr(a, 8 * position), self.lshr(c, 16 * position));
                    let [window, start] = [window, start].map(|x| self.builder.resize(x, Type::I32, false));
                    let sum = self.add_differences(window, b, start, 8);
                    self.builder.resize(sum, Type::I16, false)
                });
                self.builder.reinterpret(&sums, Type::I64)[0]
            }
            unpack => {
                let byte = self.field(a, 8 * u64::from(unpack.as_bytes()["unpack".len()] - b'0'), 8);
                self.builder.convert(Conversion::UnsignedToFloat, byte, Type::F32)
            }
        }
    }

    fn field(&mut self, x: Value, offset: u64, width: u64) -> Value {
        let shifted = self.lshr(x, offset);
        self.and(shifted, (1 << width) - 1)
    }

    /// The low word of `high:low >> count % 32`.
    fn funnel_shift(&mut self, high: Value, low: Value, count: Value) -> Value {
        let carried = match self.builder.function.as_constant(count) {
            Some(count) if count % 32 == 0 => return low,
            Some(count) => self.shl(high, 32 - count % 32),
            // In two steps, since a count of 32 would shift by nothing.
            None => {
                let (doubled, rest) = (self.shl(high, 1), self.not(count));
                self.shl(doubled, rest)
            }
        };
        let kept = self.lshr(low, count);
        self.or(carried, kept)
    }

    /// `amd_bfe`: moves the field to the top of the word and back, which extends its sign.
    fn extract_field(&mut self, x: Value, offset: Value, width: Value) -> Value {
        let (width, word) = (self.and(width, 31), self.builder.constant(Type::I32, 32));
        let (shifted, unused) = (self.shift_right(x, offset), self.sub(word, width));
        let raised = self.shl(shifted, unused);
        let (field, is_empty) = (self.shift_right(raised, unused), self.eq(width, 0));
        self.select(is_empty, 0, field)
    }

    /// The mean of each pair of bytes, rounded up where `rounding`'s byte is odd.
    fn average_bytes(&mut self, a: Value, b: Value, rounding: Value) -> Value {
        let (shared, differing) = (self.and(a, b), self.xor(a, b));
        let (even, odd) = (self.and(differing, 0xfefe_fefe), self.and(differing, 0x0101_0101));
        let (half, carry) = (self.lshr(even, 1), self.and(odd, rounding));
        let floor = self.add(shared, half);
        self.add(floor, carry)
    }

    /// Adds the distance between each pair of fields to `sum`. The masked forms skip fields that are 0 in `b`.
    fn add_differences(&mut self, a: Value, b: Value, sum: Value, width: u64) -> Value {
        (0..32).step_by(width as usize).fold(sum, |sum, offset| {
            let (a, b) = (self.field(a, offset, width), self.field(b, offset, width));
            let mut distance = self.absolute_difference(a, b);
            if self.name.starts_with("amd_m") {
                let is_masked = self.eq(b, 0);
                distance = self.select(is_masked, 0, distance);
            }
            self.add(sum, distance)
        })
    }
}
