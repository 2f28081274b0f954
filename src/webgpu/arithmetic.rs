//! Finds out what the adapter's instructions do beyond WGSL's promises, by running them once on telling inputs.
//!
//! That waits until a kernel has a use for the answer. If the test cannot run, nothing is assumed.

use std::sync::{Arc, OnceLock};
use std::task::Wake;

use wgpu::{BufferBindingType, BufferUsages};

use super::Gpu;
use super::checked::ErrorScope;
use super::memory::create_buffer;
use super::objects::{Bound, Given, Slot, create_bind_group, create_pipeline};
use clscope_compiler::builtins::Arithmetic;
use clscope_compiler::ir::{BinaryOp, Conversion, Module, Op, Type, UnaryOp, eval};

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> rows: array<array<u32, 8>>;

@compute @workgroup_size(64)
fn test_arithmetic(@builtin(global_invocation_id) id: vec3u) {
  let row = rows[id.x];
  let a = bitcast<f32>(row[0]);
  let b = bitcast<f32>(row[1]);
  let exact = bitcast<vec3u>(vec3f(fma(a, b, bitcast<f32>(row[2])), min(a, b), max(a, b)));
  let rest = bitcast<vec3u>(vec3f(exp2(a), inverseSqrt(a), unpack2x16float(row[3]).x));
  rows[id.x] = array(exact.x, exact.y, exact.z, rest.x, rest.y, rest.z, pack2x16float(vec2f(a, 0.0)), 0u);
}";
const GROUP_SIZE: usize = 64;
const ROWS: usize = 4096;
/// The shader's inputs, and afterwards its results.
type Row = [u32; 8];

/// Special values, the ends of `exp2`'s range, and floats that lie half way between two `half`s or past the last.
const TELLING: [f32; 14] = [
    0.0,
    -0.0,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
    1.0,
    -200.0,
    128.0,
    65519.0,
    65520.0,
    1e30,
    2049.0 / 2048.0,
    2051.0 / 2048.0,
    3.0 / (1 << 25) as f32,
];

/// The inputs of a row: `a`, `b`, minus their rounded product, and the bits of a `half`. The first rows have each pair of
/// telling values. The others sweep from -1 to 1, and over the whole range of `exp2`.
fn inputs(row: usize) -> ([f32; 3], u32) {
    let fraction = (row as u32).wrapping_mul(0x9e37_79b9) as i32 as f32 / (1u32 << 31) as f32;
    let (a, b) = match TELLING.get(row / TELLING.len()) {
        Some(&a) => (a, TELLING[row % TELLING.len()]),
        None => (if row.is_multiple_of(4) { 125.0 * fraction } else { fraction }, 2.0 + fraction),
    };
    ([a, b, -(a * b)], row as u32 * 16)
}

fn judge(rows: &[Row]) -> Arithmetic {
    let mut found = Arithmetic { fuses: true, skips_nan: true, has_close_functions: true, converts_halves: true };
    for (row, results) in rows.iter().enumerate() {
        let (floats, half) = inputs(row);
        let ([a, b, c], [fused, least, most, power, root, widened, ..]) =
            (floats.map(f64::from), results.map(|bits| f64::from(f32::from_bits(bits))));
        let is = |actual: f64, exact: f64| actual == exact || actual.is_nan() && exact.is_nan();
        let is_close = |actual: f64, exact: f64| {
            let unit = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()) * f64::from(f32::EPSILON);
            is(actual, f64::from(exact as f32)) || unit.is_finite() && (actual - exact).abs() <= 2.0 * unit
        };
        let as_half = |bits: u64| eval::float_value(Type::F16, bits);
        found.fuses &= !c.is_finite() || is(fused, f64::from((a * b + c) as f32));
        found.skips_nan &= is(least, a.min(b)) && is(most, a.max(b));
        found.has_close_functions &= is_close(power, a.exp2()) && is_close(root, a.sqrt().recip());
        found.converts_halves &= is(widened, as_half(half.into()))
            && is(as_half(results[6].into()), as_half(eval::float_bits(Type::F16, a)));
    }
    found
}

/// Whether the answer could change a shader of this module.
pub fn matters_to(module: &Module) -> bool {
    use BinaryOp::{FDiv, FMax, FMin};
    let depends = |op: &Op| match op {
        Op::Builtin(_) | Op::Binary(FMin | FMax) | Op::Convert(Conversion::FloatResize) => true,
        Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt) => module.needs_rounded_divide_sqrt,
        _ => false,
    };
    module.functions.iter().any(|function| function.body.any(&|instruction| depends(&instruction.op)))
}

