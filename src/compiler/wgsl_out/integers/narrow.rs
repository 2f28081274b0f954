//! Uses the ranges of a function's integers: computes in 32 bits what fits them, answers the comparisons that they
//! decide, and gives each access the alignment that they prove.
//!
//! A narrowed value is computed as a word and then extended, so its other users need no change. The extensions that
//! nothing needs die as dead code.

use rustc_hash::FxHashMap;

use super::analysis::Ranges;
use super::range::Range;
use crate::ir::*;

/// A word's alignment, as a count of zero bits. No access gains from more.
const WORD_ZEROS: u32 = 2;

pub fn narrow(function: &mut Function, ranges: &Ranges) {
    let mut body = std::mem::take(&mut function.body);
    let builder = Builder::new(function, Type::I64);
    let mut narrower = Narrower {
        builder,
        ranges,
        replaced: FxHashMap::default(),
        words: FxHashMap::default(),
        narrowed: FxHashMap::default(),
    };
    narrower.block(&mut body);
    function.body = body;
}

struct Narrower<'a> {
    builder: Builder<'a>,
    ranges: &'a Ranges,
    replaced: FxHashMap<Value, Value>,
    /// For each 64-bit value that this pass made by extending a word, that word.
    words: FxHashMap<Value, Value>,
    /// For each value that a jump passes, whether it is passed as a word.
    narrowed: FxHashMap<Jump, Vec<bool>>,
}

/// How to extend a word to get any value of the range back: with its sign or, by preference, without. `None` if the
/// range does not fit a word.
fn sign_needed(range: Range) -> Option<bool> {
    [false, true].into_iter().find(|&signed| range.fits_word(signed))
}

