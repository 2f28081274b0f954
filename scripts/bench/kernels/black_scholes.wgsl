@group(0) @binding(0) var<storage> prices: array<f32>;
@group(0) @binding(1) var<storage> strikes: array<f32>;
@group(0) @binding(2) var<storage> years: array<f32>;
@group(0) @binding(3) var<storage, read_write> calls: array<f32>;
@group(0) @binding(4) var<storage, read_write> puts: array<f32>;
@group(0) @binding(5) var<uniform> rate: f32;
@group(0) @binding(6) var<uniform> volatility: f32;

fn normal(d: f32) -> f32 {
  let k = 1 / (1 + 0.2316419 * abs(d));
  let series = k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302744))));
  let tail = 0.39894228 * exp(-0.5 * d * d) * series;
  return select(tail, 1 - tail, d > 0);
}

@compute @workgroup_size(256)
fn black_scholes(@builtin(global_invocation_id) id: vec3u) {
  let price = prices[id.x];
  let strike = strikes[id.x];
  let time = years[id.x];
  let spread = volatility * sqrt(time);
  let d = (log(price / strike) + (rate + 0.5 * volatility * volatility) * time) / spread;
  let discounted = strike * exp(-rate * time);
  let call = price * normal(d) - discounted * normal(d - spread);
  calls[id.x] = call;
  puts[id.x] = call + discounted - price;
}