/// The test, from its start on.
pub struct ArithmeticTest {
    buffers: [wgpu::Buffer; 2],
    is_mapped: Arc<OnceLock<bool>>,
    answer: Option<Arithmetic>,
}

impl ArithmeticTest {
    pub fn start(gpu: &Gpu) -> Self {
        let (device, scope) = (&gpu.device, ErrorScope::open(&gpu.device));
        let row = |([a, b, c], half): ([f32; 3], u32)| [a.to_bits(), b.to_bits(), c.to_bits(), half, 0, 0, 0, 0];
        let rows: Vec<Row> = (0..ROWS).map(inputs).map(row).collect();
        let (size, usage) = (size_of_val(&rows[..]) as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let storage = create_buffer(device, size);
        let staging =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        gpu.queue.write_buffer(&storage, 0, bytemuck::cast_slice(&rows));

        let slot = Slot::buffer(0, 0, BufferBindingType::Storage { read_only: false });
        let objects = create_pipeline(device, SHADER, "test_arithmetic", &[slot], &[]);
        let group = create_bind_group(device, &objects.layouts[0], &[(0, Given::Buffer(Bound::whole(&storage)))]);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&objects.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups((ROWS / GROUP_SIZE) as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&storage, 0, &staging, 0, size);
        gpu.queue.submit([encoder.finish()]);

        let is_mapped = Arc::new(OnceLock::new());
        let (outcome, signal) = (is_mapped.clone(), gpu.signal.clone());
        staging.map_async(wgpu::MapMode::Read, .., move |result| {
            outcome.get_or_init(|| result.is_ok());
            signal.wake();
        });
        // After an error the results are zeros, which pass no test.
        drop(scope.close("a test of its arithmetic"));
        Self { buffers: [storage, staging], is_mapped, answer: None }
    }

    /// `None` until the results are back.
    pub fn answer(&mut self) -> Option<Arithmetic> {
        if self.answer.is_none() {
            let is_mapped = *self.is_mapped.get()?;
            let view = is_mapped.then(|| self.buffers[1].get_mapped_range(..).ok()).flatten();
            let rows =
                view.map(|view| view.chunks(size_of::<Row>()).map(bytemuck::pod_read_unaligned).collect::<Vec<Row>>());
            self.answer = Some(rows.map_or(Arithmetic::default(), |rows| judge(&rows)));
            self.buffers.iter().for_each(wgpu::Buffer::destroy);
        }
        self.answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on an exact adapter whose results `spoil` then changes.
    fn verdict(spoil: impl Fn([f32; 3], &mut Row)) -> Arithmetic {
        let results = |row| {
            let ([a, b, c], half) = inputs(row);
            let widened = eval::float_value(Type::F16, half.into()) as f32;
            let [fused, least, most, power, root, widened] =
                [a.mul_add(b, c), a.min(b), a.max(b), a.exp2(), a.sqrt().recip(), widened].map(f32::to_bits);
            let mut row = [fused, least, most, power, root, widened, eval::float_bits(Type::F16, a.into()) as u32, 0];
            spoil([a, b, c], &mut row);
            row
        };
        judge(&(0..ROWS).map(results).collect::<Vec<_>>())
    }

    #[test]
    fn each_fault_loses_only_its_own_answer() {
        let all = Arithmetic { fuses: true, skips_nan: true, has_close_functions: true, converts_halves: true };
        assert_eq!(verdict(|_, _| {}), all);
        assert_eq!(verdict(|[a, b, c], row| row[0] = (a * b + c).to_bits()), Arithmetic { fuses: false, ..all });
        let second_if_nan = verdict(|[a, b, _], row| row[1] = if a < b { a } else { b }.to_bits());
        assert_eq!(second_if_nan, Arithmetic { skips_nan: false, ..all });
        let three_ulp_off = verdict(|[a, ..], row| row[3] += if (0.4..0.41).contains(&a) { 3 } else { 0 });
        assert_eq!(three_ulp_off, Arithmetic { has_close_functions: false, ..all });
        let saturating = verdict(|[a, ..], row| row[6] = if a == 65520.0 { 0x7bff } else { row[6] });
        assert_eq!(saturating, Arithmetic { converts_halves: false, ..all });
        assert_eq!(verdict(|_, row| *row = [0; 8]), Arithmetic::default());
    }
}