impl Narrower<'_> {
    fn get(&self, value: Value) -> Value {
        self.replaced.get(&value).copied().unwrap_or(value)
    }

    /// The low 32 bits of a value.
    fn word(&mut self, value: Value) -> Value {
        let value = self.get(value);
        self.words.get(&value).copied().unwrap_or_else(|| self.builder.resize(value, Type::I32, false))
    }

    /// [`sign_needed`] for an `i64`, and `None` for any other type.
    fn sign_of(&self, value: Value) -> Option<bool> {
        if self.builder.ty(value) == Type::I64 { sign_needed(self.ranges.of_value(value)) } else { None }
    }

    fn pass_name_on(&mut self, old: Value, new: Value) {
        if let Some(variable) = self.builder.function.named_after(old) {
            self.builder.function.suggest_name(new, variable);
        }
    }

    fn replace_by_word(&mut self, old: Value, word: Value, signed: bool) {
        self.pass_name_on(old, word);
        let extended = self.builder.resize(word, Type::I64, signed);
        self.words.insert(extended, word);
        self.replaced.insert(old, extended);
    }

    /// Replaces a region's results or a loop's variables by words, where they fit.
    fn receive(&mut self, values: &mut Values) {
        for value in values {
            if let Some(signed) = self.sign_of(*value) {
                let word = self.builder.function.new_value(Type::I32);
                self.replace_by_word(std::mem::replace(value, word), word, signed);
            }
        }
    }

    /// The values for a jump to pass, as words where [`Self::receive`] expects words.
    fn pass(&mut self, values: &[Value], jump: Jump) -> Values {
        let narrowed = self.narrowed.get(&jump).cloned().unwrap_or_default();
        let pass =
            |(position, &value)| if narrowed.get(position) == Some(&true) { self.word(value) } else { self.get(value) };
        values.iter().enumerate().map(pass).collect()
    }

    fn block(&mut self, block: &mut Block) {
        self.builder.begin_block();
        self.receive(&mut block.parameters);
        for mut instruction in std::mem::take(&mut block.instructions) {
            self.builder.span = instruction.span;
            let Some(label) = instruction.op.label() else {
                self.instruction(instruction);
                continue;
            };
            self.open_region(&mut instruction, label);
            instruction.blocks.iter_mut().for_each(|inner| self.block(inner));
            self.close_region(instruction);
        }
        self.close_block(block);
    }

    #[inline(never)]
    fn close_block(&mut self, block: &mut Block) {
        let values = self.pass(&block.exit.values, block.exit.jump);
        let parameters = std::mem::take(&mut block.parameters);
        *block = Block { parameters, ..self.builder.end_block(block.exit.jump, &values) };
    }

    #[inline(never)]
    fn open_region(&mut self, region: &mut Instruction, label: Label) {
        for (jump, receivers) in
            [(Jump::Break(label), &region.results), (Jump::Continue(label), &region.blocks[0].parameters)]
        {
            self.narrowed.insert(jump, receivers.iter().map(|&receiver| self.sign_of(receiver).is_some()).collect());
        }
        region.operands = self.pass(&region.operands, Jump::Continue(label));
    }

    #[inline(never)]
    fn close_region(&mut self, mut region: Instruction) {
        // The extensions of the results are built first, in a block of their own, and must come after the region.
        self.builder.begin_block();
        self.receive(&mut region.results);
        let extensions = self.builder.end_block(Jump::Unreachable, &[]).instructions;
        std::iter::once(region).chain(extensions).for_each(|instruction| self.builder.push(instruction));
    }

    #[inline(never)]
    fn instruction(&mut self, mut instruction: Instruction) {
        self.prove_alignment(&mut instruction);
        instruction.operands.iter_mut().for_each(|operand| *operand = self.get(*operand));
        let [result] = instruction.results[..] else { return self.builder.push(instruction) };
        if let Some(simpler) = self.without_wide_operands(&instruction) {
            self.pass_name_on(result, simpler);
            self.replaced.insert(result, simpler);
        } else if let Some(signed) = self.sign_of(result) {
            let word = self.low_word(&instruction).unwrap_or_else(|| {
                self.builder.push(instruction);
                self.word(result)
            });
            self.replace_by_word(result, word, signed);
        } else {
            self.builder.push(instruction);
        }
    }

    /// Replaces the alignment that the source promises by the one that is proven. A cast can promise an alignment that
    /// the address lacks, and desktop CPUs and the simulator then use the address as it is.
    fn prove_alignment(&self, instruction: &mut Instruction) {
        let (align, pointers) = match &mut instruction.op {
            Op::Load(access) | Op::Store(access) => (&mut access.align, &instruction.operands[..1]),
            Op::Copy { align, .. } | Op::Zero { align, .. } => (align, &instruction.operands[..]),
            _ => return,
        };
        *align = 1 << pointers.iter().map(|&pointer| self.ranges.of_value(pointer).zeros).fold(WORD_ZEROS, u32::min);
    }

    /// Simplifies a comparison, a conversion to a float or a truncation, whose operands may be wide but whose result is
    /// not.
    fn without_wide_operands(&mut self, instruction: &Instruction) -> Option<Value> {
        let Instruction { op, operands, results, .. } = instruction;
        let [a, b] = self.ranges.of_operands(results[0])?;
        let (from, to) = (self.builder.ty(operands[0]), self.builder.ty(results[0]));
        match *op {
            Op::Compare(comparison) => {
                let is_impossible = |outcome| Range::given(comparison, outcome, from, [a, b]).is_none();
                if let Some(impossible) = [false, true].into_iter().find(|&outcome| is_impossible(outcome)) {
                    return Some(self.builder.bool(!impossible));
                }
                let on_words = word_comparison(comparison, a, b).filter(|_| from == Type::I64)?;
                let [a, b] = [0, 1].map(|side| self.word(operands[side]));
                Some(self.builder.compare(on_words, a, b))
            }
            Op::Convert(conversion @ (Conversion::SignedToFloat | Conversion::UnsignedToFloat))
                if from == Type::I64 =>
            {
                let signed = a.fits_word(true) && (a.low >= 0 || conversion == Conversion::SignedToFloat);
                let on_word = if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
                let word = (signed || a.fits_word(false)).then(|| self.word(operands[0]))?;
                Some(self.builder.convert(on_word, word, to))
            }
            Op::Convert(Conversion::Truncate) if to == Type::I32 => self.words.get(&operands[0]).copied(),
            _ => None,
        }
    }

    /// Computes the low word of a 64-bit result from the low words of its operands, if they determine it.
    fn low_word(&mut self, instruction: &Instruction) -> Option<Value> {
        use BinaryOp::*;
        let Instruction { op, operands, results, .. } = instruction;
        let op = match *op {
            Op::Convert(conversion @ (Conversion::ZeroExtend | Conversion::SignExtend)) => {
                return Some(self.builder.convert(conversion, operands[0], Type::I32));
            }
            Op::Select => {
                let [a, b] = [1, 2].map(|arm| self.word(operands[arm]));
                return Some(self.builder.select(operands[0], a, b));
            }
            Op::Binary(op) => op,
            _ => return None,
        };
        let [a, b] = self.ranges.of_operands(results[0])?;
        let both_fit = |signed| a.fits_word(signed) && b.fits_word(signed);
        let is_short_shift = b.low >= 0 && b.high < 32;
        let on_words = match op {
            Add | Sub | Mul | And | Or | Xor => op,
            Shl if is_short_shift => op,
            LShr | AShr if is_short_shift && a.fits_word(false) => LShr,
            AShr if is_short_shift && a.fits_word(true) => op,
            SDiv | UDiv if both_fit(false) => UDiv,
            SRem | URem if both_fit(false) => URem,
            SMin | UMin if both_fit(false) => UMin,
            SMax | UMax if both_fit(false) => UMax,
            SDiv | SRem | SMin | SMax if both_fit(true) => op,
            _ => return None,
        };
        let [a, b] = [0, 1].map(|side| self.word(operands[side]));
        Some(self.builder.binary(on_words, a, b))
    }
}

/// A comparison of the low words of two `i64`s that has the same outcome as `comparison` of the whole values.
fn word_comparison(comparison: Comparison, a: Range, b: Range) -> Option<Comparison> {
    let both_fit = |signed| a.fits_word(signed) && b.fits_word(signed);
    if both_fit(true) {
        return Some(comparison);
    }
    if both_fit(false) {
        return Some(match comparison {
            Comparison::SLt => Comparison::ULt,
            Comparison::SLe => Comparison::ULe,
            unsigned => unsigned,
        });
    }
    // A bounds test works on words even if the index may be negative, since its low word then exceeds any length.
    let is_index = a.low >= i32::MIN.into() && a.high <= u32::MAX.into();
    let is_length = b.low >= 0 && b.high <= 1 << 31;
    (comparison == Comparison::ULt && is_index && is_length).then_some(comparison)
}
